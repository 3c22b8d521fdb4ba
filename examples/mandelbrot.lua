-- Draws a part of the Mandelbrot set with a Lua function that loops and returns early, and checks
-- pixels against that same function run by Lua.  Usage: lua examples/mandelbrot.lua [out.png]
local gp = require("gpuprim")
local support = arg[0]:match("^(.-)[^/]*$") .. "support/"
local png, script = dofile(support .. "png.lua"), dofile(support .. "script.lua")

local WIDTH, HEIGHT, MAX_STEPS = 800, 500, 400
local CENTRE_X, CENTRE_Y, PIXEL_SIZE = -0.7453, 0.1127, 0.0075 / WIDTH
local ESCAPED = 256 -- a squared radius; 4 would do, but a larger one shades more smoothly
local INSIDE, SHADES = 0, 255
local CHECK_EVERY = 97 -- shares no factor with WIDTH, so the sample reaches every column

---@param pixel integer counted from 0, row by row
---@return integer steps until the orbit escapes, or 0 if it does not
---@return number squared_radius where it then is
local function escape(pixel)
  local cx = CENTRE_X + (pixel % WIDTH - WIDTH / 2) * PIXEL_SIZE
  local cy = CENTRE_Y - (math.floor(pixel / WIDTH) - HEIGHT / 2) * PIXEL_SIZE
  local x, y = 0.0, 0.0
  for step = 1, MAX_STEPS do
    x, y = x * x - y * y + cx, 2 * x * y + cy
    if x * x + y * y > ESCAPED then
      return step, x * x + y * y
    end
  end
  return 0, 0.0
end

--- Apart from `escape`, because gpuprim's logarithm may differ from Lua's in the last bit.
---@param steps integer
---@param squared_radius number
---@return integer colour
local function shade(steps, squared_radius)
  if steps == 0 then
    return INSIDE
  end
  local fractional_steps = steps + 4 - math.log(math.log(squared_radius)) / math.log(2)
  return 1 + math.floor(100 * math.log(fractional_steps)) % SHADES
end

---@return integer[] palette black, then a cycle through blue, white and gold
local function palette()
  local colours = { 0x000000 }
  for i = 1, SHADES do
    local colour = 0
    for _, lag in ipairs({ 0, 0.6, 1.2 }) do
      colour = colour * 256 + math.floor(127.5 * (1 + math.cos(2 * math.pi * i / SHADES + lag)))
    end
    colours[i + 1] = colour
  end
  return colours
end

local steps, squared_radii = gp.range(0, WIDTH * HEIGHT - 1):transform(escape)

-- The operator computes in i64 and f64, as Lua does, so not one bit may differ.
local checked = 0
for i = 1, #steps, CHECK_EVERY do
  local lua_steps, lua_squared_radius = escape(i - 1)
  if steps[i] ~= lua_steps or squared_radii[i] ~= lua_squared_radius then
    local message = "pixel %d gives %d and %.17g, but %d and %.17g in Lua"
    script.fail(message:format(i - 1, steps[i], squared_radii[i], lua_steps, lua_squared_radius))
  end
  checked = checked + 1
end

local path = arg[1] or "mandelbrot.png"
local pixels = gp.zip(steps, squared_radii)
  :transform(shade, { out = gp.vector("u8", #steps, gp.uninitialized) })
script.check_written(png.write(path, WIDTH, pixels:tobytes(), palette()))
print(("%s: %d by %d pixels, drawn on %s"):format(path, WIDTH, HEIGHT, pixels:device()))
print(("%d pixels agree exactly with plain Lua."):format(checked))
