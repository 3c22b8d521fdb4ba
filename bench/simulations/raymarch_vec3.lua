-- The picture of raymarch.lua as a game would write it: with a vec3 class, a table for the scene, and gp.indices.
local gp = require("gpuprim")
local noise = require("bench.simulations.noise")
local vec3 = require("examples.support.vec3")

local min, max, abs, f32 = math.min, math.max, math.abs, gp.op.f32
local SUN = vec3(0.48, 0.8, -0.36)

local spheres = {}
for k = 1, 8 do
  local function field(seed, range, least)
    return gp.range(k, k):transform(function(i)
      return noise(i - 1, seed) * range + least
    end)[1]
  end
  spheres[k] =
    { centre = vec3(field(1, 6, -3), field(2, 1.5, -0.5), field(3, 3, 4)), radius = field(4, 0.5, 0.4) }
end

local function distance(p)
  local d = p.y + 1
  for _, sphere in ipairs(spheres) do
    local e = (p - sphere.centre):len() - sphere.radius
    local h = max(0.25 - abs(d - e), 0)
    d = min(d, e) - h * h
  end
  return d
end

local function shade_at(p)
  local shade, s = 1, 0.05
  for _ = 1, 32 do
    local d = distance(p + SUN * s)
    shade = min(shade, 8 * d / s)
    s = s + max(d, 0.02)
    if shade < 0.01 or s > 8 then
      break
    end
  end
  return max(shade, 0)
end

local function trace(direction)
  local t = 0
  for _ = 1, 96 do
    local d = distance(direction * t)
    if d < 1e-3 then
      return t
    end
    t = t + d
    if t > 30 then
      break
    end
  end
end

---@type bench.Simulation
return function(scale)
  local W, H = 3840 // scale, 2160 // scale

  local function pixel(y, x)
    local direction = vec3((f32(x - 1) - W * 0.5) / H, (H * 0.5 - f32(y - 1)) / H, 1):normalized()
    local t = trace(direction)
    if not t then
      return 0.5 + 0.3 * direction.y
    end
    local p = direction * t
    local c = distance(p)
    local slope = vec3(
      distance(p + vec3(0.01, 0, 0)) - c,
      distance(p + vec3(0, 0.01, 0)) - c,
      distance(p + vec3(0, 0, 0.01)) - c
    )
    return 0.1 + 0.9 * max(slope:dot(SUN) / slope:len(), 0) * shade_at(p)
  end

  local image = gp.vector("f32", W * H)
  local pixels, options = gp.indices(H, W), { out = image }
  local function step()
    pixels:transform(pixel, options)
  end
  return step, image
end
