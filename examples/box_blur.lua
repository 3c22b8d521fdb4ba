-- Blurs a noisy picture with a summed-area table, and checks each pixel by adding up its box.
--
-- The table holds, for each pixel, the sum of all from the top left corner to there. Four of its
-- entries give the sum of any box, so a wide blur costs no more than a narrow one.
local gp = require("gpuprim")
local script = dofile(arg[0]:match("^(.-)[^/]*$") .. "support/script.lua")

local WIDTH, HEIGHT, RADIUS, SEED = 160, 100, 4, 1

local pixels, noise = gp.indices(HEIGHT, WIDTH), gp.random.integer(SEED, 0, 95)
local picture = pixels:transform(function(y, x) -- a grainy chessboard
  return (math.ceil(x / 20) + math.ceil(y / 20)) % 2 * 160 + noise((y - 1) * WIDTH + x)
end)

local areas = picture:inclusive_scan({ axis = 1 }):inclusive_scan({ axis = 2 })
areas = areas:reshape(HEIGHT, WIDTH, { border = 0 }) -- the sums above and left of the picture are 0

local blurred = pixels:transform(function(y, x)
  local left, right = math.max(x - RADIUS - 1, 0), math.min(x + RADIUS, WIDTH)
  local top, bottom = math.max(y - RADIUS - 1, 0), math.min(y + RADIUS, HEIGHT)
  local sum = areas[bottom][right] - areas[bottom][left] - areas[top][right] + areas[top][left]
  return math.floor(sum / ((right - left) * (bottom - top)))
end)

local greys, expected = picture:totable(), {}
for y = 1, HEIGHT do
  for x = 1, WIDTH do
    local sum, count = 0, 0
    for row = math.max(y - RADIUS, 1), math.min(y + RADIUS, HEIGHT) do
      for column = math.max(x - RADIUS, 1), math.min(x + RADIUS, WIDTH) do
        sum, count = sum + greys[(row - 1) * WIDTH + column], count + 1
      end
    end
    expected[#expected + 1] = math.floor(sum / count)
  end
end
script.check_each("pixel", blurred, expected)

print(("%d by %d pixels, blurred with radius %d on %s"):format(WIDTH, HEIGHT, RADIUS, blurred:device()))
print(("Their greys now go from %d to %d."):format(blurred:min(), blurred:max()))
print("Every pixel agrees with plain Lua.")
