-- Runs both sides of each row in the tables of docs/numpy.md, and compares their results.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local numpy = require("spec.support.numpy")

local function code_in(cell)
  local pieces = {}
  for code in cell:gmatch("`([^`]+)`") do
    pieces[#pieces + 1] = code
  end
  return pieces
end

--- A row pairs the first piece of Python with the first piece of Lua, and so on.
local function read_recipes()
  local recipes, tables = {}, helpers.read_file("docs/numpy.md"):match("(.*)## Where we differ")
  for left, right in tables:gmatch("\n| ([^|\n]*) | ([^\n]*)") do
    local pythons, luas = code_in(left), code_in(right)
    assert.equal(#pythons, #luas, left)
    for k, python in ipairs(pythons) do
      recipes[#recipes + 1] = { python = python, lua = luas[k] }
    end
  end
  return recipes
end

local NUMBERS = { n = 12, k = 3, x = 0.5 }

--- The page's variables. The floats are multiples of a half, so that there are ties.
local function new_sequences(seed)
  local function integers(length, stream, lo, hi)
    return gp.range(length):transform(gp.random.integer(gp.random.split(seed, stream), lo, hi))
  end
  local function floats(length, stream)
    return integers(length, stream, -9, 9) / 2
  end
  local n = NUMBERS.n
  return {
    v = floats(n, 1),
    w = floats(n, 2),
    m = floats(4 * 5, 3):reshape(4, 5),
    a = floats(n, 4):sorted():unique(),
    b = floats(n, 5):sorted():unique(),
    i = integers(n, 6, 1, n),
    mask = floats(n, 7):gt(0),
  }
end

--- Python that changes `v` in place gives no value, so both sides are judged by what `v` then holds.
local function changes_v(recipe)
  return recipe.python:find(" %+?= ") or recipe.python:find("^np%.add%.at") or recipe.python == "v.sort()"
end

local function case_for_numpy(recipe, seed)
  local case = new_sequences(seed)
  local definitions = ("n, k, x = %d, %d, %g"):format(NUMBERS.n, NUMBERS.k, NUMBERS.x)
  local code = changes_v(recipe) and ("(exec(%q), v)[1]"):format(recipe.python) or recipe.python
  case[1] = ("(exec(%q), %s)[1]"):format(definitions, code)
  return case
end

local function run_lua(recipe, seed)
  local scope = setmetatable(new_sequences(seed), { __index = NUMBERS })
  scope.gp = gp
  local code = changes_v(recipe) and recipe.lua .. " return v" or "return " .. recipe.lua
  return { assert(load(code, recipe.lua, "t", scope))() }
end

local function assert_agrees(expected, found, label)
  if type(found) == "userdata" then
    assert.same({ expected:type(), expected:shape() }, { found:type(), found:shape() }, label)
    found = found:totable()
  else
    assert.equal(1, #expected, label)
    found = { found }
  end
  for k, value in ipairs(expected:totable()) do
    if type(value) == "number" then
      assert.near(value, found[k], 1e-14 * math.abs(value), label)
    else
      assert.equal(value, found[k], label)
    end
  end
end

helpers.on_each_device("a recipe for NumPy's users", function(it)
  it("gives what NumPy gives", function()
    local recipes, trials, cases = read_recipes(), {}, {}
    assert.is_true(#recipes > 100)
    for _, recipe in ipairs(recipes) do
      for seed = 1, 3 do
        trials[#trials + 1] = { recipe = recipe, seed = seed }
        cases[#cases + 1] = case_for_numpy(recipe, seed)
      end
    end
    local answers = numpy.evaluate(cases)
    for k, trial in ipairs(trials) do
      local results = run_lua(trial.recipe, trial.seed)
      -- gpuprim may return more than NumPy, such as a value after its index.
      for j, expected in ipairs(answers[k]) do
        assert_agrees(expected, results[j], ("%s, seed %d"):format(trial.recipe.lua, trial.seed))
      end
    end
  end)
end)
