-- Captured tables that a function reads at computed keys. Each call takes the columns that snapshots.lua makes of them,
-- and their numbers become sequences. A table among the entries is an `element`: a position in its column.
local Captures = require("gpuprim.compiler.captures")
local refuse = require("gpuprim.compiler.refuse")
local snapshots = require("gpuprim.compiler.tables.snapshots")
local values = require("gpuprim.compiler.values")

local columns = {}

---@param unit gpuprim.Unit
---@param parent gpuprim.Value
---@param label string
---@param compute fun(raw: any, other: any): any
---@param name string?
---@return gpuprim.Capture
local function derive(unit, parent, label, compute, name)
  local derived = unit.captures:derive(parent, { label = label, compute = compute }, name)
  derived.links = parent.links
  return derived
end

---@type gpuprim.Derivation
local SUMMARY = {
  label = "summary",
  compute = function(column)
    return column.summary
  end,
}

--- Reads a list of a column's, or the column itself, at a position that need not be inside it.
---@param unit gpuprim.Unit
---@param column gpuprim.Value
---@param list string the field that has the list; "number" or "boolean" for those among the entries
---@param position gpuprim.Node
---@param count_from gpuprim.Value? the column that is as long as the list, if that is another
---@return gpuprim.Node
local function read(unit, column, list, position, count_from)
  local numbers, is_boolean = unit.internal.numbers, list == "boolean"
  local sequence = unit.captures:derive(column, {
    label = list,
    other = count_from,
    compute = function(raw, counted)
      return numbers(raw[list] or raw, counted.n, is_boolean)
    end,
  })
  local node = unit.graph:node("at", sequence.capture, { position }, is_boolean and "boolean" or "number")
  node.is_optional = true
  return node
end

---@param unit gpuprim.Unit
---@param column gpuprim.Value
---@return string
local function summary_of(unit, column)
  local summary = unit.captures:fact(column, SUMMARY)
  if summary:sub(1, 1) == "!" then
    refuse(
      ("%s is read at a computed key, but %s"):format(
        column.name and "'" .. column.name .. "'" or "a table",
        summary:sub(2)
      )
    )
  end
  return summary
end

--- The table at a position. Linked tables are all elements of one column, so a loop can go from one to the next.
---@param unit gpuprim.Unit
---@param column gpuprim.Value
---@param position gpuprim.Node
---@return gpuprim.Value
local function element_at(unit, column, position)
  if not column.links then
    return { kind = "element", base = column, name = column.name, indices = { position } }
  end
  local linked = unit.captures:derive(column, {
    label = "links",
    other = column.links,
    compute = function(tables, all)
      return snapshots.map(tables, snapshots.finder(all))
    end,
  })
  return { kind = "element", base = column.links, indices = { read(unit, linked, "number", position) } }
end

--- A captured table as the first of all the tables that it leads to.
---@param unit gpuprim.Unit
---@param root gpuprim.Value
---@return gpuprim.Value element
function columns.root_of_links(unit, root)
  local internal = unit.internal
  local all = derive(unit, root, "reachable", function(raw)
    return snapshots.reachable(internal, raw)
  end, root.name)
  summary_of(unit, all)
  all.links = all
  return { kind = "element", base = all, name = root.name, indices = { unit.graph:constant(1) } }
end

--- The entry at a position that is inside the column.
---@param unit gpuprim.Unit
---@param column gpuprim.Value
---@param position gpuprim.Node
---@return gpuprim.Value
local function entry_at(unit, column, position)
  local graph, summary, value = unit.graph, summary_of(unit, column), values.UNDEFINED
  local function add(tag, own)
    local is_this = value == values.UNDEFINED and graph.TRUE
      or graph:apply("eq", read(unit, column, "tags", position), graph:constant(tag))
    value = values.select(graph, is_this, own, value)
  end
  for kind in summary:gmatch("%a+") do
    add(
      snapshots.TAGS[kind],
      kind == "nil" and { kind = "nil", name = column.name, may_be_used = true }
        or kind == "table" and element_at(unit, column, position)
        or read(unit, column, kind, position)
    )
  end
  for k = 1, tonumber(summary:match("%d+")) do
    local function kth_distinct(raw)
      return raw.distinct[k]
    end
    add(#snapshots.KINDS + k, derive(unit, column, "distinct " .. k, kth_distinct, column.name))
  end
  if value.kind == "mixed" or value.kind == "choice" then
    value.name = column.name
  end
  return value
end

---@param owner gpuprim.Value
---@return string
local function name_of_entry(owner)
  return Captures.name_of_field(owner, 0, "?")
end

--- Whether a captured table has entries that no snapshot can hold.
---@param unit gpuprim.Unit
---@param owner gpuprim.Value
---@return boolean
function columns.has_index_function(unit, owner)
  local internal = unit.internal
  return unit.captures:fact(owner, {
    label = "has __index",
    compute = function(raw)
      local metatable = internal.metatable(raw)
      return metatable ~= nil and type(rawget(metatable, "__index")) == "function"
    end,
  })
end

--- Does owner[key], for a captured table.
---@param unit gpuprim.Unit
---@param owner gpuprim.Value
---@param key gpuprim.Node an i64
---@param is_raw boolean?
---@return gpuprim.Value
function columns.index_table(unit, owner, key, is_raw)
  local graph, internal = unit.graph, unit.internal
  local column = derive(unit, owner, is_raw and "raw entries" or "entries", function(raw)
    return snapshots.entries(internal, { raw, n = 1 }, is_raw)
  end, name_of_entry(owner))
  summary_of(unit, column)
  local first = unit.captures:fact(column, {
    label = "first",
    compute = function(raw)
      return raw.first[1]
    end,
  })
  local last = derive(unit, column, "last key", function(raw)
    return raw.last[1]
  end) --[[@as gpuprim.Node]]
  local position = first == 1 and key or graph:apply("add", key, graph:constant(1 - first))
  local check = graph:operation("check_index", { key, graph:constant(first), last }, "boolean")
  check.text = owner.name
  local is_inside = graph:is_between(key, graph:constant(first), last)
  return values.optional(graph, is_inside, entry_at(unit, column, position), column.name, check)
end

--- Does element[key].
---@param unit gpuprim.Unit
---@param element gpuprim.Value
---@param key gpuprim.Node an i64
---@param is_raw boolean?
---@return gpuprim.Value
function columns.index_element(unit, element, key, is_raw)
  local graph, internal, lists, position = unit.graph, unit.internal, assert(element.base), element.indices[1]
  local column = derive(unit, lists, is_raw and "raw entries" or "entries", function(raw)
    return snapshots.entries(internal, raw, is_raw)
  end, name_of_entry(element))
  local is_inside = graph:is_between(
    key,
    read(unit, column, "first", position, lists),
    read(unit, column, "last", position, lists)
  )
  local inner_position = graph:apply("add", key, read(unit, column, "shift", position, lists))
  return values.optional(graph, is_inside, entry_at(unit, column, inner_position), column.name)
end

--- What `compute` gives for the table that an element is.
---@param unit gpuprim.Unit
---@param element gpuprim.Value
---@param label string
---@param compute fun(owner: table): any
---@param name string?
---@return gpuprim.Value
function columns.map(unit, element, label, compute, name)
  local by_identity = label == "metatable"
  local column = derive(unit, assert(element.base), label, function(raw)
    return snapshots.map(raw, compute, by_identity)
  end, name)
  return entry_at(unit, column, element.indices[1])
end

--- Whether an element is the same table as another, or as a captured table.
---@param unit gpuprim.Unit
---@param element gpuprim.Value
---@param other gpuprim.Value
---@return gpuprim.Node
function columns.are_same(unit, element, other)
  local function first_position(value)
    local found = unit.captures:derive(assert(element.base), {
      label = "positions",
      other = value.base or value,
      compute = value.base and function(column, tables)
        return snapshots.map(tables, snapshots.finder(column))
      end or function(column, owner)
        return snapshots.finder(column)(owner)
      end,
    })
    return value.base and read(unit, found, "number", value.indices[1]) or found
  end
  return unit.graph:apply("eq", first_position(element), first_position(other))
end

return columns
