-- The fields of the tables that an operator makes, and the variables that its closures share. Each state has its own
-- map from those objects to their fields, so a field becomes a selection where paths meet, as a register does.
--
-- A loop carries a table as a new object, whose fields are its variables. That may be the same table as another
-- object, so the two are aliases: each has a field for the other, which says when they are the same.
local values = require("gpuprim.compiler.values")

---@class gpuprim.Object: gpuprim.Value
---@field serial integer counts up as objects are made
---@field sites table<string, boolean> the constructors that may have made it

--- They are never changed, so states can share them. The keys are listed too, so that their order is repeatable.
---@alias gpuprim.Fields { keys: any[], values: table<any, gpuprim.Value> }

---@alias gpuprim.Heap table<gpuprim.Value, gpuprim.Fields>

local heap = {}

-- Keys that no table of the user's has.
heap.METATABLE, heap.CONTENT, heap.ARRAY, heap.FIRST, heap.LAST = {}, {}, {}, {}, {}

---@type gpuprim.Fields
local NO_FIELDS = { keys = {}, values = {} }

---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param object gpuprim.Value
---@param fields gpuprim.Fields?
function heap.set_fields(graph, state, object, fields)
  if not state.owns_heap then
    local own, count = {}, 0
    for other, its in pairs(state.heap) do
      own[other], count = its, count + 1
    end
    graph.budget:spend(count / 32)
    state.heap, state.owns_heap = own, true
  end
  state.heap[object] = fields
end

---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param sites table<string, boolean>
---@return gpuprim.Object
function heap.new_object(graph, state, sites)
  graph.object_count = graph.object_count + 1
  local object = { kind = "object", id = graph.count, serial = graph.object_count, sites = sites }
  heap.set_fields(graph, state, object, NO_FIELDS)
  return object
end

---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param content gpuprim.Value
---@return gpuprim.Object
function heap.new_cell(graph, state, content)
  local cell = heap.new_object(graph, state, {})
  cell.kind = "cell"
  heap.put(graph, state, cell, heap.CONTENT, content)
  return cell
end

---@param state gpuprim.State
---@param object gpuprim.Value
---@return any[]
function heap.keys(state, object)
  return state.heap[object].keys
end

---@param key any
---@return boolean
function heap.is_alias(key)
  return type(key) == "table" and key.kind ~= nil
end

---@param state gpuprim.State
---@param object gpuprim.Value
---@param key any
---@return gpuprim.Value
function heap.get(state, object, key)
  return state.heap[object].values[key] or values.NIL
end

--- Sets a field of this object alone.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param object gpuprim.Value
---@param key any
---@param value gpuprim.Value
function heap.put(graph, state, object, key, value)
  local old = state.heap[object]
  local fields = { keys = old.keys, values = { [key] = value } }
  for _, other in ipairs(old.keys) do
    fields.values[other] = fields.values[other] or old.values[other]
  end
  if not old.values[key] then
    fields.keys = table.move(old.keys, 1, #old.keys, 1, {})
    fields.keys[#fields.keys + 1] = key
  end
  graph.budget:spend(#old.keys / 32)
  heap.set_fields(graph, state, object, fields)
end

--- Whether two objects are the same table.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param a gpuprim.Value
---@param b gpuprim.Value
---@return gpuprim.Node
function heap.are_same(graph, state, a, b)
  return a == b and graph.TRUE or values.truth(graph, heap.get(state, a, b))
end

--- Sets a field of the object, and of each alias where that is the same.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param object gpuprim.Value
---@param key any
---@param value gpuprim.Value
function heap.write(graph, state, object, key, value)
  heap.put(graph, state, object, key, value)
  for _, alias in ipairs(heap.keys(state, object)) do
    if heap.is_alias(alias) and state.heap[alias] then
      local is_same = heap.are_same(graph, state, object, alias)
      heap.put(graph, state, alias, key, values.select(graph, is_same, value, heap.get(state, alias, key)))
    end
  end
end

---@param own gpuprim.Fields
---@param other gpuprim.Fields
---@param select fun(own: gpuprim.Value?, other: gpuprim.Value?): gpuprim.Value
---@return gpuprim.Fields
local function join_fields(own, other, select)
  local joined = { keys = {}, values = {} }
  for _, keys in ipairs({ own.keys, other.keys }) do
    for _, key in ipairs(keys) do
      local x, y = own.values[key], other.values[key]
      if not joined.values[key] then
        joined.keys[#joined.keys + 1], joined.values[key] = key, x == y and x or select(x, y)
      end
    end
  end
  return joined
end

--- Merges another state's objects into those of `state`.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param other gpuprim.State
---@param select fun(own: gpuprim.Value?, other: gpuprim.Value?): gpuprim.Value
function heap.join(graph, state, other, select)
  if state.heap == other.heap then
    return
  end
  for object, fields in pairs(other.heap) do
    local own = state.heap[object]
    if own ~= fields then
      heap.set_fields(graph, state, object, own and join_fields(own, fields, select) or fields)
    end
    graph.budget:spend(1 / 32)
  end
end

--- The objects of `before` whose fields are no longer the same in `after`, in the order in which they were made.
---@param before gpuprim.State
---@param after gpuprim.State
---@return gpuprim.Object[]
function heap.changed(before, after)
  local changed = {}
  for object, fields in pairs(before.heap) do
    changed[#changed + 1] = after.heap[object] ~= fields and object or nil
  end
  table.sort(changed, function(a, b)
    return a.serial < b.serial
  end)
  return changed
end

return heap
