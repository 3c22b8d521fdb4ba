-- Sphere tracing of 8 blended spheres and a floor, with normals and soft shadows, at 3840 x 2160. The variant "no
-- casts" leaves out the one cast to f32, as a first draft does.
local gp = require("gpuprim")
local noise = require("bench.simulations.noise")

local op = gp.op
local sqrt, min, max, abs = math.sqrt, math.min, math.max, math.abs

---@type bench.Simulation
return function(scale, variant)
  local W, H, S = 3840 // scale, 2160 // scale, 8
  local real = variant == "no casts" and op.identity or op.f32
  local function field(seed, range, least)
    return gp.vector("f32", S):generate(function(i)
      return noise(i - 1, seed) * range + least
    end)
  end
  local cx, cy, cz, cr = field(1, 6, -3), field(2, 1.5, -0.5), field(3, 3, 4), field(4, 0.5, 0.4)

  local function scene(x, y, z)
    local d = y + 1
    for s = 1, S do
      local dx, dy, dz = x - cx[s], y - cy[s], z - cz[s]
      local e = sqrt(dx * dx + dy * dy + dz * dz) - cr[s]
      local h = max(0.25 - abs(d - e), 0)
      d = min(d, e) - h * h
    end
    return d
  end

  local function shade_at(x, y, z)
    local shade, s = 1, 0.05
    for _ = 1, 32 do
      local d = scene(x + 0.48 * s, y + 0.8 * s, z - 0.36 * s)
      shade = min(shade, 8 * d / s)
      s = s + max(d, 0.02)
      if shade < 0.01 or s > 8 then
        break
      end
    end
    return max(shade, 0)
  end

  local function pixel(i)
    local p = op.i32(i - 1)
    local u, v = (real(p % W) - W * 0.5) / H, (H * 0.5 - real(p // W)) / H
    local k = 1 / sqrt(u * u + v * v + 1)
    local dx, dy, dz, t, hit = u * k, v * k, k, 0, false
    for _ = 1, 96 do
      local d = scene(dx * t, dy * t, dz * t)
      if d < 1e-3 then
        hit = true
        break
      end
      t = t + d
      if t > 30 then
        break
      end
    end
    if not hit then
      return 0.5 + 0.3 * dy
    end
    local x, y, z = dx * t, dy * t, dz * t
    local c = scene(x, y, z)
    local nx, ny, nz = scene(x + 0.01, y, z) - c, scene(x, y + 0.01, z) - c, scene(x, y, z + 0.01) - c
    local lit = max((nx * 0.48 + ny * 0.8 - nz * 0.36) / sqrt(nx * nx + ny * ny + nz * nz), 0)
    return 0.1 + 0.9 * lit * shade_at(x, y, z)
  end

  local image = gp.vector("f32", W * H)
  local function step()
    image:generate(pixel)
  end
  return step, image
end
