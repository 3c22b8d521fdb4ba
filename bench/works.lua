-- What the benchmark times. `run` reads x and writes y; peers.cu has the same work by the same name.
local gp = require("gpuprim")

---@class bench.Work
---@field name string
---@field prepare fun(x: userdata, y: userdata): function
---@field baseline "copy"|"memset"
---@field limit number? the target at the largest size, as a multiple of the baseline
---@field cub_limit number? the target at each size, as a multiple of CUB
---@field all_sizes boolean?
---@field sums boolean? the result depends on the order of additions
---@field reduces boolean?

local square_plus_one = gp._1 * gp._1 + 1

---@type bench.Work[]
local works = {}

---@param name string
---@param algorithm function
---@param first any
---@return bench.Work
local function add(name, algorithm, first)
  local function prepare(x, y)
    local options = { out = y }
    return function()
      algorithm(x, first, options)
    end
  end
  works[#works + 1] = { name = name, prepare = prepare, baseline = "copy" }
  return works[#works]
end

---@param work bench.Work
---@param sums boolean
local function mark_as_scan(work, sums)
  work.limit, work.cub_limit, work.all_sizes, work.sums = 1.10, 1, true, sums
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

return works
