-- Draws a scene by marching rays, with soft shadows, and checks pixels against the same function run by Lua. The scene
-- is a table, and the vectors are a class.  Usage: lua examples/raymarch.lua [out.png]
local gp = require("gpuprim")
local support = arg[0]:match("^(.-)[^/]*$") .. "support/"
local png, script, vec3 =
  dofile(support .. "png.lua"), dofile(support .. "script.lua"), dofile(support .. "vec3.lua")

local WIDTH, HEIGHT, SHADES = 640, 400, 40
local SKY, LIGHT_TILE, DARK_TILE, RED, TEAL, GOLD = 0, 1, 2, 3, 4, 5
local COLOURS = { 0xA8D0F0, 0xF2EEE4, 0x8890A0, 0xF0524A, 0x3CC8B4, 0xFFC857 }
local EYE, SUN = vec3(0, 0.6, -1), vec3(-0.5, 0.8, -0.4):normalized()

local balls = {
  { centre = vec3(0, 0, 4.5), radius = 1, material = RED },
  { centre = vec3(-1.9, -0.35, 4), radius = 0.65, material = TEAL },
  { centre = vec3(1.5, -0.55, 3.2), radius = 0.45, material = GOLD },
  { centre = vec3(2.6, 0.2, 6.5), radius = 1.2, material = TEAL },
}

---@param p vec3
---@return number distance to the nearest surface
---@return table? ball whose surface that is; none for the floor
local function nearest(p)
  local distance, found = p.y + 1, nil
  for _, ball in ipairs(balls) do
    local gap = (p - ball.centre):len() - ball.radius
    if gap < distance then
      distance, found = gap, ball
    end
  end
  return distance, found
end

---@param direction vec3
---@return { point: vec3, ball: table? }? hit
local function trace(direction)
  local travelled = 0
  while travelled < 40 do
    local point = EYE + direction * travelled
    local distance, ball = nearest(point)
    if distance < 0.002 then
      return { point = point, ball = ball }
    end
    travelled = travelled + distance
  end
end

---@param point vec3
---@return number share of the sun that it sees
local function sunlight(point)
  local share, travelled = 1, 0.05
  repeat
    local distance = nearest(point + SUN * travelled)
    share, travelled = math.min(share, 8 * distance / travelled), travelled + math.max(distance, 0.03)
  until share <= 0 or travelled > 6
  return math.max(share, 0)
end

---@param material integer
---@param brightness number from 0 to 1
---@return integer colour in the palette
local function shade(material, brightness)
  return material * SHADES + math.floor(brightness * (SHADES - 1))
end

---@param y integer
---@param x integer
---@return integer colour
local function pixel(y, x)
  local direction = vec3((x - WIDTH / 2) / HEIGHT, (0.38 * HEIGHT - y) / HEIGHT, 1):normalized()
  local hit = trace(direction)
  if not hit then
    return shade(SKY, math.min(1 - 0.6 * direction.y, 1))
  end
  local point, ball = hit.point, hit.ball
  local normal = ball and (point - ball.centre):normalized() or vec3(0, 1, 0)
  local tile = (math.floor(point.x) + math.floor(point.z)) % 2 == 0 and LIGHT_TILE or DARK_TILE
  return shade(ball and ball.material or tile, 0.3 + 0.7 * math.max(normal:dot(SUN), 0) * sunlight(point))
end

local picture = gp.indices(HEIGHT, WIDTH):transform(pixel, { out = gp.vector("u8", HEIGHT * WIDTH) })

local colours, checked = picture:totable(), 0
for y = 1, HEIGHT, 13 do
  for x = 1, WIDTH, 13 do
    script.check(("pixel %d, %d"):format(y, x), colours[(y - 1) * WIDTH + x], pixel(y, x))
    checked = checked + 1
  end
end

local path = arg[1] or "raymarch.png"
script.check_written(png.write(path, WIDTH, picture:tobytes(), png.shades(COLOURS, SHADES)))
print(("%s: %d by %d pixels, drawn on %s"):format(path, WIDTH, HEIGHT, picture:device()))
print(("%d pixels agree exactly with plain Lua."):format(checked))
