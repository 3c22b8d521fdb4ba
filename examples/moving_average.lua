-- Smooths a noisy signal with an exponential moving average, plots both, and checks the average
-- against the sequential loop.  Usage: lua examples/moving_average.lua [out.png]
--
-- Each step, y = (1 - WEIGHT) * y + WEIGHT * x, needs the one before. But it is a map y -> a * y + b,
-- and composing such maps is associative, so a scan of the pairs (a, b) does all steps in parallel.
local gp = require("gpuprim")
local support = arg[0]:match("^(.-)[^/]*$") .. "support/"
local png, script = dofile(support .. "png.lua"), dofile(support .. "script.lua")

local SAMPLES, WEIGHT, SEED = 20000, 0.01, 7
local TOLERANCE = 1e-12 -- the scan rounds in another order than the loop
local WIDTH, HEIGHT, PLOT_LIMIT = 1000, 400, 3 -- the plot shows -PLOT_LIMIT to PLOT_LIMIT
local PAPER, AXIS, SIGNAL, AVERAGE = 0, 1, 2, 3
local PALETTE = { 0xFFFFFF, 0x707070, 0xB4CBE6, 0xC8321E }

local noise = gp.random.normal(SEED, 0, 0.35, { type = "f64" })

---@param i integer
---@return number sample of a wave that jumps halfway, plus noise
local function measure(i)
  local level = i <= SAMPLES / 2 and -0.7 or 0.7
  return level + 0.8 * math.sin(8 * math.pi * i / SAMPLES) + noise(i)
end

---@param x number
---@return number a
---@return number b
local function step_for(x)
  return 1 - WEIGHT, WEIGHT * x
end

--- The map that applies (a1, b1) and then (a2, b2).
---@param a1 number
---@param b1 number
---@param a2 number
---@param b2 number
---@return number a
---@return number b
local function compose(a1, b1, a2, b2)
  return a1 * a2, b1 * a2 + b2
end

local signal = gp.range(SAMPLES):transform(measure)
local average = gp.vector("f64", SAMPLES, gp.uninitialized)
-- Starting from the constant map to the first sample, every a is 0 and every b is an average.
signal:transform_inclusive_scan(
  step_for,
  compose,
  { init = { 0, signal[1] }, out = gp.zip(gp.discard, average) }
)

local expected, largest_difference = signal[1], 0
for i, x in signal:elements() do
  expected = (1 - WEIGHT) * expected + WEIGHT * x
  local difference = math.abs(average[i] - expected)
  local is_close = difference <= TOLERANCE -- false for NaN
  if not is_close then
    script.fail(("average %d is %.17g, but %.17g in Lua"):format(i, average[i], expected))
  end
  largest_difference = math.max(largest_difference, difference)
end

--- Includes the sample before the column, so that neighbouring columns join.
---@param series userdata
---@return userdata lows the least value in each column of the plot
---@return userdata highs
local function column_extents(series)
  return gp.range(WIDTH):transform(function(column)
    local low, high = math.huge, -math.huge
    local first, last = math.floor((column - 1) * #series / WIDTH), math.floor(column * #series / WIDTH)
    for i = math.max(1, first), last do
      low, high = math.min(low, series[i]), math.max(high, series[i])
    end
    return low, high
  end)
end

local signal_low, signal_high = column_extents(signal)
local average_low, average_high = column_extents(average)

---@param pixel integer counted from 1, row by row
---@return integer colour
local function paint(pixel)
  local column, row = (pixel - 1) % WIDTH + 1, math.floor((pixel - 1) / WIDTH)
  local row_height = 2 * PLOT_LIMIT / HEIGHT
  local value = PLOT_LIMIT - row * row_height
  if value >= average_low[column] - row_height and value <= average_high[column] + row_height then
    return AVERAGE
  elseif row == HEIGHT / 2 then
    return AXIS
  elseif value >= signal_low[column] and value <= signal_high[column] then
    return SIGNAL
  end
  return PAPER
end

local path = arg[1] or "moving_average.png"
local pixels = gp.vector("u8", WIDTH * HEIGHT, gp.uninitialized):generate(paint)
script.check_written(png.write(path, WIDTH, pixels:tobytes(), PALETTE))
print(("%s: %d samples in blue, and in red their average on %s"):format(path, SAMPLES, average:device()))
print(("It is within %.1e of plain Lua; the tolerance is %g."):format(largest_difference, TOLERANCE))
