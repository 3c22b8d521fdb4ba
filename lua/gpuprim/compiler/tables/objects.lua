-- The raw fields of the tables that an operator makes. With constant keys they are no more than registers. A computed
-- key first tries to unroll the loops that it comes from. Failing that, it reads by a chain of selections, and writes
-- to an array.
local arrays = require("gpuprim.compiler.tables.arrays")
local folding = require("gpuprim.compiler.folding")
local heap = require("gpuprim.compiler.heap")
local misuse = require("gpuprim.compiler.misuse")
local states = require("gpuprim.compiler.states")
local unrolling = require("gpuprim.compiler.loops.unrolling")
local values = require("gpuprim.compiler.values")

local objects = {}

-- Of a list of tables, whose entries stay in registers.
local MAX_GROWN_LENGTH = 16
local TOO_LONG =
  "a list of tables grows only at its end, to %d entries; keep a list of numbers for each field"

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@return gpuprim.Object
function objects.new(unit, state)
  local site = unit.frame:site()
  local object = heap.new_object(unit.graph, state, { [site] = true })
  if unit.decisions.arrays[site] then
    arrays.attach(unit, state, object)
  end
  return object
end

--- A table of these values, as table.pack makes.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param list gpuprim.Value[]
---@return gpuprim.Object
function objects.pack(unit, state, list)
  local object = objects.new(unit, state)
  for k, value in ipairs(list) do
    objects.set(unit, state, object, unit.graph:known(k), value)
  end
  heap.put(unit.graph, state, object, "n", unit.graph:known(#list))
  return object
end

--- The Lua value of a key that is the same in every call, or else nil.
---@param unit gpuprim.Unit
---@param key gpuprim.Value a string or a node
---@return any
function objects.constant_key(unit, key)
  if key.kind == "string" then
    return unit.captures:text_of(key)
  end
  ---@cast key gpuprim.Node
  if key.form == "constant" then
    return key.detail
  end
  return folding.evaluate(key, false)
end

---@param state gpuprim.State
---@param object gpuprim.Value
---@param key any
---@return gpuprim.Value
local function field(state, object, key)
  return states.narrowed(state, heap.get(state, object, key))
end

--- The keys that are numbers, in rising order, and that may have a value.
---@param state gpuprim.State
---@param object gpuprim.Value
---@return number[]
function objects.numeric_keys(state, object)
  local keys = {}
  for _, key in ipairs(heap.keys(state, object)) do
    keys[#keys + 1] = type(key) == "number" and field(state, object, key).kind ~= "nil" and key or nil
  end
  table.sort(keys)
  return keys
end

--- Whether a number is one of the keys.
---@param graph gpuprim.Graph
---@param keys number[]
---@param node gpuprim.Node
---@return gpuprim.Node
local function is_among(graph, keys, node)
  local is_run, found = #keys > 0, graph.FALSE
  for k, key in ipairs(keys) do
    is_run = is_run and key % 1 == 0 and key == keys[1] + k - 1
  end
  if is_run then
    return graph:is_between(graph:to_key(node), graph:constant(keys[1]), graph:constant(keys[#keys]))
  end
  for _, key in ipairs(keys) do
    found = graph:logical_or(found, graph:apply("same", node, graph:constant(key)))
  end
  return found
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param object gpuprim.Value
---@param key gpuprim.Node
---@return gpuprim.Value
local function select_entry(unit, state, object, key)
  local graph, keys, value = unit.graph, objects.numeric_keys(state, object), values.UNDEFINED
  for k = #keys, 1, -1 do
    local is_this = graph:apply("same", key, graph:constant(keys[k]))
    value = values.select(graph, is_this, field(state, object, keys[k]), value)
  end
  return values.optional(graph, is_among(graph, keys, key), value, "an entry that a list does not have")
end

--- LuaJIT fills in a constructor's constants before its other entries. So in a table with an array, an entry beyond a
--- gap waits among the fields until that is closed.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param object gpuprim.Value
---@param key number
---@param value gpuprim.Value
local function set_in_array(unit, state, object, key, value)
  local graph, last = unit.graph, folding.evaluate(select(2, arrays.range_of(unit, state, object)), false)
  if last and key > last + 1 then
    return heap.write(graph, state, object, key, value)
  end
  arrays.store_in_table(unit, state, object, graph:to_key(graph:constant(key)), value)
  local waiting = field(state, object, key + 1)
  if last and waiting.kind ~= "nil" then
    heap.write(graph, state, object, key + 1, values.NIL)
    return set_in_array(unit, state, object, key + 1, waiting)
  end
end

--- Whether the table has an array, for a use that needs all its entries there.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param object gpuprim.Value
---@return boolean
local function has_whole_array(unit, state, object)
  local is_attached = arrays.is_attached(state, object)
  if is_attached and #objects.numeric_keys(state, object) > 0 then
    arrays.range_of(unit, state, object) -- which starts again if those are of another table, which has no array yet
    misuse.refuse(unit, arrays.NO_GAPS:format(unit.internal.limits.list_length))
  end
  return is_attached
end

--- Does rawget(object, key), for a key that is a string or a node.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param object gpuprim.Value
---@param key gpuprim.Value
---@return gpuprim.Value
function objects.get(unit, state, object, key)
  local constant, node = objects.constant_key(unit, key), key --[[@as gpuprim.Node]]
  if (constant == nil or type(constant) == "number") and has_whole_array(unit, state, object) then
    return arrays.index_table(unit, state, object, unit.graph:to_key(node))
  elseif constant == nil then
    unrolling.ask(unit, node, false)
    return select_entry(unit, state, object, node)
  end
  local value = constant == constant and field(state, object, constant) or values.NIL
  if value.kind == "nil" and not value.name then
    return {
      kind = "nil",
      name = ("the field '%s'"):format(tostring(constant):sub(1, 40)),
      may_be_used = node.is_known,
    }
  end
  return value
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param object gpuprim.Value
---@param key gpuprim.Node
---@param value gpuprim.Value
local function set_at_computed_key(unit, state, object, key, value)
  local graph, keys = unit.graph, objects.numeric_keys(state, object)
  local has_only_scalars = values.is_scalar(value)
  for _, own in ipairs(keys) do
    has_only_scalars = has_only_scalars and values.is_scalar(field(state, object, own))
  end
  unrolling.ask(unit, key, false)
  if has_only_scalars and value.kind ~= "nil" then
    arrays.ask(unit, object --[[@as gpuprim.Object]])
  end
  if value.kind ~= "nil" then
    keys[#keys + 1] = #keys < MAX_GROWN_LENGTH and math.floor(keys[#keys] or 0) + 1 or nil
    states.fault_unless(graph, state, is_among(graph, keys, key), TOO_LONG:format(MAX_GROWN_LENGTH))
  end
  for _, own in ipairs(keys) do
    local is_this = graph:apply("same", key, graph:constant(own))
    heap.write(graph, state, object, own, values.select(graph, is_this, value, field(state, object, own)))
  end
end

--- Does rawset(object, key, value), for a key that is a string or a node.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param object gpuprim.Value
---@param key gpuprim.Value
---@param value gpuprim.Value
function objects.set(unit, state, object, key, value)
  local constant, node = objects.constant_key(unit, key), key --[[@as gpuprim.Node]]
  if type(constant) == "number" and arrays.is_attached(state, object) then
    set_in_array(unit, state, object, constant, value)
  elseif constant == nil and has_whole_array(unit, state, object) then
    arrays.store_in_table(unit, state, object, unit.graph:to_key(node), value)
  elseif constant == nil then
    set_at_computed_key(unit, state, object, node, value)
  elseif constant ~= constant then
    misuse.refuse(unit, "a table's key cannot be NaN")
  else
    heap.write(unit.graph, state, object, constant, value)
  end
end

--- Does rawlen(object).
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param object gpuprim.Value
---@return gpuprim.Node
function objects.length(unit, state, object)
  if has_whole_array(unit, state, object) then
    return (select(2, arrays.range_of(unit, state, object)))
  end
  local graph, count = unit.graph, 0
  while field(state, object, count + 1).kind ~= "nil" do
    count = count + 1
  end
  local length = graph:known(count)
  for key = count, 1, -1 do
    length = graph:where(values.presence(graph, field(state, object, key)), length, graph:known(key - 1))
  end
  return length
end

return objects
