-- Plays Conway's Game of Life on a torus, draws the last generation, and checks it against plain
-- Lua.  Usage: lua examples/life.lua [out.png]
local gp = require("gpuprim")
local support = arg[0]:match("^(.-)[^/]*$") .. "support/"
local png, script = dofile(support .. "png.lua"), dofile(support .. "script.lua")

local WIDTH, HEIGHT, GENERATIONS, SEED = 160, 100, 100, 1
local CELL_PIXELS = 5
local PALETTE = { 0x10141C, 0x2B3A55, 0xFFC857, 0x5FD3BC } -- empty, just died, just born, survived

---@return userdata shape whose rows and columns wrap around
local function new_torus()
  return gp.vector("u8", HEIGHT * WIDTH):reshape(HEIGHT, WIDTH, { border = "wrap" })
end

local grid, previous = new_torus():generate(gp.random.integer(SEED, 0, 1)), new_torus()

---@param y integer
---@param x integer
---@return integer alive 1 or 0, in the generation after `previous`
local function rule(y, x)
  local neighbours = -previous[y][x]
  for dy = -1, 1 do
    for dx = -1, 1 do
      neighbours = neighbours + previous[y + dy][x + dx]
    end
  end
  return (neighbours == 3 or neighbours == 2 and previous[y][x] == 1) and 1 or 0
end

---@param pixel_y integer
---@param pixel_x integer
---@return integer colour
local function paint(pixel_y, pixel_x)
  local y, x = math.ceil(pixel_y / CELL_PIXELS), math.ceil(pixel_x / CELL_PIXELS)
  return 2 * grid[y][x] + previous[y][x]
end

--- The other way round from `rule`: each live cell adds itself to its neighbours' counts.
---@param cells integer[]
---@return integer[]
local function next_in_lua(cells)
  local counts, following = {}, {}
  for cell = 1, #cells do
    counts[cell] = 0
  end
  for cell = 1, #cells do
    if cells[cell] == 1 then
      local x, y = (cell - 1) % WIDTH, math.floor((cell - 1) / WIDTH)
      for around = 0, 8 do
        local neighbour = (y + math.floor(around / 3) - 1) % HEIGHT * WIDTH + (x + around % 3 - 1) % WIDTH + 1
        counts[neighbour] = counts[neighbour] + 1
      end
    end
  end
  for cell, with_itself in ipairs(counts) do
    following[cell] = with_itself == 3 and 1 or with_itself == 4 and cells[cell] or 0
  end
  return following
end

local expected = grid:totable()

-- Upvalues are read anew at each call, so `rule` follows the swap and needs no new kernel.
local before = gp.stats()
for _ = 1, GENERATIONS do
  grid, previous = previous, grid
  gp.indices(HEIGHT, WIDTH):transform(rule, { out = grid })
end
local after = gp.stats()
local kernels = after.compiles + after.cache_loads - before.compiles - before.cache_loads

for _ = 1, GENERATIONS do
  expected = next_in_lua(expected)
end
for cell, alive in ipairs(grid:totable()) do
  if alive ~= expected[cell] then
    script.fail(("cell %d is %d, but %d in Lua"):format(cell, alive, expected[cell]))
  end
end

local path = arg[1] or "life.png"
local pixels = gp.indices(HEIGHT * CELL_PIXELS, WIDTH * CELL_PIXELS):map(paint):cast("u8")
script.check_written(png.write(path, WIDTH * CELL_PIXELS, pixels:tobytes(), PALETTE))
print(("%s: %d by %d cells, played on %s"):format(path, WIDTH, HEIGHT, grid:device()))
print(("%d generations took %d kernel and left %d cells alive"):format(GENERATIONS, kernels, grid:reduce()))
print("Every cell agrees with plain Lua.")
