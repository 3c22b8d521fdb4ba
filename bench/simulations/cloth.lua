-- A cloth of 1024 x 1024 masses, with a list of about 4 springs for each. The springs' forces are added by `scatter`,
-- by gp.atomic.add, or in the variant "sorted" by a loop over each mass's own springs.
local gp = require("gpuprim")
local noise = require("bench.simulations.noise")

local f32, i32 = gp.op.f32, gp.op.i32
local STIFFNESS, DT = 500, 0.005

--- To the right, downwards and along both diagonals.
local function list_springs(W, from_both_ends)
  local _, a, b, rest = gp.range(0, 4 * W * W - 1)
    :map(function(e)
      local v, d = e // 4, e % 4
      local dx, dy = d == 1 and 0 or d == 3 and -1 or 1, d == 0 and 0 or 1
      local px, py = v % W + dx, v // W + dy
      return px >= 0 and px < W and py < W, i32(v + 1), i32(py * W + px + 1), f32(d < 2 and 1 or 1.41421356)
    end)
    :copy_if(gp._1)
  if not from_both_ends then
    return a, b, rest
  end
  return a:clone():append(b), b:clone():append(a), rest:clone():append(rest)
end

local function move(px, py, pz, u, v, w, gx, gy, gz)
  u, v, w = (u + gx * DT) * 0.999, (v + gy * DT) * 0.999, (w + gz * DT) * 0.999
  return px + u * DT, py + v * DT, pz + w * DT, u, v, w
end

---@type bench.Simulation
return function(scale, variant)
  local W = 1024 // scale
  local N = W * W
  local x, y, z = gp.range(0, N - 1):transform(function(i)
    return i % W + 0.2 * noise(i, 1), i // W + 0.2 * noise(i, 2), 0.2 * noise(i, 3)
  end)
  local fx, fy, fz = gp.vector("f32", N), gp.vector("f32", N), gp.vector("f32", N)
  local speeds, forces =
    gp.zip(gp.vector("f32", N), gp.vector("f32", N), gp.vector("f32", N)), gp.zip(fx, fy, fz)
  local state = gp.zip(x, y, z, speeds)
  local from, to, rest = list_springs(W, variant ~= "atomic")

  local function spring(i, j, length)
    local dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
    local r = math.sqrt(dx * dx + dy * dy + dz * dz)
    local s = STIFFNESS * (r - length) / r
    return s * dx, s * dy, s * dz
  end

  local function push(i, p, q, r)
    gp.atomic.add(fx, i, p)
    gp.atomic.add(fy, i, q)
    gp.atomic.add(fz, i, r)
  end
  local function pull(i, j, length)
    local p, q, r = spring(i, j, length)
    push(i, p, q, r)
    push(j, -p, -q, -r)
  end

  local first
  local function force_on(i)
    local gx, gy, gz = 0, 0, 0
    for e = first[i], first[i + 1] - 1 do
      local p, q, r = spring(i, to[e], rest[e])
      gx, gy, gz = gx + p, gy + q, gz + r
    end
    return gx, gy, gz
  end
  if variant == "sorted" then
    from:sort_by_key(gp.zip(to, rest))
    first = from:lower_bound(gp.range(N + 1)):cast("i32")
  end

  local frame = gp.record(function()
    if first then
      gp.range(N):transform(force_on, { out = forces })
    elseif variant == "atomic" then
      forces:fill({ 0, 0, 0 })
      gp.zip(from, to, rest):for_each(pull)
    else
      forces:fill({ 0, 0, 0 })
      gp.zip(from, to, rest):map(spring):scatter(from, forces, { op = "add" })
    end
    gp.zip(state, forces):transform(move, { out = state })
  end)
  local function step()
    frame:run()
  end
  return step, speeds
end
