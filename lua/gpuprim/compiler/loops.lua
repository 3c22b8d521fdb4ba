-- Interprets a loop: once, to make a node of it, or else once for each iteration. In loops/:
--
--   analysis                  finds a function's loops, and the registers that each writes
--   carried, representation   what a loop carries from one iteration to the next, and in which variables
--   builder                   makes the node
--   unrolling                 decides which loops are unrolled
--   iterators                 the generic for
local Carried = require("gpuprim.compiler.loops.carried")
local Frame = require("gpuprim.compiler.frame")
local LoopBuilder = require("gpuprim.compiler.loops.builder")
local analysis = require("gpuprim.compiler.loops.analysis")
local instructions = require("gpuprim.compiler.instructions")
local iterators = require("gpuprim.compiler.loops.iterators")
local refuse = require("gpuprim.compiler.refuse")
local states = require("gpuprim.compiler.states")
local unrolling = require("gpuprim.compiler.loops.unrolling")
local values = require("gpuprim.compiler.values")

--- Interprets the loop's instructions from a state at its header.
---@alias gpuprim.RunBody fun(start: gpuprim.State): gpuprim.Region

--- Leaves one exit for each target, so that a register needs one live-out variable for all exits that go there.
---@param frame gpuprim.Frame
---@param exits gpuprim.Edge[]
---@return gpuprim.Edge[]
local function merge_exits(frame, exits)
  local merged, by_target = {}, {}
  for _, exit in ipairs(exits) do
    if not by_target[exit.target] then
      by_target[exit.target], merged[#merged + 1] = {}, { target = exit.target }
    end
    table.insert(by_target[exit.target], exit.state)
  end
  for _, exit in ipairs(merged) do
    exit.state = frame:merge(by_target[exit.target])
  end
  return merged
end

---@param frame gpuprim.Frame
---@param loop gpuprim.Loop
---@param control gpuprim.Source[]?
---@param run_body gpuprim.RunBody
local function build_node(frame, loop, control, run_body)
  local unit, entry, site = frame.unit, frame.state, frame:site()
  local forms, deferred = unit.decisions.forms, unit.deferred
  forms[site] = forms[site] or {}
  local carried = Carried.new(
    frame.graph,
    entry,
    analysis.carried(frame.proto, loop, unit.budget),
    forms[site],
    unit.decisions.linked
  )
  local node, exits = nil, {}
  unit.loop_depth = unit.loop_depth + 1
  while not node do
    frame:seek(loop.first)
    unit.deferred = deferred
    local builder, start = LoopBuilder.open(carried, loop, control)
    local body = run_body(start)
    local back_edge = body.back_edges[1] and frame:merge(body.back_edges)
    exits = merge_exits(frame, body.exits)
    node = builder:close(back_edge, exits)
  end
  unit.loop_depth = unit.loop_depth - 1
  if unit.loop_depth == 0 and unit.deferred then
    refuse(unit.deferred.problem, unit.deferred.location)
  end
  for _, exit in ipairs(exits) do
    frame:jump(exit.target, exit.state)
  end
  if #exits == 0 then
    entry.effect = node
    frame:jump(Frame.RETURN, states.with_registers(entry, nil))
  end
end

--- The test at the loop's end is known in each iteration, so in the end no path goes back. A loop that goes on anyway
--- runs out of the budget.
---@param frame gpuprim.Frame
---@param run_body gpuprim.RunBody
---@param on_trial gpuprim.Loop? the loop, if it is not certain that its tests are known
local function unroll(frame, run_body, on_trial)
  ---@type gpuprim.State?
  local state = frame.state
  local decisions, iterations = frame.unit.decisions, 0
  while state do
    local body = run_body(state)
    iterations = iterations + 1
    if
      on_trial
      and body.back_edges[1]
      and (body.exits[1] or iterations > unrolling.limit(decisions, on_trial))
    then
      unrolling.give_up(decisions, on_trial)
    end
    for _, exit in ipairs(body.exits) do
      frame:jump(exit.target, exit.state)
    end
    state = body.back_edges[1] and frame:merge(body.back_edges)
  end
end

--- If a numeric for is to be unrolled, makes its bounds known.
---@param frame gpuprim.Frame
---@param loop gpuprim.Loop
---@param control gpuprim.Source[]
---@return boolean
local function fix_bounds(frame, loop, control)
  local most, bounds = unrolling.limit(frame.unit.decisions, loop), {}
  for k, source in ipairs(most and control or {}) do
    bounds[k] = values.node(frame:read(source)) or frame.graph.FALSE
  end
  local numbers, iterations = nil, nil
  if most then
    numbers, iterations = unrolling.evaluate(bounds)
  end
  if not numbers or iterations > most then
    return false
  end
  for k, source in ipairs(control) do
    frame:write(source.register, frame.graph:known(numbers[k]))
  end
  return true
end

---@param frame gpuprim.Frame
---@param loop gpuprim.Loop
---@param run_body gpuprim.RunBody
return function(frame, loop, run_body)
  local header = frame.proto.code[loop.first]
  local way = header.op == "each_begin" and iterators.prepare(frame, header)
    or header.op == "for_begin" and "counted"
  local control = way == "counted" and header.from or nil
  local is_unrolled = way == "unrolled" or control and fix_bounds(frame, loop, control)
  if control and not instructions.enter_for(frame, header) then
    return
  elseif is_unrolled or not control and unrolling.limit(frame.unit.decisions, loop) then
    unroll(frame, run_body, not is_unrolled and loop or nil)
  else
    build_node(frame, loop, control, run_body)
  end
end
