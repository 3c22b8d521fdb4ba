-- Lets a dam of smoothed particles break in a tank, and draws the wave. A particle feels those within one cell's width,
-- so each step sorts them by cell. Trying every pair checks that search.  Usage: lua examples/fluid.lua [out.png]
local gp = require("gpuprim")
local support = arg[0]:match("^(.-)[^/]*$") .. "support/"
local png, script, vec3 =
  dofile(support .. "png.lua"), dofile(support .. "script.lua"), dofile(support .. "vec3.lua")

local COLUMNS, ROWS, PARTICLES, STEPS = 40, 25, 1200, 330 -- the tank's size is in cells
local DT, GRAVITY, STIFFNESS, REST_DENSITY, VISCOSITY = 0.02, vec3(0, -4, 0), 70, 1.6, 0.8

local x, y = gp.indices(PARTICLES / 30, 30):flat():transform(function(row, column)
  return column / 2 + row % 2 / 10, row / 2
end)
local vx, vy, density = gp.vector("f64", PARTICLES), gp.vector("f64", PARTICLES), gp.vector("f64", PARTICLES)
local ax, ay = gp.vector("f64", PARTICLES), gp.vector("f64", PARTICLES)
local cells, starts = gp.vector("i32", PARTICLES), gp.vector("i32", ROWS * COLUMNS + 1)

---@param row integer counted from 0, as is the column
---@param column integer
---@return integer cell
local function cell_at(row, column)
  return row * COLUMNS + column + 1
end

--- Afterwards cell c holds the particles starts[c] to starts[c + 1] - 1.
local function sort_by_cell()
  gp.for_each(PARTICLES, function(i)
    cells[i] = cell_at(math.floor(y[i]), math.floor(x[i]))
  end)
  cells:sort_by_key(gp.zip(x, y, vx, vy))
  cells:lower_bound(gp.range(#starts), { out = starts })
end

--- Calls `visit` for each particle within reach of a point, with how near it is, from 0 to 1.
---@param p vec3
---@param visit fun(j: integer, nearness: number, offset: vec3)
local function each_neighbour(p, visit)
  local row, column = math.floor(p.y), math.floor(p.x)
  local left, right = math.max(column - 1, 0), math.min(column + 1, COLUMNS - 1)
  for near_row = math.max(row - 1, 0), math.min(row + 1, ROWS - 1) do
    for j = starts[cell_at(near_row, left)], starts[cell_at(near_row, right) + 1] - 1 do
      local offset = p - vec3(x[j], y[j], 0)
      if offset:len() < 1 then
        visit(j, 1 - offset:len(), offset)
      end
    end
  end
end

---@param p vec3
---@return number
local function density_at(p)
  local sum = 0
  each_neighbour(p, function(_, nearness)
    sum = sum + nearness * nearness
  end)
  return sum
end

---@param i integer
local function find_density(i)
  density[i] = density_at(vec3(x[i], y[i], 0))
end

---@param i integer
local function accelerate(i)
  local a = GRAVITY
  each_neighbour(vec3(x[i], y[i], 0), function(j, nearness, offset)
    if nearness < 1 then
      local pressure = STIFFNESS * math.max(density[i] + density[j] - 2 * REST_DENSITY, 0)
      a = a + (offset:normalized() * pressure + vec3(vx[j] - vx[i], vy[j] - vy[i], 0) * VISCOSITY) * nearness
    end
  end)
  ax[i], ay[i] = a.x, a.y
end

--- Moves along one axis. A wall turns a particle back, at half its speed.
---@return number position, number speed
local function advance(position, speed, acceleration, size)
  speed = speed + acceleration * DT
  local moved = position + speed * DT
  if moved < 0 or moved >= size then
    return position, -speed / 2
  end
  return moved, speed
end

sort_by_cell()
local frame = gp.record(function()
  gp.for_each(PARTICLES, find_density)
  gp.for_each(PARTICLES, accelerate)
  gp.for_each(PARTICLES, function(i)
    x[i], vx[i] = advance(x[i], vx[i], ax[i], COLUMNS)
    y[i], vy[i] = advance(y[i], vy[i], ay[i], ROWS)
  end)
  sort_by_cell()
end)
for _ = 1, STEPS do
  frame:run()
end

gp.for_each(PARTICLES, find_density)
local xs, ys, expected = x:totable(), y:totable(), {}
for i = 1, PARTICLES do
  expected[i] = 0
  for j = 1, PARTICLES do
    local dx, dy = xs[i] - xs[j], ys[i] - ys[j]
    expected[i] = expected[i] + (dx * dx + dy * dy < 1 and (1 - math.sqrt(dx * dx + dy * dy)) ^ 2 or 0)
  end
end
script.check_each("density", density, expected, 1e-12)

local ZOOM, SHADES = 16, 255
local pixels = gp.indices(ROWS * ZOOM, COLUMNS * ZOOM):transform(function(row, column)
  local depth = density_at(vec3((column - 0.5) / ZOOM, ROWS - (row - 0.5) / ZOOM, 0))
  return gp.op.u8(depth < 0.3 and 0 or math.max(SHADES - 1 - 70 * (depth - 0.3), 110))
end)
local path = arg[1] or "fluid.png"
script.check_written(png.write(path, COLUMNS * ZOOM, pixels:tobytes(), png.shades({ 0x70C0FF }, SHADES)))
print(("%s: %d steps of %d particles on %s"):format(path, STEPS, PARTICLES, pixels:device()))
print(("The highest is at %.17g."):format(y:max()))
print("Every density agrees with plain Lua.")
