-- The differences between Lua 5.4, Lua 5.5 and LuaJIT, for the rest of the library's Lua. That is written in the syntax
-- that all three accept, so it has no `//`, no bitwise operators and no attributes such as <close>.
--
-- LuaJIT's numbers are all floats. gpuprim takes one as an integer if it is whole, fits an i64 and is not -0. An
-- integer beyond 2^53 can also be an int64_t or uint64_t of LuaJIT's FFI, whose `type` is "cdata". Arithmetic with such
-- a value converts the other operand to an integer, so code that may meet one must use the functions below.
-- luacheck: std max
---@diagnostic disable: deprecated, undefined-field, undefined-global
local compat = {}

--- Only LuaJIT rounds this literal. A test for `jit` or `math.type` would depend on what the host has removed or added.
compat.is_luajit = 9007199254740993 % 2 == 0

compat.unpack = table.unpack or unpack

--- A LuaJIT without rawlen also ignores __len for tables.
---@type fun(list: table): integer
compat.rawlen = rawlen or function(list)
  return #list
end

--- As rawequal, which a host may have left out, for values other than nil and NaN.
---@param a any
---@param b any
---@return boolean
function compat.rawequal(a, b)
  return ({ [a] = true })[b] == true
end

--- As table.pack.
---@return { n: integer, [integer]: any }
function compat.pack(...)
  return { n = select("#", ...), ... }
end

--- As `a // b`, for integers up to 2^53.
---@param a integer
---@param b integer
---@return integer
function compat.idiv(a, b)
  return math.floor((a - a % b) / b)
end

--- As math.type, but it takes any value.
---@param value any
---@return ("integer"|"float")?
function compat.math_type(value)
  if type(value) == "cdata" then
    return tostring(value):find("^%-?%d+U?LL$") and "integer" or nil
  elseif type(value) ~= "number" then
    return nil
  end
  local is_integer = value % 1 == 0 and value >= -2 ^ 63 and value < 2 ^ 63 and 1 / value ~= -math.huge
  return is_integer and "integer" or "float"
end

if not compat.is_luajit then
  compat.math_type = math.type
end

--- The nearest float to a number.
---@param number any
---@return number
function compat.tofloat(number)
  return type(number) == "cdata" and tonumber(number) or number * 1.0
end

--- The integer that a number equals, if any. It is a cdata only from 2^53 on. Strings give nil.
---@param value any
---@return integer?
function compat.tointeger(value)
  if not compat.is_luajit then
    return type(value) == "number" and math.tointeger(value) or nil
  elseif type(value) == "number" then
    return value == 0 and 0 or compat.math_type(value) == "integer" and value or nil
  elseif compat.math_type(value) then
    return math.abs(compat.tofloat(value)) < 2 ^ 53 and tonumber(value) or value
  end
  return nil
end

--- Whether a < b, exactly, for any two numbers.
---@param a any
---@param b any
---@return boolean
function compat.less(a, b)
  if type(a) == "number" and type(b) == "number" then
    return a < b
  end
  local rounded = compat.tofloat(a)
  if rounded ~= compat.tofloat(b) then
    return rounded < compat.tofloat(b)
  end
  -- A float is now converted to the other operand's type. 2^63 and 2^64 would not fit that.
  local shift = rounded >= 2 ^ 63 and 2 ^ 62 or 0
  return a - shift < b - shift
end

--- As tostring, but an integer has all its digits and no suffix.
---@param value any
---@return string
function compat.tostring(value)
  if compat.math_type(value) ~= "integer" then
    return tostring(value)
  end
  return type(value) == "cdata" and tostring(value):match("^%-?%d+") or ("%d"):format(value)
end

--- A format that gives each number a text of its own. LuaJIT's %q would keep only 14 digits.
compat.EXACT_NUMBER = compat.is_luajit and "%a" or "%q"

--- What a function of `math` or `bit` has in common with its other copies. LuaJIT makes new ones whenever a library is
--- opened, but prints each with its number. Its math.deg and math.rad have none, as they are written in Lua.
---@param built_in any
---@return any
function compat.identity_of(built_in)
  return compat.is_luajit and tostring(built_in):match("builtin#%d+") or built_in
end

return compat
