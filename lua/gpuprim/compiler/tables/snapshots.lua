-- Copies what a function reads in captured tables at computed keys. This is not part of compiling: it runs each time
-- that the function is passed in, by way of the derivations of captures.lua.
--
-- A column holds one value for each table that a key may choose: all of t[i], or all of t[i].x. If each of those is a
-- list again, their entries stand one after another in one further column.
local compat = require("gpuprim.compat")

---@class gpuprim.Column
---@field n integer its length. An entry is nil where its table has none, and where there is no table
---@field summary string what kinds of value it has, or after a "!" why it could not be made
---@field tags integer[] the kind of each entry: one of TAGS, or after those its position in `distinct`
---@field distinct any[] the strings, functions and metatables in it
---@field first integer[]? of a column of entries: for each list, its least key,
---@field last integer[]? its greatest,
---@field shift integer[]? and what to add to a key for a position in this column

local snapshots = {}

snapshots.TAGS = { ["nil"] = 1, number = 2, boolean = 3, table = 4 }
snapshots.KINDS = { "nil", "number", "boolean", "table" }

-- Each becomes a branch of its own.
local MAX_DISTINCT = 32

---@return gpuprim.Column
local function new_column()
  return { n = 0, summary = "", tags = {}, distinct = {}, positions = {}, seen = {} }
end

---@param column table
---@param position integer
---@param value any
---@param by_identity boolean? tables are told apart too
local function set(column, position, value, by_identity)
  local kind = type(value)
  local tag = not (by_identity and kind == "table") and snapshots.TAGS[kind] or column.positions[value]
  if not tag then
    column.distinct[#column.distinct + 1] = value
    tag = #snapshots.KINDS + #column.distinct
    column.positions[value] = tag
  end
  column[position], column.tags[position], column.seen[tag] = value, tag, true
end

---@param column table
---@return gpuprim.Column
local function summarise(column)
  local summary = tostring(#column.distinct)
  for tag, kind in ipairs(snapshots.KINDS) do
    summary = column.seen[tag] and summary .. " " .. kind or summary
  end
  column.summary = #column.distinct <= MAX_DISTINCT and summary
    or ("!has more than %d different strings, functions or metatables in one field; use numbers"):format(
      MAX_DISTINCT
    )
  return column
end

--- The column of what `read` gives for each table of another.
---@param tables gpuprim.Column
---@param read fun(owner: table): any
---@param by_identity boolean?
---@return gpuprim.Column
function snapshots.map(tables, read, by_identity)
  local column = new_column()
  column.n = tables.n
  for position = 1, tables.n do
    if type(tables[position]) == "table" then
      set(column, position, (read(tables[position])), by_identity)
    end
  end
  return summarise(column)
end

--- The least and the greatest integer key of a list and of the tables that it inherits from, or else the problem.
---@param internal gpuprim.Internal
---@param list table
---@param room integer
---@param is_raw boolean? to leave those out
---@return integer? first
---@return integer|string last
local function find_keys(internal, list, room, is_raw)
  local first, last, owner, depth = math.huge, -math.huge, list, 0
  while type(owner) == "table" and depth < internal.limits.call_depth do
    for key in next, owner do
      if type(key) == "number" then
        first, last = key < first and key or first, key > last and key or last
        if key % 1 ~= 0 then
          return nil, "has a key that is not whole; use integers"
        elseif last + 0.0 - first >= room or math.abs(key + 0.0) >= 2 ^ 30 then
          local problem =
            "has more than %d entries from its first key to its last; make it a vector, with gp.vector"
          return nil, problem:format(internal.limits.captured_numbers)
        end
      end
    end
    local metatable = not is_raw and internal.metatable(owner)
    owner, depth = metatable and rawget(metatable, "__index"), depth + 1
  end
  if owner then
    return nil, "has a function as its __index; copy its entries into a plain table"
  end
  return first <= last and first or 1, first <= last and last or 0
end

--- The column of all the entries of the lists in another.
---@param internal gpuprim.Internal
---@param lists gpuprim.Column|{ n: integer }
---@param is_raw boolean?
---@return gpuprim.Column
function snapshots.entries(internal, lists, is_raw)
  local column = new_column()
  column.first, column.last, column.shift = {}, {}, {}
  for position = 1, lists.n do
    local list = lists[position]
    if type(list) == "table" then
      local first, last = find_keys(internal, list, internal.limits.captured_numbers - column.n, is_raw)
      if not first then
        column.summary = "!" .. last
        return column
      end
      ---@cast last integer
      local shift = column.n + 1 - first
      for key = first, last do
        set(column, key + shift, (is_raw and rawget or internal.field)(list, key))
      end
      column.first[position], column.last[position], column.shift[position] = first, last, shift
      column.n = last + shift
    end
  end
  return summarise(column)
end

--- The column of a table and of all those that its fields lead to.
---@param internal gpuprim.Internal
---@param root table
---@return gpuprim.Column
function snapshots.reachable(internal, root)
  local column, is_listed, position = new_column(), { [root] = true }, 0
  column.n = 1
  set(column, 1, root)
  while position < column.n do
    position = position + 1
    for _, value in next, column[position] do
      if type(value) == "table" and not is_listed[value] then
        column.n, is_listed[value] = column.n + 1, true
        set(column, column.n, value)
      end
      if column.n > internal.limits.captured_numbers then
        column.summary = ("!leads to more than %d tables; keep their numbers in vectors"):format(column.n - 1)
        return column
      end
    end
  end
  return summarise(column)
end

--- How many entries ipairs finds. Beyond the limit it stops, and reading one of them is refused.
---@param internal gpuprim.Internal
---@param list table
---@return integer
function snapshots.count(internal, list)
  local count, get = 0, compat.is_luajit and rawget or internal.field
  while count <= internal.limits.captured_numbers and get(list, count + 1) ~= nil do
    count = count + 1
  end
  return count
end

--- The keys of a table, in the order of `pairs`, or as many as show that there are too many.
---@param owner table
---@param most integer
---@return any[]? keys none if ipairs gives the same
function snapshots.keys(owner, most)
  local keys, count, is_list = {}, 0, true
  for key in next, owner do
    count = count + 1
    is_list = is_list and key == count
    if count <= most + 1 then
      keys[count] = key
    elseif not is_list then
      break
    end
  end
  return not (is_list and owner[count + 1] == nil) and keys or nil
end

--- Returns a function that gives a table's first position in a column, or 0.
---@param column gpuprim.Column
---@return fun(owner: table): integer
function snapshots.finder(column)
  local positions = {}
  for position = column.n, 1, -1 do
    if type(column[position]) == "table" then
      positions[column[position]] = position
    end
  end
  return function(owner)
    return positions[owner] or 0
  end
end

return snapshots
