-- The core algorithms on a GPU, beside a device copy, CUB and Thrust, on the same vectors.
local gp = require("gpuprim")
local peers = require("peers")
local chart = require("bench.chart")
local harness = require("bench.harness")
local works = require("bench.works")

local is_chosen, time, cell = harness.is_chosen, harness.time, harness.cell

local LARGE_BYTES = 1 << 30
local TYPES = { { "f32", 4 }, { "i32", 4 }, { "f64", 8 }, { "i64", 8 } }
-- CUB and Thrust add floats in other orders, and less accurately.
local SUM_TOLERANCE = { f32 = 1e-3, f64 = 1e-11 }

--- Runs a contender on fresh random input and a poisoned output.
---@param work bench.Work
---@param run function
---@param x any
---@param y any
local function run_afresh(work, run, x, y)
  local type = x:type()
  x:generate(SUM_TOLERANCE[type] and gp.random.uniform(1, { type = type }) or gp.random.integer(1, -1e6, 1e6))
  if work.adjust_input then
    work.adjust_input(x)
  end
  y:fill(-123456789)
  peers.finish()
  run()
  peers.finish()
end

---@param work bench.Work
---@param label string
---@param contenders table<string, function>
---@param x any
---@param y any
---@param tolerance number
local function check(work, label, contenders, x, y, tolerance)
  run_afresh(work, contenders.gpuprim, x, y)
  local our_x <close>, our_y = x:clone(), y:clone()
  local baseline_agrees = work.baseline == "composition" or work.baseline == "CUDA C"
  for _, peer in ipairs({ "cub", "thrust", baseline_agrees and "baseline" or nil }) do
    if contenders[peer] then
      run_afresh(work, contenders[peer], x, y)
      local wrong = peers.differences(our_x, x, 0) + peers.differences(our_y, y, tolerance)
      assert(wrong == 0, ("%s: %d elements differ from %s's"):format(label, wrong, peer))
    end
  end
  our_y:free()
end

---@param work bench.Work
---@param type string
---@param element_size integer
---@param length integer
---@return table<string, number>? seconds
local function measure(work, type, element_size, length)
  local is_large = length * element_size >= LARGE_BYTES
  local label = ("%s | %s | 2^%.0f"):format(work.name, type, math.log(length, 2))
  if not is_chosen(label) or work.only_floats and not SUM_TOLERANCE[type] then
    return nil
  end
  local x <close> = gp.vector(type, length, gp.uninitialized)
  local spare <close> = gp.vector(type, length, gp.uninitialized)
  local y = work.reduces and spare:slice(1, 1) or spare
  local contenders = {
    gpuprim = work.prepare(x, y),
    baseline = work.composition and work.composition(x, y)
      or peers.prepare(work.baseline, x:slice(1, length * (work.share or 1)), spare),
    cub = peers.prepare("cub " .. work.name, x, y),
    thrust = peers.prepare("thrust " .. work.name, x, y),
  }
  check(work, label, contenders, x, y, work.sums and SUM_TOLERANCE[type] or 0)

  local seconds = time(contenders, is_large and math.max(2, 8 * LARGE_BYTES // (length * element_size)) or 50)
  ---@param name string
  ---@param other string
  ---@return number?
  local function ratio(name, other)
    return seconds[name] and seconds[other] and seconds[name] / seconds[other]
  end
  print(
    ("| %s | %.1f | %s | %s | %s | %s | %s |"):format(
      label,
      seconds.gpuprim * 1e6,
      work.baseline,
      cell(ratio("gpuprim", "baseline"), is_large and work.limit or nil),
      cell(ratio("cub", "baseline")),
      cell(ratio("thrust", "baseline")),
      cell(ratio("gpuprim", "cub"), work.cub_limit)
    )
  )
  return seconds
end

--- Measures at every power of 4. Draws the chart of the sums of f32, if all their rows were chosen.
---@param work bench.Work
---@param type string
---@param element_size integer
local function sweep(work, type, element_size)
  local points, is_drawn = {}, work.name == "inclusive add" and type == "f32"
  for power = 10, 30, 2 do
    local seconds = measure(work, type, element_size, 1 << power)
    points[#points + 1], is_drawn = { power = power, seconds = seconds }, is_drawn and seconds
  end
  if is_drawn then
    chart(os.getenv("BENCH_CHART") or "build/scan-times.svg", points)
  end
end

--- Measures a scan's scratch memory on a new stream, which has none yet.
---@param type string
---@param element_size integer
local function report_scratch(type, element_size)
  local x <close> = gp.vector(type, LARGE_BYTES // element_size)
  collectgarbage()
  local before = gp.stats().bytes_scratch
  x:inclusive_scan({ out = x, stream = gp.stream() })
  local scratch = gp.stats().bytes_scratch - before
  print(
    ("Scratch of a scan of %s: %d bytes, %s%% of its input"):format(
      type,
      scratch,
      cell(100 * scratch / LARGE_BYTES, 0.1)
    )
  )
end

--- The cost of passing a Lua function as an operator. The vector is empty, since a launch would hide that cost.
local function report_passing()
  local empty = gp.vector("f32", 0)
  local options, scale = { out = empty }, 0
  local seconds = time({
    name = function()
      empty:transform("sqrt", options)
    end,
    closure = function()
      empty:transform(function(x)
        return math.sqrt(x)
      end, options)
    end,
    capturing = function()
      scale = scale + 1
      empty:transform(function(x)
        return math.sqrt(x) * scale
      end, options)
    end,
  }, 20000)
  print(
    ("A fresh closure takes %s µs more than the name, and %s if it also multiplies by a new upvalue"):format(
      cell((seconds.closure - seconds.name) * 1e6, 2),
      cell((seconds.capturing - seconds.name) * 1e6, 2)
    )
  )
end

return function()
  print("CUB and Thrust " .. peers.version .. "\n")
  print(
    "| Work | Type | Elements | gpuprim, µs | Baseline "
      .. "| gpuprim / baseline | CUB / baseline | Thrust / baseline | gpuprim / CUB |"
  )
  print("|---|---|---|--:|---|--:|--:|--:|--:|")
  for _, work in ipairs(works) do
    for _, type in ipairs(TYPES) do
      (work.all_sizes and sweep or measure)(work, type[1], type[2], LARGE_BYTES // type[2])
    end
  end
  print()
  for _, type in ipairs(TYPES) do
    if is_chosen("scratch") then
      report_scratch(type[1], type[2])
    end
  end
  if is_chosen("passing") then
    report_passing()
  end
end
