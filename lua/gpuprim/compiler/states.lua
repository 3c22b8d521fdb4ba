-- The interpreter's abstract state: what is known at one point of one path. A branch copies it, and where paths
-- meet, each register in which they differ becomes a selection (a phi).
local paths = require("gpuprim.compiler.paths")
local values = require("gpuprim.compiler.values")

---@class gpuprim.State
---@field registers table<integer, gpuprim.Value> from 0; or, once it has returned, its results from 1
---@field top integer the last register that a call or `...` filled; or, once it has returned, the number of results
---@field path gpuprim.Path
---@field effect gpuprim.Node the faults so far
---@field narrowed table<gpuprim.Value, gpuprim.Value>? what tests have proved; shared, and so immutable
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
    narrowed = state.narrowed,
    diverges = state.diverges,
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
---@param state gpuprim.State
---@param old gpuprim.Value
---@param new gpuprim.Value
---@return integer count of the narrowed values, which is the work that this took
function states.narrow(state, old, new)
  local narrowed, count = { [old] = new ~= old and new or nil }, 1
  for value, known in pairs(state.narrowed or {}) do
    narrowed[value], count = known, count + 1
  end
  state.narrowed = narrowed
  return count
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
  joined.top, joined.narrowed = math.max(a.top, b.top), narrowed_in_both(a, b)
  for register = 0, math.max(last_register, joined.top) do
    local x, y = a.registers[register], b.registers[register]
    if x ~= y then
      joined.registers[register] = values.select(graph, is_a, states.narrowed(a, x), states.narrowed(b, y))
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

return states
