-- Finds the mean and the variance of some readings in one pass, and checks them against two passes
-- in plain Lua.
--
-- The mean square less the squared mean would take one pass too, but far from zero it loses every
-- digit. So a group of readings is summarised by its count, its mean, and the sum of the squared
-- distances from that. Two summaries merge into one, which is all that a reduction needs.
local gp = require("gpuprim")
local script = dofile(arg[0]:match("^(.-)[^/]*$") .. "support/script.lua")

local READINGS, LEVEL, SPREAD, SEED = 100000, 1e9, 2, 1
local TOLERANCE = 1e-5 -- a reading itself is rounded by about 1e-7

local readings = gp.range(READINGS):transform(gp.random.normal(SEED, LEVEL, SPREAD, { type = "f64" }))

---@param x number
---@return number count
---@return number mean
---@return number squares
local function summarise(x)
  return 1.0, x, 0.0
end

---@param count1 number
---@param mean1 number
---@param squares1 number
---@param count2 number
---@param mean2 number
---@param squares2 number
---@return number count
---@return number mean
---@return number squares
local function merge(count1, mean1, squares1, count2, mean2, squares2)
  local count, gap = count1 + count2, mean2 - mean1
  local shift = gap * count2 / count
  return count, mean1 + shift, squares1 + squares2 + gap * shift * count1
end

local count, mean, squares = readings:transform_reduce(summarise, merge)
local variance = squares / count

local values, excess, expected_squares = readings:totable(), 0, 0
for _, x in ipairs(values) do
  excess = excess + (x - LEVEL) -- a running sum of x itself would round too much
end
local expected_mean = LEVEL + excess / READINGS
for _, x in ipairs(values) do
  expected_squares = expected_squares + (x - expected_mean) ^ 2
end
script.check("the mean", mean, expected_mean, TOLERANCE)
script.check("the variance", variance, expected_squares / READINGS, TOLERANCE)

local careless = readings:inner_product(readings) / count - mean * mean
print(("%d readings, summarised on %s"):format(READINGS, readings:device()))
print(("The mean is %.3f and the variance %.3f."):format(mean, variance))
print(("Both are within %g of plain Lua."):format(TOLERANCE))
print(("The mean square less the squared mean would give %g."):format(careless))
