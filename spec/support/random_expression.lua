-- Random Lua expressions of a given type. A `rough` is a float whose last bits may differ from Lua's, so
-- nothing is decided by one. A `condition` is any value of which only the truth is used.
local Scope = require("spec.support.random_scope")
local lua_version = require("spec.support.lua_version")
local dialect = lua_version.require_own("random_dialect")
local chance, pick = Scope.chance, Scope.pick

local expressions = {}

--- For each type that is a number or something false, the type of that number.
expressions.PRESENT =
  { int_or_nil = "int", int_or_false = "int", float_or_nil = "float", float_or_any = "float" }

local function words(text)
  local list = {}
  for word in text:gmatch("%S+") do
    list[#list + 1] = word
  end
  return list
end

local CONSTANTS = {
  bool = words("true false"),
  int_or_nil = words("nil nil 4"),
  int_or_false = words("false false 0"),
  float_or_nil = words("nil nil 1.5"),
}

-- Choices of text. `<type>` stands for an expression and `<#type>` for a constant.
local TOKENS = {
  arithmetic = words("+ + - - *"),
  comparison = words("< <= > >= == ~="),
  equality = words("== ~="),
  logic = words("and or"),
  extreme = words("min max"),
  rounding = words("floor ceil"),
  inexact = words("exp log sin cos tan asin acos atan"),
  divisor = words("2 3 7 -1 -5 16 1000"),
  count = words("0 1 3 -2 31 63 64 -64 200"),
  optional = words("<int_or_nil> <int_or_false> <float_or_nil> <float_or_any>"),
}

-- `tame` gives a float that is neither huge, NaN nor -0, where Lua and gpuprim are known to differ. An integer
-- that meets a float in a comparison is kept small for the same reason.
local FORMS = {
  int = {
    "<int> <int_operator> <int>",
    "<int> <int_operator> <int>",
    "<int> <int_operator> <#int>",
    "<#int> <int_operator> <int>",
    "<int> <division> <divisor>",
    "<condition> and <int> or <int>",
    "<condition> and <#int> or <#int>",
    "<int_or_nil> or <int>",
    "<int_or_false> or <int>",
    "math.abs(<int>)",
    "math.<extreme>(<int>, <int>)",
    "math.<extreme>(<int>, <#int>, <int>)",
    "math.<rounding>(<int>)",
    "ints[<int> % #ints + 1]",
    "settings:shifted(<int>)",
    "<guarded>",
    "<call int>",
    "<call int>",
    "<call int>",
  },
  float = {
    "<float> <float_operator> <float>",
    "<float> <arithmetic> <float>",
    "<float> <float_operator> <#float>",
    "<#float> <float_operator> <float>",
    "<float> <float_operator> <#int>",
    "<#int> <float_operator> <float>",
    "<int> <float_operator> <#float>",
    "<float> <arithmetic> <int>",
    "<int> / <int>",
    "<int> / <#int>",
    "- <float>",
    "<condition> and <float> or <float>",
    "<float_or_nil> or <float>",
    "<float_or_any> or <float>",
    "math.abs(<float>)",
    "math.sqrt(math.abs(<float>))",
    "math.<extreme>(tame(<float>), tame(<float>))",
    "math.fmod(<float>, <float>)",
    "math.deg(<float>) + math.rad(<int>)",
    "floats[<int> % #floats + 1]",
    "<call float>",
    "<call float>",
  },
  bool = {
    "<int> <comparison> <int>",
    "<int> <comparison> <#int>",
    "<#int> <comparison> <int>",
    "<int> % 3 <equality> 0",
    "<float> <comparison> <float>",
    "<float> <comparison> <#float>",
    "<#float> <comparison> <float>",
    "<float> <comparison> <divisor>",
    "<int> <comparison> <#float>",
    "<int> % 5 <comparison> <float>",
    "<bool> <equality> <bool>",
    "<bool> <logic> <bool>",
    "<bool> <logic> <bool>",
    "not <condition>",
    "<optional> <equality> nil",
    "<optional> <equality> false",
    "<int_or_nil> <equality> <int_or_false>",
    "<int_or_false> <equality> <int>",
    "<float_or_any> <equality> <float_or_nil>",
    "<int> <equality> <bool>",
    "<call bool>",
  },
  condition = {
    "<bool>",
    "<bool>",
    "<bool>",
    "<optional>",
    "<condition> <logic> <condition>",
    "<condition> <logic> <condition>",
    "not <condition>",
    "<int> and <condition>",
  },
  rough = {
    "math.<inexact>(<float>)",
    "math.<inexact>(<int>)",
    "math.log(<float>, <divisor>)",
    "<float> ^ <divisor>",
    "2 ^ <float>",
    "<int> ^ <float>",
    "<condition> and <rough> or <rough>",
  },
  int_or_nil = {
    "<condition> and <int> or nil",
    "<int_or_nil> <logic> <int_or_nil>",
    "<float_or_nil> and <int>",
    "<int>",
    "<call int_or_nil>",
  },
  int_or_false = {
    "<bool> and <int>",
    "<bool> and <int>",
    "<int_or_nil> or false",
    "<int_or_false> <logic> <int_or_false>",
    "<int>",
    "<call int_or_false>",
  },
  float_or_nil = {
    "<condition> and <float> or nil",
    "<int_or_nil> and <float>",
    "<float>",
    "<call float_or_nil>",
  },
  float_or_any = {
    "<condition> and <float>",
    "<float_or_any> <logic> <float_or_any>",
    "<float_or_nil>",
    "<call float_or_any>",
  },
}

-- Each raises for some values. Lua reads nil outside a vector, and raises only on computing with it.
local FAULTS = { "ints[<int> % 12] + 0", lua_version.unpack(dialect.faults) }

-- For a function with tables. A `record` has the class of the prelude, a `list` has at least three integers, and
-- `cells` is such a list that may also be a row of a vector.
local TABLE_FORMS = {
  int = {
    "<record>.n",
    "<record>:twice()",
    "<record>(<int>)",
    "<record>.extra or <int>",
    "records[<int> % #records + 1].n",
    "records[<int> % 3 + 1].parts[<int> % 2]",
    "<cells>[<int> % 3 + 1]",
    "<list>[<int> % 7] or <int>",
    "#<list>",
    "({ <int>, <int>, n = <int> })[<int> % 2 + 1]",
  },
  float = { "<record>.w", "records[<int> % 3 + 1].w" },
  bool = { "<record> <comparison> <record>", "rawequal(<record>, <record>)", "type(<optional>) == 'number'" },
  record = {
    "record(<int>, <float>)",
    "<record> + <record>",
    "records[<int> % 3 + 1] + <record>",
    "<int> * <record>",
    "- <record>",
    "<condition> and <record> or <record>",
    "<record>:bump(<int>)",
    "<call record>",
  },
}

for type, text in pairs(dialect.constants) do
  CONSTANTS[type] = words(text)
end
for token, text in pairs(dialect.tokens) do
  TOKENS[token] = words(text)
end
for type, forms in pairs(dialect.forms) do
  table.move(forms, 1, #forms, #FORMS[type] + 1, FORMS[type])
end

local GUARDS = {
  "@ ~= 0 and <int> <division> @ or <int>",
  "@ == 0 and <int> or <int> <division> @",
  "@ >= 1 and @ <= #ints and ints[@] or <int>",
}

-- These stand in where a type has no variable, since Lua itself folds constants.
local FROM_INT = {
  float = "(@ / 4)",
  bool = "(@ % 4 < 2)",
  int_or_nil = "(@ > 1 and @ or nil)",
  int_or_false = "(@ < 4 and @)",
  float_or_nil = "(@ % 3 > 0 and @ / 2 or nil)",
  float_or_any = "(@ ~= 1 and @ * 0.5)",
}

local function constant(type)
  return "(" .. pick(CONSTANTS[type]) .. ")"
end

local function leaf(scope, type)
  local variable = chance(0.93) and scope:find_typed(type)
  local int = not variable and FROM_INT[type] and chance(0.7) and scope:find_typed("int")
  if variable or int then
    return variable and variable.name or (FROM_INT[type]:gsub("@", int.name))
  end
  return (type == "int" or type == "float") and (dialect.constant_operand:gsub("@", constant(type)))
    or constant(type)
end

--- A list's variable is never assigned to, so other names for it come only from choices.
local function some_list(scope, type)
  local function named()
    local variable = type == "cells" and chance(0.7) and scope:find_typed("cells") or scope:find_typed("list")
    return variable and variable.name or "{ 4, 5, 6 }"
  end
  return chance(0.25) and expressions.fill(scope, ("(<condition> and %s or %s)"):format(named(), named()), 0)
    or "(" .. named() .. ")"
end

local function some_record(scope, depth)
  local variable = (depth <= 0 or chance(0.6)) and scope:find_typed("record")
  return variable and variable.name
    or "("
      .. expressions.fill(scope, depth > 0 and pick(TABLE_FORMS.record) or TABLE_FORMS.record[1], depth - 1)
      .. ")"
end

function expressions.list(scope, types, depth)
  local texts = {}
  for k, type in ipairs(types) do
    texts[k] = expressions.of(scope, type, depth)
  end
  return table.concat(texts, ", ")
end

function expressions.call(scope, callee, depth)
  local arguments = expressions.list(scope, callee.parameters, depth)
  if chance(0.15) then
    return ("apply(%s, %s)"):format(callee.name, arguments)
  end
  return ("%s(%s)"):format(callee.name, arguments)
end

local function call_for(scope, type, depth)
  local callee = scope:find(function(variable)
    return variable.results and variable.results[1] == type
  end)
  return callee and expressions.call(scope, callee, depth) or expressions.of(scope, type, depth + 1)
end

--- Uses a variable only where a test has shown that to be safe.
local function guarded(scope, depth)
  local optional = scope:find_typed(pick({ "int_or_nil", "int_or_false" }))
  local form = optional and "@ and @ <int_operator> <int> or <int>" or pick(GUARDS)
  return expressions.fill(scope, form:gsub("@", optional and optional.name or leaf(scope, "int")), depth)
end

function expressions.fill(scope, form, depth)
  return (
    form:gsub("<([#%a][%a_ ]*)>", function(token)
      if TOKENS[token] then
        return expressions.fill(scope, pick(TOKENS[token]), depth)
      elseif token:find("^#") then
        return constant(token:sub(2))
      elseif token:find("^call ") then
        return call_for(scope, token:sub(6), depth)
      end
      return token == "guarded" and guarded(scope, depth) or expressions.of(scope, token, depth)
    end)
  )
end

function expressions.fault(scope)
  return "(" .. expressions.fill(scope, pick(FAULTS), 0) .. ")"
end

function expressions.of(scope, type, depth)
  if type == "condition" then
    return "(" .. expressions.fill(scope, depth > 0 and pick(FORMS.condition) or "<bool>", depth - 1) .. ")"
  elseif type == "record" then
    return some_record(scope, depth)
  elseif type == "list" or type == "cells" then
    return some_list(scope, type)
  elseif scope.has_tables and TABLE_FORMS[type] and depth >= 0 and chance(0.15) then
    return "(" .. expressions.fill(scope, pick(TABLE_FORMS[type]), depth - 1) .. ")"
  elseif type == "int" and scope.may_fault and chance(0.02) then
    return expressions.fault(scope)
  end
  -- There are few variables of the other types, so those are computed one level further down.
  local is_common = type == "int" or type == "float"
  if depth <= (is_common and 0 or -2) or chance(is_common and 0.2 or 0.3) and scope:find_typed(type) then
    return leaf(scope, type)
  end
  return "(" .. expressions.fill(scope, pick(FORMS[type]), depth - 1) .. ")"
end

return expressions
