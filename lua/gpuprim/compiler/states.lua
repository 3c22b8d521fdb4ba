-- A state is what is known where one path through a function has got to.
local paths = require("gpuprim.compiler.paths")
local values = require("gpuprim.compiler.values")

---@class gpuprim.State
---@field registers table<integer, gpuprim.Value> from 0; or, once it has returned, its results from 1
---@field top integer the last register of an instruction with any number of results; or how many it returns
---@field path gpuprim.Path
---@field effect gpuprim.Node
---@field is_endless boolean? it stands in for the return of a loop that has no way out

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
    is_endless = state.is_endless,
  }
end

--- A side that cannot be taken is nil.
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

--- Puts what a test has shown in place of a value.
---@param state gpuprim.State
---@param old gpuprim.Value
---@param new gpuprim.Value
function states.replace(state, old, new)
  for register, value in pairs(state.registers) do
    if value == old then
      state.registers[register] = new
    end
  end
end

---@param graph gpuprim.Graph
---@param a gpuprim.State
---@param b gpuprim.State
---@param last_register integer
---@return gpuprim.State
local function join(graph, a, b, last_register)
  local path, is_a = paths.join(graph, a.path, b.path)
  local joined = states.copy(a.is_endless and b or a, path)
  joined.effect = graph:choose_effect(is_a, a.effect, b.effect)
  if a.is_endless or b.is_endless then
    return joined
  end
  joined.top = math.max(a.top, b.top)
  for register = 0, math.max(last_register, joined.top) do
    local x, y = a.registers[register], b.registers[register]
    joined.registers[register] = x == y and x or values.choose(graph, is_a, x or values.NIL, y or values.NIL)
  end
  return joined
end

--- Later paths tend to be closer kin, so they are joined first.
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
