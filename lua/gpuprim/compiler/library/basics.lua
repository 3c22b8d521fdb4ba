-- Compiles the calls of Lua's basic functions, and of table.pack, table.unpack and string.format.
-- luacheck: std max
---@diagnostic disable: deprecated
local compat = require("gpuprim.compat")
local folding = require("gpuprim.compiler.folding")
local heap = require("gpuprim.compiler.heap")
local iterators = require("gpuprim.compiler.loops.iterators")
local lists = require("gpuprim.compiler.library.lists")
local objects = require("gpuprim.compiler.tables.objects")
local operators = require("gpuprim.compiler.operators")
local refuse = require("gpuprim.compiler.refuse")
local sequences = require("gpuprim.compiler.tables.sequences")
local states = require("gpuprim.compiler.states")
local tables = require("gpuprim.compiler.tables")
local unrolling = require("gpuprim.compiler.loops.unrolling")
local values = require("gpuprim.compiler.values")

local basics = {}

local TABLES = "object table element"

local TYPE_NAMES = {
  object = "table",
  element = "table",
  array = "table",
  closure = "function",
  built_in = "function",
  c_function = "function",
  sequence = "userdata",
  row = "userdata",
  operator = "userdata",
  generator = "userdata",
  message = "string",
}

--- An element's type is not known yet. If the function cannot be compiled for both, it is taken to be a number.
---@param call gpuprim.LibraryCall
---@param node gpuprim.Node
---@return gpuprim.Value
local function type_of_node(call, node)
  local unit, graph = call.unit, call.graph
  if node.class ~= "any" then
    return values.string(node.class)
  elseif unit.decisions.takes_numbers then
    states.perform(graph, call.state, graph:operation("require_number", { node }, "boolean"))
    return values.string("number")
  end
  unit.has_tested_type = true
  return values.select(graph, graph:apply("is_bool", node), values.string("boolean"), values.string("number"))
end

---@param call gpuprim.LibraryCall
---@return gpuprim.Value
local function compile_type(call)
  local graph = call.graph
  sequences.note_test(call.unit, call:argument(1))
  return values.choose(graph, values.options(graph, call:argument(1)), function(value)
    if value.kind == "undefined" or value.kind == "conflict" then
      return value
    elseif value.kind == "node" then
      return type_of_node(call, value --[[@as gpuprim.Node]])
    elseif value.kind ~= "mixed" then
      return values.string(TYPE_NAMES[value.kind] or value.kind)
    end
    local if_false = values.select(graph, value.presence, values.string("boolean"), values.string("nil"))
    return values.select(graph, value.truth, type_of_node(call, value.node), if_false)
  end)
end

--- An integer that decides how many values there are.
---@param call gpuprim.LibraryCall
---@param node gpuprim.Node
---@return integer
local function constant_of(call, node)
  local integer = folding.evaluate(node, true)
  if not integer then
    unrolling.ask(call.unit, node, false)
    refuse(
      ("'%s' must give few values, and the same number of them for all elements; index a list"):format(
        call.name
      )
    )
  end
  return assert(integer)
end

---@param call gpuprim.LibraryCall
---@return gpuprim.Value ...
local function compile_select(call)
  local first, count = call:argument(1), #call.arguments - 1
  if first.kind == "string" and call.unit.captures:text_of(first) == "#" then
    return call.graph:known(count)
  end
  local position = constant_of(call, call:operand(1))
  position = position < 0 and count + 1 + position or position
  if position < 1 then
    refuse("the first argument of 'select' is out of range")
  end
  return compat.unpack(call.arguments, position + 1, count + 1)
end

---@param call gpuprim.LibraryCall
---@return gpuprim.Value ...
local function compile_unpack(call)
  local list, results = call:argument(1), {}
  local first = constant_of(call, call:optional(2) or call.graph:known(1))
  for key = first, constant_of(call, call:optional(3) or lists.length_of_first(call)) do
    call.unit.budget:spend(#results)
    results[#results + 1] = tables.entry(call.unit, call.state, list, call.graph:known(key))
  end
  return compat.unpack(results)
end

---@param call gpuprim.LibraryCall
---@return gpuprim.Value
local function compile_setmetatable(call)
  call:with_first(TABLES, function(state, owner)
    if owner.kind ~= "object" then
      refuse("an operator can set the metatable only of a table that it has made")
    end
    heap.write(call.graph, state, owner, heap.METATABLE, call:argument(2))
  end)
  return call:argument(1)
end

---@param call gpuprim.LibraryCall
---@return gpuprim.Value
local function compile_getmetatable(call)
  local unit, state, value = call.unit, call.state, call:argument(1)
  return tables.by_presence(
    unit,
    state,
    tables.metamethod(unit, state, value, "__metatable"),
    function(_, shown)
      return shown
    end,
    function(own)
      return tables.metatable(unit, own, value)
    end
  )
end

---@param call gpuprim.LibraryCall
---@return gpuprim.Value, gpuprim.Value, gpuprim.Value
local function compile_ipairs(call)
  return iterators.NEXT_ENTRY, call:argument(1), call.graph:known(0)
end

--- A message shows the format as it is, since the values are not known.
---@param call gpuprim.LibraryCall
---@return gpuprim.Value
local function compile_format(call)
  return { kind = "message", raw = operators.to_text(call.unit, call:argument(1)).raw }
end

---@type [function?, fun(call: gpuprim.LibraryCall): ...][]
local FUNCTIONS = {
  { type, compile_type },
  { select, compile_select },
  { setmetatable, compile_setmetatable },
  { getmetatable, compile_getmetatable },
  { ipairs, compile_ipairs },
  { string.format, compile_format },
  { compat.unpack, compile_unpack },
  {
    table.pack,
    function(call)
      return objects.pack(call.unit, call.state, call.arguments)
    end,
  },
  {
    pairs,
    iterators.compile_pairs,
  },
  {
    tostring,
    function(call)
      return operators.to_text(call.unit, call:argument(1))
    end,
  },
  {
    tonumber,
    function(call)
      return values.choose(call.graph, values.options(call.graph, call:argument(1)), function(value)
        if value.kind == "string" or value.kind == "message" then
          refuse(values.NO_STRINGS)
        end
        return values.is_scalar(value) and value or values.NIL
      end)
    end,
  },
  {
    rawget,
    function(call)
      return call:with_first(TABLES, function(state, owner)
        return tables.raw_get(call.unit, state, owner, call:argument(2))
      end)
    end,
  },
  {
    rawset,
    function(call)
      return call:with_first(TABLES, function(state, owner)
        tables.raw_set(call.unit, state, owner, call:argument(2), call:argument(3))
        return owner
      end)
    end,
  },
  {
    rawequal,
    function(call)
      return operators.raw_equal(call.unit, call.state, call:argument(1), call:argument(2))
    end,
  },
  {
    rawlen,
    function(call)
      return call:with_first(TABLES, function(state, owner)
        return owner.kind == "object" and objects.length(call.unit, state, owner)
          or tables.derive(call.unit, owner, "rawlen", rawlen)
      end)
    end,
  },
}

--- Adds how to compile each function, by its compat.identity_of.
---@param intrinsics table<function|string, fun(call: gpuprim.LibraryCall): ...>
function basics.add(intrinsics)
  for _, entry in ipairs(FUNCTIONS) do
    if entry[1] then
      intrinsics[compat.identity_of(entry[1])] = entry[2]
    end
  end
  intrinsics.format = compile_format
  intrinsics["v:elements"] = function(call)
    if #sequences.lengths(call.graph, call:argument(1)) > 1 then
      refuse("in an operator, a shape has no method 'elements'; write ipairs(m) for its rows")
    end
    return compile_ipairs(call)
  end
end

return basics
