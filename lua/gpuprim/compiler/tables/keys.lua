-- Takes a table's key apart into the kinds that are looked up in different ways: strings, numbers, true and false.
local heap = require("gpuprim.compiler.heap")
local misuse = require("gpuprim.compiler.misuse")
local states = require("gpuprim.compiler.states")
local values = require("gpuprim.compiler.values")

local keys = {}

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param owner gpuprim.Value a table that is no choice
---@return boolean
local function has_boolean_key(unit, state, owner)
  for _, key in ipairs(owner.kind ~= "element" and { true, false } or {}) do
    local value = owner.kind == "object" and heap.get(state, owner, key)
      or unit.captures:derive(owner, {
        label = "raw " .. tostring(key),
        compute = function(raw)
          return rawget(raw, key)
        end,
      })
    if value.kind ~= "nil" then
      return true
    end
  end
  return false
end

--- Whether a key is true or false. An element may turn out to be, which matters only if the table has such a key.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param owner gpuprim.Value
---@param key gpuprim.Value a node or a mixed value, and never nil
---@return gpuprim.Node
local function is_boolean_key(unit, state, owner, key)
  local graph, node = unit.graph, assert(values.node(key))
  if node.class == "boolean" then
    return graph.TRUE
  end
  local is_false = key.kind == "mixed" and graph:logical_not(key.truth) or graph.FALSE
  local may_be_true = node.class == "any" and has_boolean_key(unit, state, owner)
  return may_be_true and graph:logical_or(is_false, graph:apply("is_bool", node)) or is_false
end

--- Runs `action` on a key that is a string, a number or a constant boolean, for each thing that the key may be.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param owner gpuprim.Value a table that is no choice
---@param key gpuprim.Value
---@param action fun(state: gpuprim.State, key: gpuprim.Value): gpuprim.Value?
---@return gpuprim.Value
function keys.dispatch(unit, state, owner, key, action)
  local graph = unit.graph
  local function with_scalar(own, scalar)
    local is_boolean = is_boolean_key(unit, own, owner, scalar)
    if is_boolean == graph.FALSE then
      return action(own, assert(values.node(scalar)))
    end
    local options = {
      { condition = graph:logical_not(is_boolean), value = values.node(scalar) },
      { condition = values.truth(graph, scalar), value = graph.TRUE },
      { condition = graph.TRUE, value = graph.FALSE },
    }
    return states.map_options(graph, own, options, action)
  end
  return misuse.dispatch(
    unit,
    state,
    "index a table by",
    key,
    { string = action, node = with_scalar, mixed = with_scalar }
  )
end

return keys
