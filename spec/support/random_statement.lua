-- Random Lua statements and function bodies. Every variable keeps one type, and every loop ends soon.
local Scope = require("spec.support.random_scope")
local expressions = require("spec.support.random_expression")
local lua_version = require("spec.support.lua_version")
local dialect = lua_version.require_own("random_dialect")
local chance, pick = Scope.chance, Scope.pick

local statements = {}

local NUMBERS_AND_BOOL = { "int", "int", "int", "float", "float", "bool" }
local OTHER_TYPES = { "int_or_nil", "int_or_false", "float_or_nil", "float_or_any", "rough" }

local function random_type(scope)
  return scope.has_tables and chance(0.25) and "record"
    or pick(chance(0.7) and NUMBERS_AND_BOOL or OTHER_TYPES)
end

function statements.types(scope, most, choose)
  local types = {}
  for k = 1, math.random(most) do
    types[k] = (choose or random_type)(scope)
  end
  return types
end

local function fill(scope, form)
  return expressions.fill(scope, form, math.random(0, 2))
end

local function lines(...)
  return table.concat({ ... }, "\n")
end

local function indent(text)
  return "  " .. text:gsub("\n", "\n  ")
end

local function declare_all(scope, types)
  local names = {}
  for k, type in ipairs(types) do
    local variable =
      { name = scope:local_name(), type = type, owner = scope.owner, is_constant = type == "cells" }
    names[k] = scope:declare(variable)
  end
  return table.concat(names, ", ")
end

-- How a variable of each type enters a result, so that little of a function is dead.
local TRACES = {
  int = {
    int = " + @",
    bool = " + (@ and 5 or 0)",
    int_or_nil = " + (@ or 9)",
    int_or_false = " - (@ or 3)",
    record = " + @.n",
    list = " + @[2] - @[#@]",
  },
  float = {
    float = " + tame(@)",
    record = " + tame(@.w)",
    float_or_nil = " + (@ or 0.5)",
    float_or_any = " - (@ or 2.0)",
  },
}

local function return_statement(scope)
  local results = {}
  for k, type in ipairs(scope.returns) do
    results[k] = expressions.of(scope, type, 1)
    for _, variable in ipairs(scope.variables) do
      local trace = variable.owner == scope.owner and TRACES[type] and TRACES[type][variable.type]
      results[k] = results[k] .. (trace and chance(0.7) and trace:gsub("@", variable.name) or "")
    end
  end
  return "return " .. table.concat(results, ", ")
end

local function jump(scope)
  if scope.in_loop and chance(0.35) then
    return "break"
  elseif scope.labels[1] and chance(0.7) then
    return "goto " .. pick(scope.labels)
  end
  return scope.returns and return_statement(scope) or ""
end

local function sequence(scope, count)
  local texts = {}
  for k = 1, count do
    texts[k] = statements.any(scope)
  end
  return table.concat(texts, "\n")
end

local function inside(scope, fields)
  local inner = Scope.new(scope, fields)
  inner.depth = scope.depth + 1
  return inner
end

local function block(scope, jump_chance)
  local text = sequence(scope, math.random(2))
  return indent(chance(jump_chance) and lines(text, jump(scope)) or text)
end

--- A scope from which a goto may jump to a new label.
local function with_label(scope, prefix, fields)
  local inner, label = inside(scope, fields), scope:fresh_name(prefix)
  inner.labels = { label, lua_version.unpack(scope.labels) }
  return inner, label
end

local function loop_body(scope)
  local inner, label = with_label(scope, "continue", { in_loop = true })
  inner.depth = scope.depth
  local body = block(inner, 0.04)
  return body:find("goto " .. label .. "%f[%D]") and indent(lines("do", body, "end", "::" .. label .. "::"))
    or body
end

local simple, compound = {}, {}

function simple.declaration(scope)
  local types = statements.types(scope, 2)
  local values = expressions.list(scope, types, 2)
  return ("local %s = %s"):format(declare_all(scope, types), values)
end

--- A value as it is assigned to a variable.
local function assigned(variable, value)
  return variable.type == "int" and (dialect.assigned_int:gsub("@", { ["@"] = value })) or value
end

function simple.assignment(scope)
  local target = scope:find_assignable()
  if target.type == "int" or target.type == "float" then
    local change = fill(scope, target.type == "int" and " <int_operator> <int>" or " <arithmetic> <float>")
    return ("%s = %s"):format(target.name, assigned(target, target.name .. change))
  end
  return ("%s = %s"):format(target.name, expressions.of(scope, target.type, 2))
end

function simple.replacement(scope)
  local target = scope:find_assignable()
  return ("%s = %s"):format(
    target.name,
    assigned(target, expressions.of(scope, target.type, math.random(0, 2)))
  )
end

function simple.swap(scope)
  local a = scope:find_assignable()
  local b = scope:find(function(variable)
    return variable ~= a
      and variable.owner == a.owner
      and not variable.is_constant
      and variable.type == a.type
  end)
  if not b then
    return simple.assignment(scope)
  end
  local second = chance(0.6) and a.name or assigned(a, expressions.of(scope, a.type, 1))
  return ("%s, %s = %s, %s"):format(a.name, b.name, b.name, second)
end

function simple.call(scope)
  local callee = scope:find(function(variable)
    return variable.results
  end)
  if not callee then
    return simple.declaration(scope)
  end
  local call = expressions.call(scope, callee, 1)
  return chance(0.1) and call or ("local %s = %s"):format(declare_all(scope, callee.results), call)
end

function simple.exit(scope)
  return ("if %s then %s end"):format(fill(scope, "<bool> and <condition>"), jump(scope))
end

function simple.dead_fault(scope)
  return scope.may_fault and "local _ = " .. expressions.fault(scope) or simple.assignment(scope)
end

local LISTS = { "{ <int> % 99, <int> % 99, 3 }", "{ 1, 2, 3, <int> % 99 }", "array('i64', 3)" }

function simple.list(scope)
  local constructor = pick(LISTS)
  local text = fill(scope, constructor)
  local type = constructor:find("^array") and "cells" or "list"
  local name =
    scope:declare({ name = scope:fresh_name("list"), type = type, owner = scope.owner, is_constant = true })
  return ("local %s = %s"):format(name, text)
end

function simple.record(scope)
  local value = expressions.of(scope, "record", 1)
  return ("local %s = %s"):format(declare_all(scope, { "record" }), value)
end

local TABLE_WRITES = {
  "<record>.n = <int> % 1000",
  "<record>.w = <float>",
  "<record>.extra = <int_or_nil>",
  "<record>:bump(<int>)",
  "<cells>[<int> % 3 + 1] = <int> % 1000",
  "<cells>[<int> % 3 + 1] = <int> % 1000",
  "<cells>[2] = <cells>[1] + 1",
  "push(<list>, <int> % 1000)",
  "pop(<list>)",
}

function simple.table_write(scope)
  return "do " .. fill(scope, pick(TABLE_WRITES)) .. " end"
end

function compound.branches(scope)
  local text = lines("if " .. fill(scope, "<condition>") .. " then", block(inside(scope), 0.25))
  while chance(0.3) do
    text = lines(text, "elseif " .. fill(scope, "<condition>") .. " then", block(inside(scope), 0.25))
  end
  return chance(0.5) and lines(text, "else", block(inside(scope), 0.15), "end") or lines(text, "end")
end

--- Uses as a number what a test has shown to be one.
function compound.narrowing(scope)
  local optional = scope:find(function(variable)
    return expressions.PRESENT[variable.type]
  end)
  if not optional then
    return compound.branches(scope)
  end
  local inner = inside(scope)
  inner:declare({ name = optional.name, type = expressions.PRESENT[optional.type] })
  local tests = { "if @ then", "if @ and <condition> then", "if not @ then else" }
  tests[4] = optional.type:find("nil$") and "if @ ~= nil then" or nil
  return lines(fill(scope, (pick(tests):gsub("@", optional.name))), block(inner, 0.2), "end")
end

local RANGES = {
  { "int", "1, 3" },
  { "int", "1, <int> % 6" },
  { "int", "<int> % 4, <int> % 7" },
  { "int", "<int> % 5, -1, -1" },
  { "int", "-3, <int> % 8, 3" },
  { "int", "1, tame(<float>) % 5" },
  { "int", "4, tame(<float>) % 5, -2" },
  { "int", "1, #floats, 2" },
  { "float", "0.5, <int> % 5" },
  { "float", "0, 0.3, 0.1" },
  { "float", "tame(<float>) % 3, -1, -0.75" },
  { "float", "0, tame(<float>) % 4 - 2, <condition> and 0.5 or -0.5" },
  lua_version.unpack(dialect.ranges),
}

function compound.numeric_for(scope)
  local type, range =
    lua_version.unpack(scope.may_fault and chance(0.1) and dialect.faulty_range or pick(RANGES))
  local inner = inside(scope)
  range = fill(scope, range)
  local name = inner:declare({
    name = inner:local_name(),
    type = type,
    owner = inner.owner,
    is_constant = lua_version.name == "5.5",
  })
  return lines(("for %s = %s do"):format(name, range), loop_body(inner), "end")
end

--- A counter that only its loop assigns to, the statement that counts, and a test that the iterations are used up.
local function counter(scope)
  local name = scope:fresh_name("iteration")
  local is_done = ("%s > %s %% 5"):format(name, expressions.of(scope, "int", 0))
  scope:declare({ name = name, type = "int" })
  return ("local %s = 0"):format(name), ("  %s = %s + 1"):format(name, name), is_done
end

function compound.while_loop(scope)
  local start, count, is_done = counter(scope)
  if chance(0.3) then
    local exit = ("  if %s then break end"):format(is_done)
    return lines(start, "while true do", exit, count, loop_body(inside(scope)), "end")
  end
  local test = fill(scope, pick({ "not (@)", "not (@) and <condition>", "<condition> and not (@)" }))
  return lines(
    start,
    "while " .. test:gsub("@", { ["@"] = is_done }) .. " do",
    count,
    loop_body(inside(scope)),
    "end"
  )
end

function compound.repeat_loop(scope)
  local start, count, is_done = counter(scope)
  local inner, done = inside(scope), scope:fresh_name("done")
  local first = ("  local %s = %s"):format(done, is_done)
  local declaration = indent(simple.declaration(inner))
  local body = indent(lines("do", loop_body(inner), "end"))
  return lines(
    start,
    "repeat",
    count,
    first,
    declaration,
    body,
    fill(inner, "until " .. done .. " or <condition>")
  )
end

function compound.goto_loop(scope)
  local start, count, is_done = counter(scope)
  local label = scope:fresh_name("again")
  local body = lines("do", block(inside(scope), 0), "end")
  return lines(
    start,
    "::" .. label .. "::",
    count,
    body,
    ("if not (%s) then goto %s end"):format(is_done, label)
  )
end

function compound.labelled(scope)
  local inner, label = with_label(scope, "out")
  inner.depth = scope.depth
  local body = pick({ compound.numeric_for, compound.while_loop, compound.branches })(inner)
  return lines("do", indent(body), "end", "::" .. label .. "::")
end

local function function_scope(scope, returns)
  return inside(scope, { owner = {}, returns = returns, labels = {}, in_loop = false })
end

local function parameter_list(scope, types)
  if chance(0.2) then
    return lines("(...)", ("  local %s = ..."):format(declare_all(scope, types)))
  end
  return "(" .. declare_all(scope, types) .. ")"
end

--- The text that follows `function`.
function statements.function_body(scope, signature, count)
  local inner = function_scope(scope, signature.results)
  local head = parameter_list(inner, signature.parameters)
  local tables = inner.has_tables
      and inner.depth == 1
      and lines(simple.list(inner), simple.record(inner) .. ";", "")
    or ""
  local body = tables .. sequence(inner, count)
  if chance(0.12) then
    local tail = {
      name = inner:fresh_name("tail"),
      parameters = statements.types(scope, 2),
      results = signature.results,
    }
    local definition = "local function " .. tail.name .. statements.function_body(inner, tail, 1)
    return lines(head, indent(lines(body, definition, "return " .. expressions.call(inner, tail, 1))), "end")
  end
  return lines(head, indent(lines(body, return_statement(inner))), "end")
end

local function new_function(scope)
  return {
    name = scope:fresh_name("f"),
    parameters = statements.types(scope, 3),
    results = statements.types(scope, 2),
  }
end

function statements.local_function(scope)
  local callee = new_function(scope)
  local body = statements.function_body(scope, callee, math.random(0, 2))
  return "local function " .. scope:declare(callee) .. body
end

compound.local_function = statements.local_function

--- A closure that outlives the call or block whose locals it reads.
function compound.escaping_closure(scope)
  local callee, is_returned = new_function(scope), chance(0.6)
  local inner = is_returned and function_scope(scope, false) or inside(scope)
  local setup = lines(simple.declaration(inner), statements.any(inner))
  local closure = "local closure = function" .. statements.function_body(inner, callee, math.random(0, 1))
  local body = indent(lines(setup, closure, simple.assignment(inner)))
  local name = scope:declare(callee)
  if is_returned then
    return lines("local " .. name .. " = (function()", body, "  return closure", "end)()")
  end
  return lines("local " .. name, "do", body, "  " .. name .. " = closure", "end")
end

local function weighted(makers, weights)
  local list = {}
  for name, weight in weights:gmatch("(%S+) (%d+)") do
    for _ = 1, tonumber(weight) do
      list[#list + 1] = makers[name]
    end
  end
  return list
end

local SIMPLE = weighted(simple, "declaration 4 assignment 5 replacement 3 swap 2 call 2 exit 3 dead_fault 1")
local WITH_TABLES = weighted(simple, "list 1 record 1 table_write 6")
local COMPOUND = weighted(
  compound,
  "branches 5 narrowing 2 numeric_for 5 while_loop 2 repeat_loop 2 goto_loop 1 labelled 2 local_function 2 "
    .. "escaping_closure 1"
)
local COMPOUND_CHANCES = { 0.55, 0.35, 0.25, 0.1 } -- by depth

function statements.any(scope)
  if not scope:find_assignable() then
    return simple.declaration(scope) .. ";"
  elseif scope.has_tables and chance(0.3) then
    return pick(WITH_TABLES)(scope) .. ";"
  end
  return pick(chance(COMPOUND_CHANCES[scope.depth] or 0) and COMPOUND or SIMPLE)(scope) .. ";"
end

return statements
