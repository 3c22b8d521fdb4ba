-- Compiles the calls of Lua's `table` library that change a list. Those that need a loop are written here in Lua, and
-- inlined as if the user had written them. They use no upvalue or global, and no `#`, which could call __len.
-- luacheck: std max
local compat = require("gpuprim.compat")
local objects = require("gpuprim.compiler.tables.objects")
local tables = require("gpuprim.compiler.tables")
local values = require("gpuprim.compiler.values")

local lists = {}

---@param list any[]
---@param length integer
---@param position integer
---@param value any
local function insert_at(list, length, position, value)
  for key = length, position, -1 do
    list[key + 1] = list[key]
  end
  list[position] = value
end

---@param list any[]
---@param length integer
---@param position integer
---@return any
local function remove_at(list, length, position)
  local removed = list[position]
  for key = position, length - 1 do
    list[key] = list[key + 1]
  end
  if position <= length then
    list[length] = nil
  end
  return removed
end

--- Its keys depend only on the most entries that the list can have, so a short one stays in registers.
---@param list any[]
---@param most integer
---@param length integer
---@param precedes function?
local function sort(list, most, length, precedes)
  for last = 2, most do
    if last > length then
      return
    end
    for key = last, 2, -1 do
      local a, b = list[key - 1], list[key]
      if precedes and precedes(b, a) or not precedes and b < a then
        list[key - 1], list[key] = b, a
      end
    end
  end
end

---@param call gpuprim.LibraryCall
---@param body function
---@param ... gpuprim.Value
---@return gpuprim.Value
local function inline(call, body, ...)
  local callee = call.unit.captures:derive(call.captured_callee, {
    label = "in Lua",
    compute = function()
      return body
    end,
  })
  callee.is_built_in = true
  return tables.call_for_one(call.unit, call.state, callee, ...)
end

---@param call gpuprim.LibraryCall
---@return gpuprim.Node
function lists.length_of_first(call)
  return values.node(tables.length(call.unit, call.state, call:argument(1))) or call.graph:known(0)
end

--- The second argument, which faults unless it is from `first` to `last`.
---@param call gpuprim.LibraryCall
---@param first gpuprim.Node
---@param last gpuprim.Node
---@return gpuprim.Node
local function checked_position(call, first, last)
  local position = call.graph:to_key(call:operand(2))
  call:fault_unless(
    call.graph:is_between(position, first, last),
    ("the position that '%s' gets is outside the list"):format(call.name)
  )
  return position
end

---@param call gpuprim.LibraryCall
local function compile_insert(call)
  local list, length = call:argument(1), lists.length_of_first(call)
  local after = call:apply("add", length, 1)
  if #call.arguments > 2 then
    inline(
      call,
      insert_at,
      list,
      length,
      checked_position(call, call.graph:known(1), after),
      call:argument(3)
    )
  else
    tables.store(call.unit, call.state, list, after, call:argument(2))
  end
end

---@param call gpuprim.LibraryCall
---@return gpuprim.Value
local function compile_remove(call)
  local list, length = call:argument(1), lists.length_of_first(call)
  if call:optional(2) then
    local position = checked_position(call, call:apply("min", length, 1), call:apply("add", length, 1))
    return inline(call, remove_at, list, length, position)
  end
  local removed = tables.entry(call.unit, call.state, list, length)
  tables.store(call.unit, call.state, list, length, values.NIL)
  return removed
end

--- Adds how to compile each function, by its compat.identity_of.
---@param intrinsics table<function|string, fun(call: gpuprim.LibraryCall): ...>
function lists.add(intrinsics)
  intrinsics[compat.identity_of(table.insert)] = compile_insert
  intrinsics[compat.identity_of(table.remove)] = compile_remove
  intrinsics[compat.identity_of(table.sort)] = function(call)
    local list, length = call:argument(1), lists.length_of_first(call)
    local count = list.kind == "object" and #objects.numeric_keys(call.state, list) or 0
    inline(
      call,
      sort,
      list,
      count > 0 and call.graph:known(count) or length,
      length,
      call.arguments[2] or values.NIL
    )
  end
end

return lists
