-- What happens where Lua would raise an error for a value of the wrong type. If that is sure to happen when the code is
-- reached, the function is refused. If it depends on the data, the element faults.
local refuse = require("gpuprim.compiler.refuse")
local states = require("gpuprim.compiler.states")
local values = require("gpuprim.compiler.values")

local misuse = {}

--- A loop's body is first interpreted with the values from before it, which may be nil only at the start. So there the
--- refusal waits until it is clear that the body need not be interpreted again.
---@param unit gpuprim.Unit
---@param problem string
---@return gpuprim.Value undefined
function misuse.refuse(unit, problem)
  if unit.frame.state.has_faulted then
    return values.UNDEFINED
  elseif unit.loop_depth == 0 then
    refuse(problem)
  end
  unit.deferred = unit.deferred or { problem = problem, location = unit.frame:locate() }
  return values.UNDEFINED
end

--- Something, such as "index", cannot be done with this value.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param action string
---@param value gpuprim.Value
---@param is_one_option boolean? the value is this only for some elements
---@return gpuprim.Value undefined
function misuse.report(unit, state, action, value, is_one_option)
  -- A test of its type may have ruled an option out, but a string is never a result.
  local may_be_ruled_out = values.is_table(value) or value.kind == "string" and action ~= "return"
  local may_be_unreached = value.may_be_used or value.truth == unit.graph.FALSE -- as no number is false
  if value.kind == "undefined" then
    return value
  elseif
    (is_one_option or may_be_unreached) and values.is_scalar(value) or is_one_option and may_be_ruled_out
  then
    states.fault_unless(unit.graph, state, unit.graph.FALSE, values.why_not(action, value))
    return values.UNDEFINED
  end
  return misuse.refuse(unit, values.why_not(action, value))
end

--- Makes the element fault if the value is nil, and gives the value for the code that follows. One that is always nil
--- is given as it is.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param action string
---@param value gpuprim.Value
---@return gpuprim.Value
function misuse.require_value(unit, state, action, value)
  local graph = unit.graph
  if value.kind ~= "mixed" and value.kind ~= "choice" or values.presence(graph, value) == graph.TRUE then
    return value
  elseif value.absence then
    states.perform(graph, state, value.absence)
  else
    local problem = values.why_not(action, { kind = "nil", name = value.name })
    states.fault_unless(graph, state, values.presence(graph, value), problem)
  end
  local present = values.without_nil(graph, value)
  states.narrow(graph, state, value, present)
  return present
end

--- Runs a handler on each thing that a value may be. It is a misuse if its kind has none.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param action string
---@param value gpuprim.Value
---@param handlers table<string, fun(state: gpuprim.State, value: gpuprim.Value): gpuprim.Value?> by the kind
---@return gpuprim.Value
function misuse.dispatch(unit, state, action, value, handlers)
  local options = values.options(unit.graph, misuse.require_value(unit, state, action, value))
  local has_handler = false
  for _, option in ipairs(options) do
    has_handler = has_handler or handlers[option.value.kind] ~= nil
  end
  return states.map_options(unit.graph, state, options, function(own, option)
    if handlers[option.kind] then
      return handlers[option.kind](own, option)
    end
    return misuse.report(unit, own, action, option, has_handler)
  end)
end

---@param _ gpuprim.State
---@param value gpuprim.Value
---@return gpuprim.Value?
local function node_of(_, value)
  return values.node(value)
end

local NUMBERS = { node = node_of, mixed = node_of }

--- The node of a value that must be a number or a boolean.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param action string for the error if it is not
---@param value gpuprim.Value
---@return gpuprim.Node
function misuse.operand(unit, state, action, value)
  if value.kind ~= "node" then
    value = misuse.dispatch(unit, state, action, value, NUMBERS)
  end
  return values.node(value) or unit.graph:constant(0)
end

return misuse
