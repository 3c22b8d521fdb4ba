-- Compares compiled random functions with Lua running the same ones, and with their programs when those
-- get none or only some of the optimiser's passes. FUNCTION_COUNT says how many functions, and
-- FUNCTION_SEED gives the first one's seed. On LuaJIT, half of them are made hot first.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local passes = require("spec.support.passes")
local random_function = require("spec.support.random_function")

local COUNT = tonumber(os.getenv("FUNCTION_COUNT") or 300)
local FIRST_SEED = tonumber(os.getenv("FUNCTION_SEED") or 301)

-- luacheck: read globals bit jit debug.upvaluejoin
local VECTOR_TYPES = { int = "i64", float = "f64", rough = "f64", bool = "bool" }
local INTS, FLOATS = { 3, -7, 0, 12, 1, 1099511627776, 5, -2, 8, 2 }, { 0.5, -2.25, 1e3, 0.1, 7 }
local LUA_FAULTS =
  { "attempt to perform 'n", "divi%a+ by zero", "%(zero%)", "step is zero", "arithmetic on .*nil" }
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

local function stripped(f, globals)
  local copy = load(string.dump(f, true), "=random", "b", globals)
  for number = 1, debug.getinfo(f, "u").nups do
    debug.upvaluejoin(copy, number, f, number)
  end
  return copy
end

local function show(value)
  return type(value) == "number" and lua_version.literal(value) or tostring(value)
end

local function agrees(type, expected, found)
  if expected ~= expected then
    return found ~= found
  elseif type == "rough" then
    return expected == found or math.abs(found / expected - 1) < 1e-13 or math.abs(found - expected) < 1e-300
  end
  return expected == found and show(expected) == show(found)
end

--- The rows of arguments for which Lua does not raise, each with its `results`, and all rows.
local function run_in_lua(case, f)
  local sound, all = {}, {}
  for position = 1, #case.columns[1] do
    local row = {}
    for k, column in ipairs(case.columns) do
      row[k] = column[position]
    end
    local arguments, cells = { lua_version.unpack(row) }, { 0, 0, 0 }
    arguments[#arguments + 1] = case.has_stores and cells or nil
    row.results, row.cells, all[position] = { pcall(f, lua_version.unpack(arguments)) }, cells, row
    if table.remove(row.results, 1) then
      sound[#sound + 1] = row
    else
      check(mentions(row.results[1], LUA_FAULTS), "the function is not valid: %s", row.results[1])
    end
  end
  return sound, all
end

--- Each element gets a row of cells. Those are the last output.
local function run_with_stores(case, f, inputs)
  local count, outputs = #inputs[1], {}
  for k, type in ipairs(case.results) do
    outputs[k] = gp.vector(VECTOR_TYPES[type], count)
  end
  local cells = gp.vector("i64", 3 * count):reshape(count, 3)
  gp.zip(gp.range(count), lua_version.unpack(inputs)):for_each(function(row, ...)
    local arguments = { ... }
    arguments[#arguments + 1] = cells[row]
    for k, result in ipairs({ f(lua_version.unpack(arguments, 1, #inputs + 1)) }) do
      outputs[k][row] = result
    end
  end)
  return table.move({ cells }, 1, 1, #outputs + 1, outputs)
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
  local outputs = case.has_stores and run_with_stores(case, f, inputs)
    or { gp.zip(lua_version.unpack(inputs)):transform(f) }
  for k, output in ipairs(outputs) do
    outputs[k] = output:totable()
  end
  return outputs
end

--- All results as one text, or the message of the fault.
local function outcome_of(case, f, rows)
  local succeeded, outputs = pcall(run_compiled, case, f, rows)
  return succeeded
      and table.concat(
        model.map(outputs, function(output)
          return table.concat(model.map(output, show), " ")
        end),
        "\n"
      )
    or outputs
end

--- A GPU may report any element that faults, so each of those runs alone.
local function compare_passes(case, f, chosen)
  local sound, all = run_in_lua(case, f)
  local groups = { sound }
  for _, row in ipairs(#sound < #all and all or {}) do
    groups[#groups + 1] = { row }
  end
  for _, rows in ipairs(groups) do
    local own, other = outcome_of(case, f, rows), passes.with(chosen, outcome_of, case, f, rows)
    check(own == other, "all passes give\n%s\nbut {%s} give\n%s", own, table.concat(chosen, ", "), other)
  end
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
  local cells = case.has_stores and table.remove(outputs)
  check(#outputs == #case.results, "it has %d results, not %d", #outputs, #case.results)
  for position, row in ipairs(sound) do
    for k, expected in ipairs(cells and row.cells or {}) do
      check(cells[3 * position - 3 + k] == expected, "cell %d of row %d is not %s", k, position, expected)
    end
    for k, type in ipairs(case.results) do
      local expected, found = row.results[k], outputs[k][position]
      if not agrees(type, expected, found) then
        local arguments = table.concat(model.map(row, show), ", ")
        check(false, "result %d of (%s) is %s, not %s", k, arguments, show(found), show(expected))
      end
      varies = varies or not agrees(type, expected, outputs[k][1])
    end
  end
  return varies, #sound < #all
end

--- Runs the function until LuaJIT has compiled it, and returns whether that has changed its bytecode.
local function heat(case, f)
  local funcbc, words = require("jit.util").funcbc, {}
  for pc = 0, require("jit.util").funcinfo(f).bytecodes - 1 do
    words[pc] = funcbc(f, pc)
  end
  for _ = 1, 10 do
    run_in_lua(case, f)
  end
  for pc, word in pairs(words) do
    if funcbc(f, pc) ~= word then
      return true
    end
  end
  return false
end

--- Returns a set of what can be said of the function.
local function try(case, is_heated, chosen)
  local globals = { assert = _G.assert, bit = bit, array = gp.op.array }
  for name in ("ipairs math rawequal setmetatable table type"):gmatch("%S+") do
    globals[name] = _G[name]
  end
  local chunk, problem = load(case.source, "=random", "t", globals)
  check(chunk, "the function is not valid: %s", problem)
  local change, f = chunk(gp.vector("i64", INTS), gp.vector("f64", FLOATS))
  f = case.is_stripped and stripped(f, globals) or f
  local found = { hot = is_heated and heat(case, f), tables = case.has_tables }
  found.varying, found.raising = compare(case, f)
  change()
  compare(case, f)
  compare_passes(case, f, chosen)
  return found
end

helpers.on_each_device("random Lua functions", function(it)
  it("give what Lua gives, and raise where it does", function()
    local counts, too_large = { varying = 0, raising = 0, hot = 0, tables = 0 }, 0
    local can_heat = jit and jit.status()
    for seed = FIRST_SEED, FIRST_SEED + COUNT - 1 do
      local case = random_function(seed)
      local chosen = seed % 3 == 0 and passes.subset(seed * 37) or {}
      local succeeded, outcome = pcall(try, case, can_heat and seed % 2 == 0, chosen)
      if succeeded then
        for name, count in pairs(counts) do
          counts[name] = count + (outcome[name] and 1 or 0)
        end
      else
        check(
          mentions(outcome, { "2000 operations", "at most 16 lists" }),
          "seed %d: %s\n%s",
          seed,
          outcome,
          case.source
        )
        too_large = too_large + 1
      end
    end
    if COUNT >= 300 then -- fewer may miss these shares by chance
      check(counts.varying > 0.85 * COUNT, "only %d functions have results that vary", counts.varying)
      check(counts.tables > 0.4 * COUNT, "only %d functions have tables", counts.tables)
      check(counts.raising > 0.03 * COUNT, "only %d functions raise", counts.raising)
      check(not can_heat or counts.hot > 0.25 * COUNT, "only %d functions became hot", counts.hot)
      check(too_large < 0.03 * COUNT, "%d functions are too large", too_large)
    end
  end)
end)
