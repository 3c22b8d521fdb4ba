-- Runs each recipe in the tables of docs/thrust.md, and compares it with what Thrust's algorithm gives.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local model = require("spec.support.model")
local primitives = require("spec.support.primitives")
local thrust = require("spec.support.thrust")

local PAGE = helpers.read_file("docs/thrust.md")
local RECIPES = {}
for cell in PAGE:match("(.*)## What has no equivalent"):gmatch("\n| [^|\n]* | ([^\n]*)") do
  for code in cell:gmatch("`([^`]*[(#][^`]*)`") do
    RECIPES[#RECIPES + 1] = code
  end
end

-- Pairs of inputs: empty, single, with repeats, falling, and in no order.
local INPUTS = {
  { {}, {} },
  { {}, { 2 } },
  { { 2 }, {} },
  { { 2, 2, 2 }, { 2, 2 } },
  { { 3, 3 }, { 1 } },
  { { 4, 2, 0 }, { 4, 3, 3, 0 } },
  { { 1, 5, 5, -3, 2, 2, 7, 2, -3, 0, 5 }, { 2, 5, -3, 2, 2, 2, 9, -4, 5 } },
}

--- The values of a recipe's variables, with lists for sequences. The recipes of order get sorted a and b.
local function variables_for(code, v, other, descending)
  local function numbered(list, base)
    return model.tabulate(#list, function(i)
      return base + i
    end)
  end
  local given = { v = v, x = 2, y = 50, n = math.floor(#v / 2), step = 3, seed = 7, dst = numbered(v, 100) }
  given.precedes = primitives.precedes("i64", descending)
  given.m = model.map(v, function(x)
    return x % 2 == 0
  end)
  given.keys = model.map(v, function(x)
    return math.floor(x / 3)
  end)
  given.indices = model.map(v, function(_, i)
    -- A recipe with a mask must not use the indices that it leaves out.
    return code:find("%f[%w]m%f[%W]") and not given.m[i] and -1 or #v + 1 - i
  end)
  given.a, given.b = v, model.map(v, math.abs)
  if thrust.ordered[code] then
    given.a, given.b = primitives.sorted("i64", v, descending), primitives.sorted("i64", other, descending)
  end
  given.a_values, given.b_values = numbered(given.a, 10), numbered(given.b, 30)
  return given
end

local function plain(value)
  return getmetatable(value) == "gpuprim.vector" and value:totable() or value
end

local function run(code, given)
  local _1, _2 = gp._1, gp._2
  local scope = { gp = gp, op = gp.op, _1 = _1, _2 = _2, _3 = gp._3, comp = _1:lt(_2) }
  scope.f, scope.gen, scope.pred = _1 * _1, _1 * _1, _1:gt(1)
  scope.g, scope.h, scope.same = gp.op.max(_1, _2), _1 - _2, _1:eq(_2)
  for name, value in pairs(given) do
    scope[name] = type(value) == "table" and gp.vector(name == "m" and "bool" or "i64", value) or value
  end
  return { assert(load("return " .. code, code, "t", scope))() }, scope
end

--- What the page says to write for `greater`.
local function in_descending_order(code)
  code = code:gsub('"lt"', '"gt"'):gsub("(%f[%w]a:%w+_bound%(x)%)", "%1, { descending = true })")
  return code:find("^a:[%w_]+%([%w_, ]*%)$") and code:sub(1, -2) .. ", { descending = true })" or code
end

local function check(code, input, descending)
  local given = variables_for(code, input[1], input[2], descending)
  local results, scope = run(descending and in_descending_order(code) or code, given)
  local label = ("%s of {%s}, descending: %s"):format(code, table.concat(input[1], ", "), descending)
  local expected = assert(thrust.ordered[code] or thrust.others[code], "no model of " .. code)(given)
  local found = {}
  for key in pairs(expected) do
    found[key] = plain(scope[key] or results[key])
  end
  if code:find("shuffle") then
    table.sort(found[1])
  end
  assert.same(expected, found, label)
  assert.equal(next(expected) == nil, next(found) == nil and results[1] == nil, label)
end

helpers.on_each_device("a recipe for Thrust's users", function(it)
  it("gives what Thrust's algorithm gives", function()
    assert.is_true(#RECIPES > 100)
    for _, code in ipairs(RECIPES) do
      for _, input in ipairs(INPUTS) do
        check(code, input, false)
        if thrust.ordered[code] then
          check(code, input, true)
        end
      end
    end
  end)

  it("counts from a float without losing an element", function()
    local counting = PAGE:match("`(gp%.range%(x,[^`]*)`")
    for hundredths = 1, 99 do
      for _, n in ipairs({ 0, 1, 2, 4, 8 }) do
        assert.equal(n, #run(counting, { x = hundredths / 100, n = n })[1])
      end
    end
  end)
end)
