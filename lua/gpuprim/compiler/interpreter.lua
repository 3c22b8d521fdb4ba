-- Runs a function abstractly, in the order of its instructions. A branch leaves a state waiting at each of its
-- targets, and the states that wait at one instruction are merged. Calls are inlined.
local Frame = require("gpuprim.compiler.frame")
local instructions = require("gpuprim.compiler.instructions")
local loops = require("gpuprim.compiler.loops")
local lower = require("gpuprim.compiler.lowering")
local states = require("gpuprim.compiler.states")
local turns = require("gpuprim.compiler.turns")
local values = require("gpuprim.compiler.values")

local MAX_CALL_DEPTH = 100

local flow = {}

---@param frame gpuprim.Frame
---@param pc integer
local function seek(frame, pc)
  frame.pc = pc
  if not frame.is_foreign then -- nodes have no file, so these keep the line of the call
    frame.graph.line = frame.proto.lines[pc] or frame.proto.first_line
  end
end

---@param frame gpuprim.Frame
---@param list gpuprim.State[]
---@return gpuprim.State
local function merge(frame, list)
  frame.unit.spend((#list - 1) * (1 + frame.proto.register_count // 8))
  return states.merge(frame.graph, list, frame.proto.register_count - 1)
end

--- One exit for each target, so that a loop brings out each register once.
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
    exit.state = merge(frame, by_target[exit.target])
  end
  return merged
end

local run_range

---@param frame gpuprim.Frame
---@param loop gpuprim.Loop
local function run_loop(frame, loop)
  local unit, go, header = frame.unit, frame.go, frame.proto.code[loop.first]
  if header.op == "begin_turn" then
    instructions.enter_for(frame, header)
  end
  local entry, key = frame.state, frame.site .. " " .. loop.first
  unit.shapes[key] = unit.shapes[key] or {}
  local exits, node = turns.build(frame.graph, {
    carried = loops.carried(frame.proto, loop, unit.spend),
    shapes = unit.shapes[key],
    tests_first = header.op ~= "begin_turn",
    counter = header.op == "begin_turn" and header.from[1].register or nil,
    run_turn = function(start)
      local again, exits = run_range(frame, loop, start)
      return again[1] and merge(frame, again), merge_exits(frame, exits)
    end,
  }, entry)
  frame.go = go
  for _, exit in ipairs(exits) do
    go(exit.target, exit.state)
  end
  if #exits == 0 then
    go(Frame.RETURN, { registers = {}, top = 0, path = entry.path, effect = node, is_endless = true })
  end
end

---@param frame gpuprim.Frame
---@param loop gpuprim.Loop
---@param waiting table<integer, gpuprim.State[]>
local function check_single_entry(frame, loop, waiting)
  frame.unit.spend((loop.last - loop.first) / 16)
  for pc = loop.first + 1, loop.last do
    if waiting[pc] then
      seek(frame, pc)
      values.refuse("a goto jumps into the middle of a loop; write it with while or repeat")
    end
  end
end

--- Runs a function's whole code, or a turn of a loop.
---@param frame gpuprim.Frame
---@param range gpuprim.Loop
---@param start gpuprim.State
---@return gpuprim.State[] again the ways back to the loop's start
---@return gpuprim.Edge[] exits
function run_range(frame, range, start)
  local proto, waiting, again, exits = frame.proto, {}, {}, {}
  function frame.go(target, state)
    if not state then
      return
    elseif target == range.first then
      again[#again + 1] = state
    elseif target > frame.pc and target <= range.last then
      waiting[target] = waiting[target] or {}
      table.insert(waiting[target], state)
    else
      exits[#exits + 1] = { target = target, state = state }
    end
  end

  ---@type gpuprim.State?
  local state = start
  local pc = math.max(range.first, 1)
  while pc <= range.last do
    local loop = pc ~= range.first and proto.loops[pc]
    if state or waiting[pc] then
      seek(frame, pc)
    end
    frame.unit.spend(1 + proto.register_count / 64)
    if waiting[pc] then
      waiting[pc][#waiting[pc] + 1] = state
      state = merge(frame, waiting[pc])
    end
    if loop then
      check_single_entry(frame, loop, waiting)
    end
    if state then
      frame.state = state
      if loop then
        run_loop(frame, loop)
      end
      state = not loop and not instructions[proto.code[pc].op](frame, proto.code[pc]) and state or nil
    end
    pc = (loop and loop.last or pc) + 1
  end
  return again, exits
end

--- Leaves the call's effect in `state`.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param closure gpuprim.Closure
---@param arguments gpuprim.Value[]
---@return gpuprim.Value[]? results none if it never returns
function flow.inline(unit, state, closure, arguments)
  local proto, caller, frame = closure.proto, unit.frame, Frame.new(unit, closure, arguments)
  if frame.depth > MAX_CALL_DEPTH then
    values.refuse(
      "an operator cannot use recursion, or calls more than " .. MAX_CALL_DEPTH .. " deep; write a loop"
    )
  end
  unit.frame = frame
  if not proto.code then
    unit.spend(#proto.words)
    local code = lower(proto)
    proto.code, proto.loops = code, loops.find(code)
  end
  local registers = {}
  for k = 1, proto.parameter_count do
    registers[k - 1] = arguments[k]
      or { kind = "nil", name = ("parameter %d of a function that gets %d"):format(k, #arguments) }
  end
  local start =
    { registers = registers, top = 0, path = state.path, effect = state.effect, narrowed = state.narrowed }
  local returns = {}
  for k, exit in ipairs(select(2, run_range(frame, { first = 0, last = #proto.code }, start))) do
    returns[k] = exit.state
  end
  local returned = states.merge(unit.graph, returns, 0)
  state.effect, unit.frame = returned.effect, caller or frame -- errors in the results are at its last return
  return not returned.is_endless and table.move(returned.registers, 1, returned.top, 1, {}) or nil
end

return flow
