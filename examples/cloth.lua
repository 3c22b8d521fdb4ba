-- Drops a cloth of masses and springs over a ball, and draws it. Each spring adds its force to both its ends by
-- gp.atomic.add. The same code runs on Lua's tables as a check.  Usage: lua examples/cloth.lua [out.png]
local gp = require("gpuprim")
local support = arg[0]:match("^(.-)[^/]*$") .. "support/"
local png, script, vec3 =
  dofile(support .. "png.lua"), dofile(support .. "script.lua"), dofile(support .. "vec3.lua")

local SIDE, STEPS, CHECKED_STEPS = 25, 700, 8 -- the cloth has SIDE by SIDE masses
local DT, STIFFNESS, DRAG, GRAVITY = 0.004, 9000, 0.985, vec3(0, -9.8, 0)
local BALL = { centre = vec3(0, 0, 0), radius = 0.5 }

---@param row integer
---@param column integer
---@return integer mass
local function mass_at(row, column)
  return (row - 1) * SIDE + column
end

--- The cloth at rest on top of the ball, as Lua lists.
---@return table<string, number[]>
local function weave()
  local lists, spacing = { x = {}, y = {}, z = {}, from = {}, to = {}, rest = {} }, 2 / (SIDE - 1)
  for row = 1, SIDE do
    for column = 1, SIDE do
      local mass = mass_at(row, column)
      lists.x[mass], lists.y[mass], lists.z[mass] = (column - 1) * spacing - 1, 0.5, (row - 1) * spacing - 1
      for _, way in ipairs({ { 0, 1 }, { 1, 0 }, { 1, 1 }, { 1, -1 } }) do
        if row + way[1] <= SIDE and column + way[2] <= SIDE and column + way[2] >= 1 then
          table.insert(lists.from, mass)
          table.insert(lists.to, mass_at(row + way[1], column + way[2]))
          table.insert(lists.rest, spacing * math.sqrt(way[1] ^ 2 + way[2] ^ 2))
        end
      end
    end
  end
  return lists
end

--- Lists of vec3, kept as a list for each coordinate.
local Points = {}
Points.__index = Points

function Points:get(i)
  return vec3(self.x[i], self.y[i], self.z[i])
end

function Points:set(i, v)
  self.x[i], self.y[i], self.z[i] = v:unpack()
end

function Points:add(i, v)
  gp.atomic.add(self.x, i, v.x)
  gp.atomic.add(self.y, i, v.y)
  gp.atomic.add(self.z, i, v.z)
end

---@param store fun(type: string, list: number[]): any makes a vector, or a Lua list
---@param for_each fun(n: integer, f: function)
---@return function step
---@return table position
local function new_cloth(store, for_each)
  local lists, zeros = weave(), gp.vector("f64", SIDE * SIDE):totable()
  local function points(x, y, z)
    return setmetatable({ x = store("f64", x), y = store("f64", y), z = store("f64", z) }, Points)
  end
  local position = points(lists.x, lists.y, lists.z)
  local speed, force = points(zeros, zeros, zeros), points(zeros, zeros, zeros)
  local from, to, rest = store("i32", lists.from), store("i32", lists.to), store("f64", lists.rest)

  local function pull(spring)
    local d = position:get(to[spring]) - position:get(from[spring])
    local tension = d * (STIFFNESS * (1 - rest[spring] / d:len()))
    force:add(from[spring], tension)
    force:add(to[spring], -tension)
  end

  local function move(mass)
    local v = (speed:get(mass) + (force:get(mass) + GRAVITY) * DT) * DRAG
    local p = position:get(mass) + v * DT
    local outwards = p - BALL.centre
    if outwards:len() < BALL.radius then -- it sticks where it lands
      p, v = BALL.centre + outwards:normalized() * BALL.radius, vec3(0, 0, 0)
    end
    position:set(mass, p)
    speed:set(mass, v)
    force:set(mass, vec3(0, 0, 0))
  end

  return function()
    for_each(#rest, pull)
    for_each(SIDE * SIDE, move)
  end, position
end

local step_in_lua, expected = new_cloth(function(_, list)
  return table.move(list, 1, #list, 1, {})
end, function(n, f)
  for i = 1, n do
    f(i)
  end
end)
local step, position = new_cloth(gp.vector, gp.for_each)
local frame = gp.record(step)

for _ = 1, CHECKED_STEPS do
  step_in_lua()
  frame:run()
end
for _, axis in ipairs({ "x", "y", "z" }) do -- Lua rounds after each term of a sum, and gpuprim once
  script.check_each("mass", position[axis], expected[axis], 1e-12)
end
for _ = CHECKED_STEPS + 1, STEPS do
  frame:run()
end

-- Many points of each square are drawn. A pixel keeps its nearest: the greatest number, with its colour in the low
-- byte.
local WIDTH, HEIGHT, SHADES, SAMPLES = 640, 480, 85, 48
local RIGHT, UP, SUN = vec3(0.8, 0, 0.6), vec3(-0.21, 0.937, 0.28), vec3(-0.3, 0.8, -0.52)
local depths = gp.vector("i32", HEIGHT * WIDTH):reshape(HEIGHT, WIDTH)

gp.indices(SIDE - 1, SIDE - 1, SAMPLES, SAMPLES):for_each(function(row, column, i, j)
  local a, b = position:get(mass_at(row, column)), position:get(mass_at(row, column + 1))
  local c, d = position:get(mass_at(row + 1, column)), position:get(mass_at(row + 1, column + 1))
  local near, far = a + (b - a) * (j / SAMPLES), c + (d - c) * (j / SAMPLES)
  local p, normal = near + (far - near) * (i / SAMPLES), (d - a):cross(c - b):normalized()
  local check = 1 + (math.floor((row - 1) / 3) + math.floor((column - 1) / 3)) % 2
  local colour = check * SHADES + math.floor((0.3 + 0.69 * math.abs(normal:dot(SUN))) * SHADES)
  local y, x =
    math.floor(HEIGHT * (0.4 - 0.55 * p:dot(UP))), math.floor(WIDTH / 2 + 0.55 * HEIGHT * p:dot(RIGHT))
  if y >= 1 and y <= HEIGHT and x >= 1 and x <= WIDTH then
    gp.atomic.max(depths[y], x, math.floor(1e5 * (4 + p:dot(UP:cross(RIGHT)))) * 256 + colour)
  end
end)

local path, pixels = arg[1] or "cloth.png", (depths % 256):cast("u8")
script.check_written(png.write(path, WIDTH, pixels:tobytes(), png.shades({ 0, 0xF0524A, 0xF2EEE4 }, SHADES)))
print(("%s: %d steps of %d masses on %s"):format(path, STEPS, SIDE * SIDE, pixels:device()))
print(("The lowest hangs at %.17g."):format(position.y:min()))
print(("The first %d steps agree with plain Lua."):format(CHECKED_STEPS))
