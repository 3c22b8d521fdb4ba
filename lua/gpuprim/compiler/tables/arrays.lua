-- Lists in an element's own memory, which can be written at computed indices: those of gp.op.array, and plain tables
-- that are used so. Such a table keeps the range of its integer keys in two fields, and their values in an array.
local heap = require("gpuprim.compiler.heap")
local misuse = require("gpuprim.compiler.misuse")
local restart = require("gpuprim.compiler.restart")
local states = require("gpuprim.compiler.states")
local values = require("gpuprim.compiler.values")

---@class gpuprim.Array: gpuprim.Value
---@field length gpuprim.Node
---@field class gpuprim.Class of its elements

local arrays = {}

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param length gpuprim.Node
---@param element_type string? or else the type follows from what is written
---@return gpuprim.Array
function arrays.new(unit, state, length, element_type)
  local graph = unit.graph
  local list = graph:operation("new_list", { states.guard(graph, state), length }, "boolean")
  list.variety = element_type
  states.perform(graph, state, list)
  local class = not element_type and "any" or element_type == "bool" and "boolean" or "number"
  return { kind = "array", id = list.id, node = list, length = length, class = class }
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param array gpuprim.Value
---@param offset gpuprim.Node
---@param value gpuprim.Node? to write
---@return gpuprim.Value
local function access(unit, state, array, offset, value)
  local function on_array(own, one)
    local graph = unit.graph
    local operands = { states.guard(graph, own), one.node, offset, value }
    local node = graph:operation(value and "list_set" or "list_get", operands, one.class)
    unit.last_write = value and node.id or unit.last_write
    return states.perform(graph, own, node)
  end
  return misuse.dispatch(unit, state, "index", array, { array = on_array })
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param index gpuprim.Value
---@return gpuprim.Node key an i64
local function key_of(unit, state, index)
  return unit.graph:to_key(misuse.operand(unit, state, "index with", index))
end

---@param graph gpuprim.Graph
---@param array gpuprim.Array
---@param key gpuprim.Node
---@return gpuprim.Node
local function check_index(graph, array, key)
  return graph:operation("check_index", { key, graph:known(1), array.length }, "boolean")
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param array gpuprim.Array
---@param index gpuprim.Value
---@return gpuprim.Value
function arrays.index(unit, state, array, index)
  local graph, key, one = unit.graph, key_of(unit, state, index), unit.graph:known(1)
  local value = access(unit, state, array, graph:apply("sub", key, one))
  return values.optional(
    graph,
    graph:is_between(key, one, array.length),
    value,
    nil,
    check_index(graph, array, key)
  )
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param array gpuprim.Array
---@param index gpuprim.Value
---@param value gpuprim.Value
function arrays.store(unit, state, array, index, value)
  local graph, key = unit.graph, key_of(unit, state, index)
  local node = misuse.operand(unit, state, "store", value)
  states.perform(graph, state, check_index(graph, array, key))
  access(unit, state, array, graph:apply("sub", key, graph:known(1)), node)
end

--- Starts again with an array for each table that this object may be, unless they have one already.
---@param unit gpuprim.Unit
---@param object gpuprim.Object
function arrays.ask(unit, object)
  local is_new = false
  for site in pairs(object.sites) do
    is_new, unit.decisions.arrays[site] = is_new or not unit.decisions.arrays[site], true
  end
  if is_new then
    restart.now()
  end
end

--- Gives a new table an array for its integer keys. There is room for the key 0.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param object gpuprim.Value
function arrays.attach(unit, state, object)
  local graph = unit.graph
  heap.put(
    graph,
    state,
    object,
    heap.ARRAY,
    arrays.new(unit, state, graph:known(unit.internal.limits.list_length + 1))
  )
  heap.put(graph, state, object, heap.FIRST, graph:known(1))
  heap.put(graph, state, object, heap.LAST, graph:known(0))
end

---@param state gpuprim.State
---@param object gpuprim.Value
---@return boolean
function arrays.is_attached(state, object)
  return heap.get(state, object, heap.ARRAY).kind ~= "nil"
end

--- The first and the last integer key of such a table.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param object gpuprim.Value
---@return gpuprim.Node first
---@return gpuprim.Node last
function arrays.range_of(unit, state, object)
  -- A loop may carry, in one variable, a table that has an array and one that has none yet.
  if values.presence(unit.graph, heap.get(state, object, heap.ARRAY)) ~= unit.graph.TRUE then
    arrays.ask(unit, object --[[@as gpuprim.Object]])
  end
  return misuse.operand(unit, state, "index", heap.get(state, object, heap.FIRST)),
    misuse.operand(unit, state, "index", heap.get(state, object, heap.LAST))
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param object gpuprim.Value
---@param key gpuprim.Node an i64
---@return gpuprim.Value
function arrays.index_table(unit, state, object, key)
  local is_present = unit.graph:is_between(key, arrays.range_of(unit, state, object))
  local value = access(unit, state, heap.get(state, object, heap.ARRAY), key)
  return values.optional(unit.graph, is_present, value, "an entry that a list does not have")
end

local NOT_BOTH = "a list that is written at computed indices cannot hold both numbers and booleans"

arrays.NO_GAPS = "a list that is written at computed indices must have the keys 1 to n, and perhaps 0, "
  .. "with n up to %d; gp.op.array(type, n) makes one that can be written in any order"

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param object gpuprim.Value
---@param key gpuprim.Node an i64
---@param value gpuprim.Value
function arrays.store_in_table(unit, state, object, key, value)
  local graph, most = unit.graph, unit.internal.limits.list_length
  local first, last = arrays.range_of(unit, state, object)
  local zero, one = graph:known(0), graph:known(1)
  if value.kind == "nil" then
    local is_last = graph:logical_and(graph:apply("eq", key, last), graph:apply("ge", key, one))
    local leaves_gap = graph:is_between(key, one, graph:apply("sub", last, one))
    states.fault_unless(graph, state, graph:logical_not(leaves_gap), arrays.NO_GAPS:format(most))
    first, last =
      graph:where(graph:apply("eq", key, zero), one, first),
      graph:where(is_last, graph:apply("sub", last, one), last)
  elseif value.kind ~= "undefined" and not values.is_scalar(value) then
    misuse.refuse(unit, arrays.ONLY_NUMBERS)
  else
    local node = misuse.operand(unit, state, "store", value)
    if value.kind == "mixed" and node.class ~= "boolean" then -- a number, or else false, which would become 0
      states.fault_unless(graph, state, graph:logical_or(value.truth, graph:apply("is_bool", node)), NOT_BOTH)
    end
    local room = graph:apply("min", graph:apply("add", last, one), graph:known(most))
    states.fault_unless(graph, state, graph:is_between(key, zero, room), arrays.NO_GAPS:format(most))
    access(unit, state, heap.get(state, object, heap.ARRAY), key, node)
    first, last = graph:apply("min", first, key), graph:apply("max", last, key)
  end
  heap.write(graph, state, object, heap.FIRST, first)
  heap.write(graph, state, object, heap.LAST, last)
end

arrays.ONLY_NUMBERS =
  "a list that grows at computed indices can hold only numbers; keep a list for each field"

return arrays
