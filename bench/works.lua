-- What the benchmark times. Each work reads x and writes y; peers.cu has a peer of the same name.
local gp = require("gpuprim")

---@class bench.Work
---@field name string
---@field prepare fun(x: userdata, y: userdata): function
---@field baseline "copy"|"memset"|"CUDA C"|"composition"
---@field composition (fun(x: userdata, y: userdata): function)? the same work, if that is the baseline
---@field share number? the fraction of a copy's bytes that it moves; by default 1
---@field adjust_input (fun(x: userdata))? replaces some of the random input
---@field only_floats boolean?
---@field limit number? the target from 1 GiB on, as a multiple of the baseline
---@field cub_limit number? the target at each size, as a multiple of CUB
---@field all_sizes boolean?
---@field sums boolean? the result depends on the order of additions
---@field reduces boolean?

local SCAN_LIMIT = gp.info():find("H100") and 1.05 or 1.08

local square_plus_one = gp._1 * gp._1 + 1

---@type bench.Work[]
local works = {}

---@param algorithm function
---@param first any
---@return fun(x: userdata, y: userdata): function
local function calling(algorithm, first)
  return function(x, y)
    local options = { out = y }
    return function()
      algorithm(x, first, options)
    end
  end
end

---@param name string
---@param algorithm function
---@param first any
---@return bench.Work
local function add(name, algorithm, first)
  works[#works + 1] = { name = name, prepare = calling(algorithm, first), baseline = "copy" }
  return works[#works]
end

---@param work bench.Work
---@param sums boolean
local function mark_as_scan(work, sums)
  work.limit, work.cub_limit, work.all_sizes, work.sums = SCAN_LIMIT, 1, true, sums
end

for _, op in ipairs({ "add", "max" }) do
  mark_as_scan(add("inclusive " .. op, gp.inclusive_scan, op), op == "add")
  mark_as_scan(add("exclusive " .. op, gp.exclusive_scan, op), op == "add")
end
mark_as_scan(add("transform scan", gp.transform_inclusive_scan, square_plus_one), true)

add("transform", gp.transform, square_plus_one).limit = 1.03

for _, op in ipairs({ "add", "max" }) do
  local work = add("reduce " .. op, gp.reduce, op)
  work.cub_limit, work.sums, work.reduces = 1.05, op == "add", true
end

for _, generator in ipairs({ { "constant", 7 }, { "index", gp._1 } }) do
  local function prepare(_, y)
    return function()
      gp.generate(y, generator[2])
    end
  end
  works[#works + 1] =
    { name = "generate " .. generator[1], prepare = prepare, baseline = "memset", limit = 1.05 }
end

works[#works + 1] = {
  name = "swap_ranges",
  prepare = function(x, y)
    return function()
      gp.swap_ranges(x, y)
    end
  end,
  baseline = "copy",
  limit = 2.15,
}

---@param v any
---@return any first
---@return any second
local function halves(v)
  return v:slice(1, #v // 2), v:slice(#v // 2 + 1)
end

local is_rare = gp.random.uniform(2):lt(0.001)

works[#works + 1] = {
  name = "scan with keys",
  adjust_input = function(x)
    gp.range(#x // 2):transform_inclusive_scan(is_rare, { out = (halves(x)) })
  end,
  prepare = function(x, y)
    local keys, values = halves(x)
    local options = { keys = keys, out = (halves(y)) }
    return function()
      values:inclusive_scan(options)
    end
  end,
  baseline = "copy",
  share = 3 / 4,
  limit = 1.15,
  cub_limit = 1,
  sums = true,
}

works[#works + 1] = {
  name = "tuple scan",
  adjust_input = function(x)
    halves(x):generate(~is_rare) -- factors of 1 and 0, whose products do not depend on the order
  end,
  prepare = function(x, y)
    return calling(gp.inclusive_scan, function(a1, b1, a2, b2)
      return a1 * a2, b1 * a2 + b2
    end)(gp.zip(halves(x)), gp.zip(halves(y)))
  end,
  baseline = "copy",
  limit = 1.15,
  cub_limit = 1,
  sums = true,
}

---@param name string
---@param algorithm function
---@param body function
---@param composition any
local function add_function(name, algorithm, body, composition)
  local work = add(name, algorithm, body)
  work.baseline, work.composition, work.limit, work.only_floats =
    "composition", calling(algorithm, composition), 1.03, true
end

add_function("function transform", gp.transform, function(x)
  if x > 0.5 then
    return math.sqrt(x)
  end
  return 0
end, gp.op.where(gp._1:gt(0.5), gp._1:sqrt(), 0))

add_function("function scan", gp.inclusive_scan, function(a, b)
  return b > 0.5 and b or a
end, gp.op.where(gp._2:gt(0.5), gp._2, gp._1))

---@param cx number
---@param cy number
---@return integer
local function escape_time(cx, cy)
  local x, y = 0.0, 0.0
  for iteration = 1, 256 do
    local xx, yy = x * x, y * y
    if xx + yy > 4 then
      return iteration
    end
    x, y = xx - yy + cx, 2 * x * y + cy
  end
  return 0
end

works[#works + 1] = {
  name = "Mandelbrot",
  adjust_input = function(x)
    local width, height = 8192, #x // 2 // 8192
    gp.zip(halves(x)):generate(function(i)
      return (i - 1) % width * (3 / width) - 2.25, (i - 1) // width * (2.5 / height) - 1.25
    end)
  end,
  prepare = function(x, y)
    return calling(gp.transform, escape_time)(gp.zip(halves(x)), (halves(y)))
  end,
  baseline = "CUDA C",
  limit = 1.15,
  only_floats = true,
}

return works
