-- Makes, from a seed, the source of a random function that gpuprim should compile, and arguments for it.
local Scope = require("spec.support.random_scope")
local lua_version = require("spec.support.lua_version")
local statements = require("spec.support.random_statement")
local dialect = lua_version.require_own("random_dialect")
local chance, pick = Scope.chance, Scope.pick

local ROWS = 40

local PRELUDE = [[
local ints, floats = ...
local count, scale, flag = 3, 0.75, true
local settings = { step = 2, is_on = false, inner = { weight = -1.5 }, 11, 12 }
offset, gain = -4, 2.5
local function change()
  count, scale, flag, offset, gain = 5, -1.25, false, 9, 0.125
  settings.step, settings.is_on, settings.inner, settings[2] = 7, true, { weight = 6.5 }, -8
end
function settings:shifted(n) return n + self.step end
local function tame(x) if x > -1e9 and x < 1e9 then return x + 0.0 end return 0.5 end
local function second(_, value) return value end
local function apply(f, ...) return f(...) end
]]

local TABLES = [[
local Record = {}
Record.__index = Record
local function record(n, w) return setmetatable({ n = n % 1000, w = w }, Record) end
function Record.__add(a, b) return record(a.n + b.n, a.w - b.w) end
function Record.__unm(a) return record(1000 - a.n, -a.w) end
function Record.__mul(a, b)
  if type(a) == "number" then a, b = b, a end
  return record(a.n * (b % 7), a.w)
end
function Record.__eq(a, b) return a.n % 2 == b.n % 2 end
function Record.__lt(a, b) return a.n < b.n end
function Record.__le(a, b) return a.n <= b.n end
function Record:__call(k) return self.n + k end
function Record:twice() return 2 * self.n end
function Record:bump(k) self.n = (self.n + k) % 1000 return self end
local records = { record(5, 0.5), record(-8, 1.25), record(13, -2.5) }
for k, each in ipairs(records) do each.parts = { [0] = 10 * k, -k } end
local function push(list, n) if #list < 6 then list[#list + 1] = n end end
local function pop(list) if #list > 3 then table.remove(list) end end
local change_numbers = change
local function change()
  change_numbers()
  records[2], records[1].n, records[3].parts[0] = records[3], 77, 4
end
]]

local CAPTURED = {
  { "count", "int" },
  { "offset", "int" },
  { "settings.step", "int" },
  { "settings[2]", "int" },
  { "(#ints)", "int" },
  { "scale", "float" },
  { "gain", "float" },
  { "settings.inner.weight", "float" },
  { "flag", "bool" },
  { "settings.is_on", "bool" },
}

local EXTREMES = {
  int = dialect.extreme_ints,
  float = { 0.0, -0.0, 1e300, -1e-300, math.huge, -math.huge, 0 / 0 },
}

local function random_value(type)
  if type == "bool" then
    return chance(0.5)
  elseif chance(0.1) then
    return pick(EXTREMES[type])
  elseif type == "int" then
    return chance(0.7) and math.random(-4, 9) or math.random(-1000, 1000)
  end
  return chance(0.5) and math.random(-12, 12) / 4 or math.random() * 20 - 10
end

local function random_signature(scope)
  local parameters = statements.types(scope, 3, function()
    return pick({ "int", "float", "bool", "bool" })
  end)
  table.insert(parameters, math.random(#parameters + 1), "int")
  table.insert(parameters, math.random(#parameters + 1), "float")
  local results = statements.types(scope, 3, function()
    return pick({ "int", "float", "float", "bool", "rough" })
  end)
  results[math.random(#results)] = "int"
  return { parameters = parameters, results = results }
end

--- The source is a chunk. Given two vectors, it returns an action that changes what the function refers to,
--- and the function. `columns` holds a list of values for each parameter. If the case `has_stores`, the function has
--- one more parameter, a list of three integers that it reads and writes.
return function(seed)
  math.randomseed(seed)
  local scope = Scope.new(nil, { depth = 0, may_fault = chance(0.3), has_tables = chance(0.5) })
  for _, captured in ipairs(CAPTURED) do
    if chance(0.3) then
      scope:declare({ name = captured[1], type = captured[2] })
    end
  end
  local case, parts = random_signature(scope), {}
  scope.depth = 1
  for k = 1, math.random(0, 2) do
    parts[k] = statements.local_function(scope)
  end
  scope.depth = 0
  case.has_tables, case.has_stores = scope.has_tables, scope.has_tables and chance(0.5)
  local signature = { parameters = { lua_version.unpack(case.parameters) }, results = case.results }
  signature.parameters[#case.parameters + 1] = case.has_stores and "cells" or nil
  parts[#parts + 1] = "return change, function"
    .. statements.function_body(scope, signature, math.random(2, 6))
  case.source, case.columns, case.is_stripped =
    PRELUDE .. (case.has_tables and TABLES or "") .. dialect.prelude .. table.concat(parts, "\n"),
    {},
    chance(0.25)
  for k, type in ipairs(case.parameters) do
    case.columns[k] = {}
    for row = 1, ROWS do
      case.columns[k][row] = random_value(type)
    end
  end
  return case
end
