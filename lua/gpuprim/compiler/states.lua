-- The interpreter's abstract state: what is known at one point of one path. A branch copies it, and where paths
-- meet, each register in which they differ becomes a selection (a phi).
local heap = require("gpuprim.compiler.heap")
local paths = require("gpuprim.compiler.paths")
local values = require("gpuprim.compiler.values")

---@class gpuprim.State
---@field registers table<integer, gpuprim.Value> from 0; or, once it has returned, its results from 1
---@field top integer the last register that a call or `...` filled; or, once it has returned, the number of results
---@field path gpuprim.Path
---@field effect gpuprim.Node the faults so far
---@field heap gpuprim.Heap
---@field owns_heap boolean? no other state shares that table, so it may be changed
---@field narrowed table<gpuprim.Value, gpuprim.Value>? what tests have proved; shared, and so immutable
---@field has_faulted boolean? every element that comes this way has, so what follows cannot be a mistake
---@field diverges boolean? it stands for a loop without an exit, so it has an effect but no results

local states = {}

---@param state gpuprim.State
---@param path gpuprim.Path
---@return gpuprim.State
function states.copy(state, path)
  local registers = {}
  for register, value in pairs(state.registers) do
    registers[register] = value
  end
  return {
    registers = registers,
    top = state.top,
    path = path,
    effect = state.effect,
    heap = state.heap,
    narrowed = state.narrowed,
    diverges = state.diverges,
    has_faulted = state.has_faulted,
  }
end

--- What is left of a state when it enters a function, or leaves one.
---@param state gpuprim.State which is not used meanwhile
---@param registers gpuprim.Value[]? nil after a call that never returns
---@return gpuprim.State
function states.with_registers(state, registers)
  return {
    registers = registers or {},
    top = registers and #registers or 0,
    path = state.path,
    effect = state.effect,
    heap = state.heap,
    owns_heap = state.owns_heap,
    narrowed = state.narrowed,
    diverges = not registers,
    has_faulted = state.has_faulted,
  }
end

--- Forks a state. A side that is never taken is nil.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param condition gpuprim.Node
---@return gpuprim.State? yes
---@return gpuprim.State? no
function states.branch(graph, state, condition)
  if condition.form == "constant" then
    return condition.detail and state or nil, not condition.detail and state or nil
  end
  local yes, no = paths.split(graph, state.path, condition)
  return states.copy(state, yes), states.copy(state, no)
end

--- Records what a test has proved of a value. It is kept by the value and not by the register, since Lua tests an
--- upvalue in a temporary copy.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param old gpuprim.Value
---@param new gpuprim.Value
function states.narrow(graph, state, old, new)
  local narrowed, count = { [old] = new ~= old and new or nil }, 1
  for value, known in pairs(state.narrowed or {}) do
    narrowed[value], count = known, count + 1
  end
  state.narrowed = narrowed
  graph.budget:spend(math.floor(count / 8))
end

--- A value, as far as the tests on a state's path have narrowed it.
---@param state gpuprim.State
---@param value gpuprim.Value? none in a register that was never set
---@return gpuprim.Value
function states.narrowed(state, value)
  while state.narrowed and state.narrowed[value] do
    value = state.narrowed[value]
  end
  return value or values.NIL
end

--- A register that closures refer to holds a cell, and its value is in that.
---@param state gpuprim.State
---@param register integer
---@return gpuprim.Value
function states.register(state, register)
  local value = state.registers[register]
  return states.narrowed(
    state,
    value and value.kind == "cell" and heap.get(state, value, heap.CONTENT) or value
  )
end

--- Adds a node's fault to the state's, and puts the node in order with its writes.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param node gpuprim.Node
---@return gpuprim.Node node
function states.perform(graph, state, node)
  state.effect = graph:add_effect(state.effect, node)
  return node
end

--- The first operand of an operation on memory: whether the state's path is taken, after its effects so far.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@return gpuprim.Node
function states.guard(graph, state)
  return graph:with_fault(state.effect, paths.condition(graph, state.path))
end

---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param holds gpuprim.Node
---@param text string? the fault's message, if that is not a failed assert's
---@param captured_text integer? or the number of the capture that has it
function states.fault_unless(graph, state, holds, text, captured_text)
  state.has_faulted = state.has_faulted or holds == graph.FALSE
  if holds ~= graph.TRUE then
    states.perform(graph, state, graph:fresh("assert", captured_text, { holds }, "boolean")).text = text
  end
end

---@param a gpuprim.State
---@param b gpuprim.State
---@return table<gpuprim.Value, gpuprim.Value>?
local function narrowed_in_both(a, b)
  if a.narrowed == b.narrowed or not a.narrowed or not b.narrowed then
    return a.narrowed and b.narrowed
  end
  local narrowed = {}
  for value, known in pairs(a.narrowed) do
    narrowed[value] = b.narrowed[value] == known and known or nil
  end
  return narrowed
end

---@param graph gpuprim.Graph
---@param a gpuprim.State
---@param b gpuprim.State
---@param last_register integer
---@return gpuprim.State
local function join(graph, a, b, last_register)
  local path, is_a = paths.join(graph, a.path, b.path)
  local joined = states.copy(a.diverges and b or a, path)
  joined.effect = graph:select_effect(is_a, a.effect, b.effect)
  if a.diverges or b.diverges then
    return joined
  end
  joined.has_faulted = a.has_faulted and b.has_faulted
  joined.top, joined.narrowed = math.max(a.top, b.top), narrowed_in_both(a, b)
  heap.join(graph, joined, b, function(x, y)
    return values.select(graph, is_a, states.narrowed(a, x), states.narrowed(b, y))
  end)
  for register = 0, math.max(last_register, joined.top) do
    local x, y = a.registers[register], b.registers[register]
    if x ~= y then
      -- Two cells differ only if no closure has them yet, or if their variables have ended.
      local value = values.select(graph, is_a, states.register(a, register), states.register(b, register))
      local has_cell = x and x.kind == "cell" or y and y.kind == "cell"
      joined.registers[register] = has_cell and heap.new_cell(graph, joined, value) or value
    end
  end
  return joined
end

--- Joins from the end of the list, where paths tend to have nearer common ancestors and so simpler conditions.
---@param graph gpuprim.Graph
---@param list gpuprim.State[] not empty
---@param last_register integer
---@return gpuprim.State
function states.merge(graph, list, last_register)
  local merged = list[#list]
  for k = #list - 1, 1, -1 do
    merged = join(graph, list[k], merged, last_register)
  end
  return merged
end

--- Ends a call or a fork within one instruction: `state` goes on with the effects of all the ways out of it.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param ends gpuprim.State[] made by states.with_registers
---@return gpuprim.Value[]? results nil if none of those returns
function states.resume(graph, state, ends)
  local merged = states.merge(graph, ends, 0)
  state.effect, state.heap, state.owns_heap = merged.effect, merged.heap, merged.owns_heap
  state.has_faulted = merged.has_faulted
  return not merged.diverges and table.move(merged.registers, 1, merged.top, 1, {}) or nil
end

--- Runs `action` on each option, on a path of its own, and merges the results.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param options gpuprim.Option[]
---@param action fun(state: gpuprim.State, value: gpuprim.Value): gpuprim.Value[]?
---@return gpuprim.Value[]?
function states.for_each_option(graph, state, options, action)
  if #options == 1 then
    return action(state, options[1].value)
  end
  ---@type gpuprim.State[], gpuprim.State?
  local ends, rest = {}, states.with_registers(state, {})
  for k, option in ipairs(options) do
    local own = rest
    if rest and k < #options then
      own, rest = states.branch(graph, rest, option.condition)
    end
    if own then
      local results = action(own, option.value)
      ends[#ends + 1] = states.with_registers(own, results)
    end
  end
  return states.resume(graph, state, ends)
end

--- As states.for_each_option, for an action that always returns, with one value or none.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param options gpuprim.Option[]
---@param action fun(state: gpuprim.State, value: gpuprim.Value): gpuprim.Value?
---@return gpuprim.Value
function states.map_options(graph, state, options, action)
  return assert(states.for_each_option(graph, state, options, function(own, value)
    return { action(own, value) or values.NIL }
  end))[1]
end

return states
