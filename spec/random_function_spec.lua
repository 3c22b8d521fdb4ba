-- Compares compiled random functions with Lua running the same ones. FUNCTION_COUNT says how many, and
-- FUNCTION_SEED gives the first one's seed. The default ones take one kernel each; a few others take two.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local random_function = require("spec.support.random_function")

local COUNT = math.tointeger(tonumber(os.getenv("FUNCTION_COUNT") or 300))
local FIRST_SEED = math.tointeger(tonumber(os.getenv("FUNCTION_SEED") or 301))

local VECTOR_TYPES = { int = "i64", float = "f64", rough = "f64", bool = "bool" }
local INTS, FLOATS = { 3, -7, 0, 12, 1, 1 << 40, 5, -2, 8, 2 }, { 0.5, -2.25, 1e3, 0.1, 7 }
local LUA_FAULTS =
  { "attempt to perform 'n", "divide by zero", "%(zero%)", "step is zero", "arithmetic on a nil" }
local KERNEL_FAULTS = { "division by zero", "outside", "step" }

local function check(holds, problem, ...)
  if not holds then
    error(problem:format(...), 0)
  end
end

local function mentions(message, patterns)
  for _, pattern in ipairs(patterns) do
    if message:find(pattern) then
      return true
    end
  end
  return false
end

local function stripped(f)
  local copy = load(string.dump(f, true))
  for number = 1, debug.getinfo(f, "u").nups do
    debug.upvaluejoin(copy, number, f, number)
  end
  return copy
end

local function agrees(type, expected, found)
  if expected ~= expected then
    return found ~= found
  elseif type == "rough" then
    return expected == found or math.abs(found / expected - 1) < 1e-13 or math.abs(found - expected) < 1e-300
  end
  return ("%q"):format(expected) == ("%q"):format(found)
end

--- The rows of arguments for which Lua does not raise, each with its `results`, and all rows.
local function run_in_lua(case, f)
  local sound, all = {}, {}
  for position = 1, #case.columns[1] do
    local row = {}
    for k, column in ipairs(case.columns) do
      row[k] = column[position]
    end
    row.results, all[position] = { pcall(f, table.unpack(row)) }, row
    if table.remove(row.results, 1) then
      sound[#sound + 1] = row
    else
      check(mentions(row.results[1], LUA_FAULTS), "the function is not valid: %s", row.results[1])
    end
  end
  return sound, all
end

local function run_compiled(case, f, rows)
  local inputs = {}
  for k, type in ipairs(case.parameters) do
    local column = {}
    for position, row in ipairs(rows) do
      column[position] = row[k]
    end
    inputs[k] = gp.vector(VECTOR_TYPES[type], column)
  end
  local outputs = { gp.zip(table.unpack(inputs)):transform(f) }
  for k, output in ipairs(outputs) do
    outputs[k] = output:totable()
  end
  return outputs
end

local function show(row)
  return (("%q, "):rep(#row):format(table.unpack(row)):sub(1, -3))
end

--- Returns whether the results depend on the arguments, and whether Lua raises for some.
local function compare(case, f)
  local sound, all = run_in_lua(case, f)
  if #sound < #all then
    local succeeded, message = pcall(run_compiled, case, f, all)
    check(not succeeded, "Lua raises for some arguments, but the compiled function does not")
    check(mentions(message, KERNEL_FAULTS), "%s", message)
  end
  local outputs, varies = run_compiled(case, f, sound), false
  check(#outputs == #case.results, "it has %d results, not %d", #outputs, #case.results)
  for position, row in ipairs(sound) do
    for k, type in ipairs(case.results) do
      local expected, found = row.results[k], outputs[k][position]
      if not agrees(type, expected, found) then
        check(false, "result %d of (%s) is %q, not %q", k, show(row), found, expected)
      end
      varies = varies or not agrees(type, expected, outputs[k][1])
    end
  end
  return varies, #sound < #all
end

local function try(case)
  local chunk = assert(load(case.source, "=random", "t", { math = math }))
  local change, f = chunk(gp.vector("i64", INTS), gp.vector("f64", FLOATS))
  f = case.is_stripped and stripped(f) or f
  local varies, raises = compare(case, f)
  change()
  compare(case, f)
  return varies, raises
end

helpers.on_each_device("random Lua functions", function(it)
  it("give what Lua gives, and raise where it does", function()
    local varying, raising, too_large = 0, 0, 0
    for seed = FIRST_SEED, FIRST_SEED + COUNT - 1 do
      local case = random_function(seed)
      local succeeded, outcome, raises = pcall(try, case)
      if succeeded then
        varying, raising = varying + (outcome and 1 or 0), raising + (raises and 1 or 0)
      else
        check(outcome:find("2000 operations"), "seed %d: %s\n%s", seed, outcome, case.source)
        too_large = too_large + 1
      end
    end
    if COUNT >= 300 then -- fewer may miss these shares by chance
      check(varying > 0.85 * COUNT, "only %d functions have results that vary", varying)
      check(raising > 0.03 * COUNT, "only %d functions raise", raising)
      check(too_large < 0.03 * COUNT, "%d functions are too large", too_large)
    end
  end)
end)
