-- Indexing, assignment and `#`, for every kind of value that has them, with the metamethods of tables. In tables/:
--
--   objects, arrays      the tables that the operator makes
--   columns, snapshots   captured tables at computed keys
--   keys                 what a key may be
--   sequences            vectors, views and shapes
local Captures = require("gpuprim.compiler.captures")
local arrays = require("gpuprim.compiler.tables.arrays")
local columns = require("gpuprim.compiler.tables.columns")
local compat = require("gpuprim.compat")
local heap = require("gpuprim.compiler.heap")
local keys = require("gpuprim.compiler.tables.keys")
local misuse = require("gpuprim.compiler.misuse")
local objects = require("gpuprim.compiler.tables.objects")
local refuse = require("gpuprim.compiler.refuse")
local sequences = require("gpuprim.compiler.tables.sequences")
local states = require("gpuprim.compiler.states")
local unrolling = require("gpuprim.compiler.loops.unrolling")
local values = require("gpuprim.compiler.values")

local tables = {}

-- A LuaJIT that is built without the features of Lua 5.2 ignores __len for tables.
local CALLS_LEN = #setmetatable({}, {
  __len = function()
    return 1
  end,
}) == 1

--- What `compute` gives for a captured table, or for whichever one an element is.
---@param unit gpuprim.Unit
---@param owner gpuprim.Value
---@param label string
---@param compute fun(owner: table): any
---@param name string?
---@return gpuprim.Value
function tables.derive(unit, owner, label, compute, name)
  return owner.kind == "element" and columns.map(unit, owner, label, compute, name)
    or unit.captures:derive(owner, { label = label, compute = compute }, name)
end

--- Whatever __metatable says.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param value gpuprim.Value
---@return gpuprim.Value
function tables.metatable(unit, state, value)
  return values.choose(unit.graph, values.options(unit.graph, value), function(option)
    if option.kind == "object" then
      return heap.get(state, option, heap.METATABLE)
    end
    return values.is_table(option) and tables.derive(unit, option, "metatable", unit.internal.metatable)
      or values.NIL
  end)
end

--- As keys.dispatch, for a read, to which a key that is nil gives nil.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param owner gpuprim.Value
---@param key gpuprim.Value
---@param action fun(state: gpuprim.State, key: gpuprim.Value): gpuprim.Value?
---@return gpuprim.Value
local function read_with_key(unit, state, owner, key, action)
  return tables.by_presence(unit, state, key, function(own, present)
    return keys.dispatch(unit, own, owner, present, action)
  end, function()
    return { kind = "nil", name = key.name and "at the key " .. key.name, may_be_used = key.kind ~= "nil" }
  end)
end

--- A field that only some entries of a list have is no mistake, so it may be nil in code that the data rules out.
---@param owner gpuprim.Value
---@param key gpuprim.Value
---@param value gpuprim.Value
---@return gpuprim.Value
local function mark_listed(owner, key, value)
  value.may_be_used = value.may_be_used or owner.may_be_used or (key --[[@as gpuprim.Node]]).is_known
  return value
end

--- Lua itself follows the __index of a captured table, each time that the function is passed in.
---@param unit gpuprim.Unit
---@param owner gpuprim.Value a captured table or an element
---@param key gpuprim.Value
---@param is_raw boolean?
---@return gpuprim.Value
local function index_captured(unit, owner, key, is_raw)
  if
    owner.kind == "table"
    and unit.decisions.linked[owner.raw]
    and (key.kind == "string" or key.kind == "node")
  then
    owner = columns.root_of_links(unit, owner)
  end
  if owner.kind == "table" and key.slot and not is_raw then
    return mark_listed(owner, key, unit.captures:field(owner --[[@as gpuprim.Capture]], key.raw, key))
  end
  local constant = objects.constant_key(unit, key)
  if constant == nil then
    ---@cast key gpuprim.Node
    unrolling.ask(unit, key, true)
    local index = owner.kind == "table" and columns.index_table or columns.index_element
    return index(unit, owner, unit.graph:to_key(key), is_raw)
  elseif owner.kind == "table" and not is_raw then
    return mark_listed(owner, key, unit.captures:field(owner --[[@as gpuprim.Capture]], constant))
  end
  local get = is_raw and rawget or unit.internal.field
  local label = ("%s %s %s"):format(is_raw and "raw" or "field", type(constant), tostring(constant))
  return tables.derive(unit, owner, label, function(raw)
    return get(raw, constant)
  end, Captures.name_of_field(owner, constant))
end

--- Does rawget(owner, key).
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param owner gpuprim.Value a table that is no choice
---@param key gpuprim.Value
---@return gpuprim.Value
function tables.raw_get(unit, state, owner, key)
  return read_with_key(unit, state, owner, key, function(own, plain)
    return owner.kind == "object" and objects.get(unit, own, owner, plain)
      or index_captured(unit, owner, plain, true)
  end)
end

--- Does rawset(owner, key, value).
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param owner gpuprim.Value a table that is no choice
---@param key gpuprim.Value
---@param value gpuprim.Value
function tables.raw_set(unit, state, owner, key, value)
  if owner.kind ~= "object" then
    local what = owner.name == "_ENV" and "a global" or owner.name and "'" .. owner.name .. "'" or "a table"
    refuse(
      ("an operator cannot write to %s, which is outside it; use a local, or a vector and gp.for_each"):format(
        what
      )
    )
  end
  keys.dispatch(unit, state, owner, key, function(own, plain)
    objects.set(unit, own, owner, plain, value)
  end)
end

--- A field of a value's metatable, such as "__add".
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param value gpuprim.Value
---@param event string
---@return gpuprim.Value
function tables.metamethod(unit, state, value, event)
  local graph = unit.graph
  return values.choose(graph, values.options(graph, tables.metatable(unit, state, value)), function(metatable)
    return values.is_table(metatable) and tables.raw_get(unit, state, metatable, values.string(event))
      or values.NIL
  end)
end

--- Runs `when_present` where a value is not nil, and `when_nil` where it is.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param value gpuprim.Value
---@param when_present fun(state: gpuprim.State, value: gpuprim.Value): gpuprim.Value?
---@param when_nil fun(state: gpuprim.State): gpuprim.Value?
---@return gpuprim.Value
function tables.by_presence(unit, state, value, when_present, when_nil)
  local graph = unit.graph
  local options = {
    { condition = values.presence(graph, value), value = values.without_nil(graph, value) },
    { condition = graph.TRUE, value = values.NIL },
  }
  return states.map_options(graph, state, options, function(own, option)
    if option == values.NIL then
      return when_nil(own)
    end
    return when_present(own, option)
  end)
end

--- The first result of a call.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param callee gpuprim.Value
---@param ... gpuprim.Value
---@return gpuprim.Value
function tables.call_for_one(unit, state, callee, ...)
  local results = unit.call(unit, state, callee, { ... })
  return not results and values.UNDEFINED or results[1] or values.NIL
end

--- Follows an __index or a __newindex: calls a function, or else does `access` on the table.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param handler gpuprim.Value
---@param access fun(unit: gpuprim.Unit, state: gpuprim.State, owner: gpuprim.Value, ...): gpuprim.Value?
---@param owner gpuprim.Value
---@param ... gpuprim.Value
---@return gpuprim.Value
local function follow(unit, state, handler, access, owner, ...)
  local first, second = ...
  unit.budget:descend(20) -- a table may be its own __index
  local result = states.map_options(unit.graph, state, values.options(unit.graph, handler), function(own, one)
    if one.kind == "function" or one.kind == "closure" or one.kind == "c_function" then
      return tables.call_for_one(unit, own, one, owner, first, second)
    end
    return access(unit, own, one, first, second)
  end)
  unit.budget:descend(-20)
  return result
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param object gpuprim.Value a table that is no choice
---@param key gpuprim.Value
---@return gpuprim.Value
local function index_by_metatable(unit, state, object, key)
  local value = tables.raw_get(unit, state, object, key)
  if values.presence(unit.graph, value) == unit.graph.TRUE then
    return value
  end
  local handler = tables.metamethod(unit, state, object, "__index")
  if handler.kind == "nil" then
    return value
  end
  return tables.by_presence(unit, state, value, function(_, present)
    return present
  end, function(own)
    return tables.by_presence(unit, own, handler, function(inner, present)
      return follow(unit, inner, present, tables.index, object, key)
    end, function() end)
  end)
end

--- Does owner[key].
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param owner gpuprim.Value
---@param key gpuprim.Value
---@return gpuprim.Value
function tables.index(unit, state, owner, key)
  if owner.signature == "boolean" then
    local problem = "cannot index the boolean '%s'; to switch a branch off, use nil rather than false"
    refuse(problem:format(owner.name or "?"))
  elseif owner.kind == "node" and key.kind == "string" and unit.operations[key.raw] then
    return misuse.refuse(unit, sequences.why_no_method(key.raw))
  end
  local function in_captured(own, one)
    if one.kind == "table" and key.slot and key.kind ~= "nil" then -- any capture can be a key
      return index_captured(unit, one, key)
    end
    return read_with_key(unit, own, one, key, function(inner, plain)
      local is_computed = one.kind == "table" and not plain.slot and objects.constant_key(unit, plain) == nil
      return is_computed
          and columns.has_index_function(unit, one)
          and index_by_metatable(unit, inner, one, plain)
        or index_captured(unit, one, plain)
    end)
  end
  local function in_sequence(own, one)
    return sequences.index(unit, own, one, key)
  end
  return misuse.dispatch(unit, state, "index", owner, {
    object = function(own, one)
      return index_by_metatable(unit, own, one, key)
    end,
    array = function(own, one)
      return arrays.index(unit, own, one --[[@as gpuprim.Array]], key)
    end,
    string = function()
      local is_format = key.kind == "string" and unit.captures:text_of(key) == "format"
      return is_format and { kind = "built_in", compile = unit.intrinsics.format }
        or refuse(values.NO_STRINGS)
    end,
    table = in_captured,
    element = in_captured,
    sequence = in_sequence,
    row = in_sequence,
  })
end

--- Does list[key] as ipairs and the `table` library do, which on LuaJIT ignore __index.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param list gpuprim.Value
---@param key gpuprim.Value
---@return gpuprim.Value
function tables.entry(unit, state, list, key)
  local options = values.options(unit.graph, misuse.require_value(unit, state, "index", list))
  if not (compat.is_luajit and values.is_table(options[1].value)) then
    return tables.index(unit, state, list, key)
  end
  return states.map_options(unit.graph, state, options, function(own, one)
    return (values.is_table(one) and tables.raw_get or tables.index)(unit, own, one, key)
  end)
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param owner gpuprim.Value
---@param key gpuprim.Value
---@param value gpuprim.Value
local function store_in_table(unit, state, owner, key, value)
  local handler = owner.kind == "object" and tables.metamethod(unit, state, owner, "__newindex") or values.NIL
  local function set(own)
    tables.raw_set(unit, own, owner, key, value)
  end
  if handler.kind == "nil" then
    return set(state)
  end
  tables.by_presence(unit, state, tables.raw_get(unit, state, owner, key), set, function(own)
    return tables.by_presence(unit, own, handler, function(inner, present)
      follow(unit, inner, present, tables.store, owner, key, value)
    end, set)
  end)
end

--- Does owner[key] = value.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param owner gpuprim.Value
---@param key gpuprim.Value
---@param value gpuprim.Value
function tables.store(unit, state, owner, key, value)
  local function in_table(own, one)
    store_in_table(unit, own, one, key, value)
  end
  local function in_sequence(own, one)
    sequences.write(unit, own, one, key, value)
  end
  misuse.dispatch(unit, state, "index", owner, {
    array = function(own, one)
      arrays.store(unit, own, one --[[@as gpuprim.Array]], key, value)
    end,
    object = in_table,
    table = in_table,
    element = in_table,
    sequence = in_sequence,
    row = in_sequence,
  })
end

--- Does #owner.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param owner gpuprim.Value
---@return gpuprim.Value
function tables.length(unit, state, owner)
  local function of_sequence(_, one)
    return sequences.lengths(unit.graph, one)[1]
  end
  return misuse.dispatch(unit, state, "take the length of", owner, {
    object = function(own, one)
      local handler = CALLS_LEN and tables.metamethod(unit, own, one, "__len") or values.NIL
      return tables.by_presence(unit, own, handler, function(inner, present)
        return tables.call_for_one(unit, inner, present, one, one)
      end, function(inner)
        return objects.length(unit, inner, one)
      end)
    end,
    array = function(_, one)
      return (one --[[@as gpuprim.Array]]).length
    end,
    table = function(_, one)
      return unit.captures:length(one --[[@as gpuprim.Capture]])
    end,
    element = function(_, one)
      return columns.map(unit, one, "length", unit.internal.length)
    end,
    string = function(_, one)
      return unit.graph:known(#unit.captures:text_of(one))
    end,
    sequence = of_sequence,
    row = of_sequence,
  })
end

return tables
