-- Lua's arithmetic, comparisons and concatenation, with the metamethods of tables.
local columns = require("gpuprim.compiler.tables.columns")
local compat = require("gpuprim.compat")
local heap = require("gpuprim.compiler.heap")
local misuse = require("gpuprim.compiler.misuse")
local sequences = require("gpuprim.compiler.tables.sequences")
local states = require("gpuprim.compiler.states")
local tables = require("gpuprim.compiler.tables")
local values = require("gpuprim.compiler.values")

local operators = {}

local DIVIDES = { idiv = true, mod = true, fmod = true }

--- Applies an operation to nodes, and adds it to the state's effect if it might divide by zero.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param name string
---@param ... gpuprim.Node
---@return gpuprim.Node
function operators.compute(graph, state, name, ...)
  local node, divisor = graph:apply(name, ...), DIVIDES[name] and select(2, ...)
  if divisor and not (divisor.form == "constant" and divisor.class == "number" and divisor.detail ~= 0) then
    states.perform(graph, state, node)
  end
  return node
end

--- What a value may be, in two groups: tables, and all else. So a choice between tables of one class calls its
--- metamethod only once.
---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@return gpuprim.Option[] groups with the tables first
---@return boolean has_tables
local function group_tables(graph, value)
  local is_table = values.holds_for(graph, value, function(_, option)
    return graph:constant(values.is_table(option))
  end)
  if is_table.form == "constant" then
    return { { condition = graph.TRUE, value = value } }, is_table.detail
  end
  local groups = {}
  for k, wants_tables in ipairs({ true, false }) do
    local group = values.choose(graph, values.options(graph, value), function(option)
      return values.is_table(option) == wants_tables and option or values.UNDEFINED
    end)
    groups[k] = { condition = is_table, value = group }
  end
  return groups, true
end

--- Runs `plain` where neither operand is a table, and `with_table` elsewhere.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param a gpuprim.Value
---@param b gpuprim.Value
---@param plain fun(state: gpuprim.State, a: gpuprim.Value, b: gpuprim.Value): gpuprim.Value
---@param with_table fun(state: gpuprim.State, a: gpuprim.Value, b: gpuprim.Value, are_both: boolean): gpuprim.Value
---@return gpuprim.Value
local function by_tables(unit, state, a, b, plain, with_table)
  if values.is_scalar(a) and values.is_scalar(b) then
    return plain(state, a, b)
  elseif a.kind == "undefined" or b.kind == "undefined" then
    return values.UNDEFINED
  end
  local graph = unit.graph
  local left, has_left = group_tables(graph, a)
  local right, has_right = group_tables(graph, b)
  return states.map_options(graph, state, left, function(outer, x)
    return states.map_options(graph, outer, right, function(own, y)
      local is_left, is_right = has_left and x == left[1].value, has_right and y == right[1].value
      return (is_left or is_right) and with_table(own, x, y, is_left and is_right) or plain(own, x, y)
    end)
  end)
end

--- Calls the metamethod of a, or else of b, or else runs `otherwise`.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param event string
---@param a gpuprim.Value
---@param b gpuprim.Value
---@param otherwise fun(state: gpuprim.State): gpuprim.Value
---@return gpuprim.Value
local function call_metamethod(unit, state, event, a, b, otherwise)
  local function call(own, handler)
    return tables.call_for_one(unit, own, handler, a, b)
  end
  return tables.by_presence(unit, state, tables.metamethod(unit, state, a, event), call, function(own)
    return tables.by_presence(unit, own, tables.metamethod(unit, own, b, event), call, otherwise)
  end)
end

---@param unit gpuprim.Unit
---@param action string
---@param event string
---@param a gpuprim.Value
---@param b gpuprim.Value
---@param is_certain boolean the operands do not depend on the data
---@return fun(state: gpuprim.State): gpuprim.Value
local function without_metamethod(unit, action, event, a, b, is_certain)
  return function(state)
    local culprit = values.options(unit.graph, values.is_scalar(a) and b or a)[1].value
    local problem = values.why_not(action, culprit) .. ", which has no " .. event
    if is_certain then
      return misuse.refuse(unit, problem)
    end
    states.fault_unless(unit.graph, state, unit.graph.FALSE, problem)
    return values.UNDEFINED
  end
end

--- Does one of Lua's arithmetic or bitwise operators.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param name string of its operation
---@param a gpuprim.Value
---@param b gpuprim.Value? none for a unary one
---@return gpuprim.Value
function operators.arithmetic(unit, state, name, a, b)
  local action, event = "compute with", "__" .. (name == "neg" and "unm" or name)
  a = misuse.require_value(unit, state, action, a)
  local right = b and misuse.require_value(unit, state, action, states.narrowed(state, b)) or a
  return by_tables(unit, state, a, right, function(own, x, y)
    local operands = { misuse.operand(unit, own, action, x), b and misuse.operand(unit, own, action, y) }
    local node = operators.compute(unit.graph, own, name, compat.unpack(operands))
    node.is_checked = true
    return node
  end, function(own, x, y)
    local is_certain = a.kind ~= "choice" and right.kind ~= "choice"
    return call_metamethod(unit, own, event, x, y, without_metamethod(unit, action, event, x, y, is_certain))
  end)
end

---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@return gpuprim.Node
local function as_condition(graph, value)
  return value.kind == "undefined" and graph.FALSE or values.truth(graph, value)
end

--- Does <, <=, > or >=.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param name string of its operation
---@param a gpuprim.Value
---@param b gpuprim.Value
---@return gpuprim.Node
function operators.order(unit, state, name, a, b)
  local graph, is_strict = unit.graph, name == "lt" or name == "gt"
  a = misuse.require_value(unit, state, "compare", a)
  b = misuse.require_value(unit, state, "compare", states.narrowed(state, b))
  local result = by_tables(unit, state, a, b, function(own, x, y)
    return graph:apply(name, misuse.operand(unit, own, "compare", x), misuse.operand(unit, own, "compare", y))
  end, function(own, x, y)
    if name == "gt" or name == "ge" then
      x, y = y, x
    end
    local fail = without_metamethod(unit, "compare", "__lt", x, y, a.kind ~= "choice" and b.kind ~= "choice")
    local function by_opposite(inner) -- a <= b is not (b < a), as on LuaJIT
      return graph:logical_not(as_condition(graph, call_metamethod(unit, inner, "__lt", y, x, fail)))
    end
    return as_condition(
      graph,
      call_metamethod(unit, own, is_strict and "__lt" or "__le", x, y, is_strict and fail or by_opposite)
    )
  end)
  return as_condition(graph, result)
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param a gpuprim.Value no choice
---@param b gpuprim.Value likewise
---@return gpuprim.Node
local function are_same(unit, state, a, b)
  local graph = unit.graph
  if b.kind == "element" or b.slot and not a.slot and a.kind ~= "element" then
    a, b = b, a
  end
  if a.kind == "nil" or b.kind == "nil" then
    return graph:logical_not(values.presence(graph, a.kind == "nil" and b or a))
  elseif values.is_scalar(a) and values.is_scalar(b) then
    return values.equal_scalars(graph, a, b)
  elseif a.kind == "object" and b.kind == "object" then
    return heap.are_same(graph, state, a, b)
  elseif a.kind == "element" and (b.kind == "element" or b.kind == "table") then
    return columns.are_same(unit, a, b)
  end
  for _, value in ipairs({ a, b }) do
    if
      value.kind == "message"
      or value.kind == "conflict"
      or value.kind == "cdata"
      or value.kind == "row"
    then
      misuse.report(unit, state, "compare", value)
    end
  end
  if a.kind == b.kind and a.slot and (b.slot or b.kind == "string") then
    return graph:constant(unit.captures:are_same(a, b))
  end
  return graph:constant(a == b or a.kind == "string" and b.kind == "string" and a.raw == b.raw)
end

--- Does rawequal(a, b).
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param a gpuprim.Value
---@param b gpuprim.Value
---@return gpuprim.Node
function operators.raw_equal(unit, state, a, b)
  return values.holds_for(unit.graph, a, function(graph, x)
    return values.holds_for(graph, b, function(_, y)
      return are_same(unit, state, x, y)
    end)
  end)
end

--- Does a == b.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param a gpuprim.Value
---@param b gpuprim.Value
---@return gpuprim.Node
function operators.equal(unit, state, a, b)
  local graph = unit.graph
  for _, pair in ipairs({ { a, b }, { b, a } }) do
    local form = (pair[1] --[[@as gpuprim.Node]]).form
    if pair[2].kind == "nil" then
      sequences.note_test(unit, pair[1])
    elseif pair[2].kind == "string" and (form == "argument" or form == "at") and unit.frame.depth == 1 then
      misuse.refuse(
        unit,
        "an element is a number, and never equals a string; use numbers, such as a character's byte"
      )
    end
  end
  local function raw_equal(own, x, y)
    return operators.raw_equal(unit, own, x, y)
  end
  local result = by_tables(unit, state, a, b, raw_equal, function(own, x, y, are_both)
    local is_same = raw_equal(own, x, y)
    if not are_both then
      return is_same
    end
    local options =
      { { condition = is_same, value = graph.TRUE }, { condition = graph.TRUE, value = graph.FALSE } }
    local function unequal()
      return graph.FALSE
    end
    return states.map_options(graph, own, options, function(inner, known)
      return known == graph.TRUE and known
        or as_condition(graph, call_metamethod(unit, inner, "__eq", x, y, unequal))
    end)
  end)
  return as_condition(graph, result)
end

--- As tostring, but what depends on the data is shown as "?", and makes the result a message.
---@param unit gpuprim.Unit
---@param value gpuprim.Value
---@return gpuprim.Value
function operators.to_text(unit, value)
  local node = value --[[@as gpuprim.Node]]
  if value.kind == "string" or value.kind == "message" then
    return value.slot and values.string(unit.captures:text_of(value)) or value
  elseif value.kind == "nil" or node.form == "constant" then
    return values.string(compat.tostring(node.detail))
  end
  return { kind = "message", raw = "?" }
end

-- Each call has a copy of its messages, so they are kept short.
local MAX_TEXT = 1000

--- Does Lua's `..`.
---@param unit gpuprim.Unit
---@param list gpuprim.Value[]
---@return gpuprim.Value
function operators.concatenate(unit, list)
  local text, kind = "", "string"
  for _, value in ipairs(list) do
    local piece = operators.to_text(unit, value)
    text, kind = text .. piece.raw, piece.kind == "message" and "message" or kind
  end
  return { kind = #text > MAX_TEXT and "message" or kind, raw = text:sub(1, MAX_TEXT) }
end

return operators
