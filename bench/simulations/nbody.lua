-- Gravity between all pairs of 65,536 bodies. The variants "vec3" and "scalars" are one function without `fma`, with a
-- vector class and without.
local gp = require("gpuprim")
local noise = require("bench.simulations.noise")
local vec3 = require("examples.support.vec3")

local op = gp.op
local fma, sqrt = op.fma, math.sqrt
local DT, SOFTENING = 1e-3, 1e-3

local function by_sqrt(mass, r2)
  return mass / (r2 * sqrt(r2))
end

local function by_rsqrt(mass, r2)
  local r = op.rsqrt(r2)
  return mass * r * r * r
end

local function drift(px, py, pz, ux, uy, uz)
  return px + ux * DT, py + uy * DT, pz + uz * DT
end

---@type bench.Simulation
return function(scale, variant)
  local N, pull = 65536 // scale, variant == "rsqrt" and by_rsqrt or by_sqrt
  local function field(seed)
    return gp.vector("f32", N):generate(function(i)
      return noise(i - 1, seed)
    end)
  end
  local x, y, z, m = field(1), field(2), field(3), (field(4) + 0.5) / N
  local positions, speeds =
    gp.zip(x, y, z), gp.zip(gp.vector("f32", N), gp.vector("f32", N), gp.vector("f32", N))
  local bodies = gp.zip(positions, speeds)

  local function kick(px, py, pz, ux, uy, uz)
    local ax, ay, az = 0, 0, 0
    for j = 1, N do
      local dx, dy, dz = x[j] - px, y[j] - py, z[j] - pz
      local s = pull(m[j], fma(dx, dx, fma(dy, dy, fma(dz, dz, SOFTENING))))
      ax, ay, az = fma(dx, s, ax), fma(dy, s, ay), fma(dz, s, az)
    end
    return ux + ax * DT, uy + ay * DT, uz + az * DT
  end

  local function kick_by_vec3(px, py, pz, ux, uy, uz)
    local p, a = vec3(px, py, pz), vec3(0, 0, 0)
    for j = 1, N do
      local d = vec3(x[j], y[j], z[j]) - p
      a = a + d * pull(m[j], d:dot(d) + SOFTENING)
    end
    return (vec3(ux, uy, uz) + a * DT):unpack()
  end

  local function kick_by_scalars(px, py, pz, ux, uy, uz)
    local ax, ay, az = 0, 0, 0
    for j = 1, N do
      local dx, dy, dz = x[j] - px, y[j] - py, z[j] - pz
      local s = pull(m[j], dx * dx + dy * dy + dz * dz + SOFTENING)
      ax, ay, az = ax + dx * s, ay + dy * s, az + dz * s
    end
    return ux + ax * DT, uy + ay * DT, uz + az * DT
  end

  local chosen = variant == "vec3" and kick_by_vec3 or variant == "scalars" and kick_by_scalars or kick
  local function step()
    bodies:transform(chosen, { out = speeds })
    bodies:transform(drift, { out = positions })
  end
  return step, speeds
end
