-- Sorts of rows, columns and segments beside CUB's, and the CPU's sorts beside NumPy's.
local gp = require("gpuprim")
local harness = require("bench.harness")
local numpy = require("bench.numpy")

local GPU_LENGTH, ROUNDS = 1 << 26, 5

-- The length of each line, and for rows the target.
local ROWS = { { 16, 1.2 }, { 8192, 1 }, { 2 }, { 17 }, { 100 }, { 1000 }, { 10000 }, { 1 << 18 } }
local COLUMNS = { 16, 8192 }
local MEAN_SEGMENT_LENGTHS = { 16, 1000, 100000 }

---@param element_type string
---@param length integer
---@param device string
---@return any
local function random(element_type, length, device)
  return gp.vector(element_type, length, { device = device }):generate(gp.random.uniform(1, 0, 2 ^ 31))
end

--- Times our sort of `seq` beside CUB's of `rows`, which has the same lines one after another.
---@param label string
---@param seq any
---@param options table
---@param rows any
---@param starts any of the lines in `rows`
---@param limit number?
local function report(label, seq, options, rows, starts, limit)
  local offsets <close> = gp.vector("i32", #starts + 1):fill(#rows)
  gp.copy(starts - 1, offsets:slice(1, #starts))
  local expected <close> = gp.vector("f32", #rows)
  options.out = seq:clone()
  local ours, theirs = table.unpack(harness.time({
    function()
      seq:sorted(options)
    end,
    require("peers.sorts").segmented_sort(rows, offsets, expected),
  }, 3, ROUNDS))
  local sorted = options.axis == 1 and options.out:transposed() or options.out
  assert(sorted:flat():equal(expected), label .. " differs from CUB's")
  print(
    ("| %s | %.3f | %.3f | %s |"):format(label, ours * 1e3, theirs * 1e3, harness.cell(ours / theirs, limit))
  )
end

local function report_gpu()
  local x <close> = random("f32", GPU_LENGTH, "cuda")
  print("\n| Sorts of 2^26 `f32` | gpuprim, ms | CUB, ms | gpuprim / CUB |\n|---|--:|--:|--:|")
  for _, row in ipairs(ROWS) do
    local length, label = row[1], ("sort of rows %d long"):format(row[1])
    if harness.is_chosen(label) then
      local rows = x:slice(1, #x // length * length)
      report(label, rows:reshape(#x // length, length), { axis = 2 }, rows, gp.range(1, #rows, length), row[2])
    end
  end
  for _, length in ipairs(COLUMNS) do
    local label = ("sort of columns %d long (CUB's are rows)"):format(length)
    if harness.is_chosen(label) then
      local m = x:reshape(length, #x // length)
      local rows <close> = m:transposed():flat():clone()
      report(label, m, { axis = 1 }, rows, gp.range(1, #x, length))
    end
  end
  for _, mean in ipairs(MEAN_SEGMENT_LENGTHS) do
    local label = ("sort of segments about %d long"):format(mean)
    if harness.is_chosen(label) then
      local starts <close> = gp.vector("i32", #x // mean):generate(gp.random.uniform(2, 1, #x)):sort()
      starts[1] = 1
      report(label, x, { starts = starts }, x, starts)
    end
  end
end

---@param label string
---@param sort function
---@param seq any
---@param options table
---@param expression string
---@param limit number?
local function report_beside_numpy(label, sort, seq, options, expression, limit)
  if harness.is_chosen("cpu " .. label) then
    local last
    numpy.row(label, function()
      if last then
        last:flat():free() -- as Python does at once
      end
      last = sort(seq, options)
      return last:flat():strided(3)
    end, expression .. ".ravel()[::3]" .. (sort == gp.argsort and " + 1" or ""), { a = seq }, limit)
  end
end

local function report_cpu()
  for _, element_type in ipairs({ "f32", "f64", "i32", "i64" }) do
    for exponent = 6, 7 do
      local x <close> = random(element_type, math.tointeger(10 ^ exponent), "cpu")
      report_beside_numpy(
        ("sort of 10^%d %s"):format(exponent, element_type),
        gp.sorted,
        x,
        {},
        "np.sort(a)",
        1.5
      )
    end
    -- Without ties, since NumPy's fastest argsort is not stable.
    local x <close> = gp.range(1000000, { device = "cpu" }):map(gp._1 * 1999.7):cast(element_type):shuffle(1)
    report_beside_numpy("argsort of 10^6 " .. element_type, gp.argsort, x, {}, "np.argsort(a)")
  end
  local x <close> = random("f32", 1 << 20, "cpu")
  for _, length in ipairs({ 4, 16, 1024 }) do
    local m = x:reshape(#x // length, length)
    report_beside_numpy(("sort of rows %d long"):format(length), gp.sorted, m, { axis = 2 }, "np.sort(a)")
  end
  report_beside_numpy(
    "sort of columns 1024 long",
    gp.sorted,
    x:reshape(1024, 1024),
    { axis = 1 },
    "np.sort(a, 0)"
  )
end

return function()
  if harness.has_gpu then
    report_gpu()
  end
  if numpy.begin_table() then
    report_cpu()
  end
end
