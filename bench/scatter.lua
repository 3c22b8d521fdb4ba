-- scatter beside plain CUDA C. On the CPU, scatter and expand beside plain Lua, and sums by group beside NumPy.
local gp = require("gpuprim")
local harness = require("bench.harness")
local numpy = require("bench.numpy")

local ON_CPU = { device = "cpu" }

-- The operator, and the logarithms of the numbers of values and of places.
local GPU_ROWS = {}
for _, name in ipairs({ "store", "add" }) do
  for _, bits in ipairs({
    { 24, 20 },
    { 24, 2 },
    { 24, 10 },
    { 24, 15 },
    { 24, 24 },
    { 24, 28 },
    { 20, 20 },
    { 20, 28 },
  }) do
    GPU_ROWS[#GPU_ROWS + 1] = { name, bits[1], bits[2] }
  end
end
for _, name in ipairs({ "min", "max", "band", "bor", "bxor" }) do
  GPU_ROWS[#GPU_ROWS + 1] = { name, 24, 20 }
end

local function integers(type, length, least, most, location)
  return gp.vector(type, length, 0, location):generate(gp.random.integer(most, least, most))
end

local function print_row(label, seconds, limit)
  local cell = harness.cell(seconds[1] / seconds[2], limit)
  print(("| %s | %.3f | %.3f | %s |"):format(label, seconds[1] * 1e3, seconds[2] * 1e3, cell))
end

--- The peer's stores race, so the last values are found by an operator, which sorts.
local function report_on_gpu(label, name, count, places)
  local values <close> = integers("i32", count, -1 << 31, (1 << 31) - 1)
  local indices <close> = integers("i32", count, 1, places)
  local ours <close> = gp.vector("i32", places, 12345)
  local theirs <close> = ours:clone()
  local options = { op = name ~= "store" and name or nil }
  local function run()
    values:scatter(indices, ours, options)
  end
  local peer = require("peers.scatter")(name, values, indices, theirs)
  run()
  harness.finish()
  if options.op then
    peer()
  else
    values:scatter(indices, theirs, { op = gp._2 })
  end
  harness.finish()
  assert(ours:equal(theirs), label .. " differs")
  print_row(label, harness.time({ run, peer }, 3, 5), options.op and 1.2 or 1.3)
end

local function report_gpu_rows()
  local heading = "\n| i32 values into places | gpuprim, ms | CUDA C, ms | Ratio |\n|---|--:|--:|--:|"
  for _, row in ipairs(GPU_ROWS) do
    local label = ("scatter, %s: 2^%d into 2^%d"):format(
      row[1] == "store" and "the last wins" or row[1],
      row[2],
      row[3]
    )
    if harness.is_chosen(label) then
      heading = heading and print(heading)
      report_on_gpu(label, row[1], 1 << row[2], 1 << row[3])
    end
  end
end

local function greater(a, b)
  return a > b and a or b
end

--- Each row gives our call and the plain loop, which both return their result.
local function scatters(type, places, op)
  local values = integers(type, 1 << 20, -1000, 1000, ON_CPU)
  local indices = integers("i64", #values, 1, places, ON_CPU)
  local dst = gp.vector(type, places, 0, ON_CPU)
  local x, at, totals = values:totable(), indices:totable(), dst:totable()
  local function add()
    for i = 1, #x do
      local place = at[i]
      totals[place] = totals[place] + x[i]
    end
    return totals
  end
  local function apply()
    for i = 1, #x do
      local place = at[i]
      totals[place] = op(totals[place], x[i])
    end
    return totals
  end
  return function()
    return values:scatter(indices, dst, { op = op })
  end, op == "add" and add or apply
end

local function expansions(length, most)
  local values, counts = integers("f64", length, 0, 1000, ON_CPU), integers("i64", length, 0, most, ON_CPU)
  local x, times = values:totable(), counts:totable()
  return function()
    return values:expand(counts)
  end, function()
    local result, n = {}, 0
    for i = 1, #x do
      local value = x[i]
      for k = n + 1, n + times[i] do
        result[k] = value
      end
      n = n + times[i]
    end
    return result
  end
end

local LUA_ROWS = {
  { "scatter, add: 2^20 i64 into 1,000", scatters, "i64", 1000, "add" },
  { "scatter, add: 2^20 i64 into 2^20", scatters, "i64", 1 << 20, "add" },
  { "scatter, add: 2^20 f64 into 1,000", scatters, "f64", 1000, "add" },
  { "scatter, add: 2^20 f64 into 2^20", scatters, "f64", 1 << 20, "add" },
  { "scatter by a function: 2^20 f64 into 1,000", scatters, "f64", 1000, greater },
  { "scatter by a function: 2^20 f64 into 2^20", scatters, "f64", 1 << 20, greater },
  { "expand: 2^20 f64, up to 3 times", expansions, 1 << 20, 3 },
  { "expand: 2^12 f64, up to 1,000 times", expansions, 1 << 12, 1000 },
}

local function report_lua_rows()
  local heading = "\n| On the CPU | gpuprim, ms | Plain Lua, ms | Ratio |\n|---|--:|--:|--:|"
  for _, row in ipairs(LUA_ROWS) do
    if harness.is_chosen("beside Lua: " .. row[1]) then
      heading = heading and print(heading)
      local ours, plain = row[2](table.unpack(row, 3))
      local result = ours()
      assert(result:equal(gp.vector(result:type(), plain(), ON_CPU)), row[1] .. " differs")
      print_row(row[1], harness.time({ ours, plain }, 1, 7), 1)
    end
  end
end

--- These have no target, since pairwise order makes a scatter group its floats before it adds them.
local function report_numpy_rows()
  for _, places in ipairs({ 1000, 1 << 20 }) do
    local x = gp.vector("f64", 1 << 22, 0, ON_CPU):generate(gp.random.uniform(1))
    local offsets, dst = integers("i64", #x, 0, places - 1, ON_CPU), gp.vector("f64", places, 0, ON_CPU)
    local indices = offsets + 1
    numpy.row("scatter, add: 2^22 f64 into " .. places, function()
      return x:scatter(indices, dst:fill(0), { op = "add" })
    end, "np.bincount(offsets, x)", { offsets = offsets, x = x })
  end
end

return function()
  if harness.has_gpu then
    report_gpu_rows()
  end
  report_lua_rows()
  if harness.is_chosen("beside NumPy: scatter") and numpy.begin_table() then
    report_numpy_rows()
  end
end
