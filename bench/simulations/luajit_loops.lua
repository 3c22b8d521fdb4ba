-- Four of the simulations as LuaJIT loops over FFI arrays of floats. It takes a number of steps, a scale and a name,
-- and prints what peers.cu does.
local bit = require("bit")
local ffi = require("ffi")

local sqrt, min, max, abs, floor = math.sqrt, math.min, math.max, math.abs, math.floor

local function low_product(a, b)
  return tonumber(ffi.cast("uint32_t", ffi.new("uint64_t", a) * b))
end

local function folded(h, bits)
  return bit.bxor(h, bit.rshift(h, bits)) % 2 ^ 32
end

local function noise(i, seed)
  local h = (low_product(i, 747796405) + low_product(seed, 2891336453) + 1) % 2 ^ 32
  h = low_product(folded(low_product(folded(h, 16), 0x7feb352d), 15), 0x846ca68b)
  return floor(folded(h, 16) / 256) / 16777216
end

local function floats(n, value)
  local array = ffi.new("float[?]", n)
  for i = 0, value and n - 1 or -1 do
    array[i] = value(i)
  end
  return array
end

local function field(n, seed, range, least)
  return floats(n, function(i)
    return noise(i, seed) * range + least
  end)
end

-- Each gives its step, the length of its results, and the arrays of those.
local simulations = {}

function simulations.nbody(scale)
  local n, dt = 65536 / scale, 1e-3
  local x, y, z, m = field(n, 1, 1, 0), field(n, 2, 1, 0), field(n, 3, 1, 0), field(n, 4, 1 / n, 0.5 / n)
  local vx, vy, vz = floats(n), floats(n), floats(n)
  local function step()
    for i = 0, n - 1 do
      local px, py, pz, ax, ay, az = x[i], y[i], z[i], 0, 0, 0
      for j = 0, n - 1 do
        local dx, dy, dz = x[j] - px, y[j] - py, z[j] - pz
        local r2 = dx * dx + dy * dy + dz * dz + 1e-3
        local s = m[j] / (r2 * sqrt(r2))
        ax, ay, az = ax + dx * s, ay + dy * s, az + dz * s
      end
      vx[i], vy[i], vz[i] = vx[i] + ax * dt, vy[i] + ay * dt, vz[i] + az * dt
    end
    for i = 0, n - 1 do
      x[i], y[i], z[i] = x[i] + vx[i] * dt, y[i] + vy[i] * dt, z[i] + vz[i] * dt
    end
  end
  return step, n, { vx, vy, vz }
end

function simulations.raymarch(scale)
  local w, h = 3840 / scale, 2160 / scale
  local cx, cy, cz, cr = field(8, 1, 6, -3), field(8, 2, 1.5, -0.5), field(8, 3, 3, 4), field(8, 4, 0.5, 0.4)
  local function scene(x, y, z)
    local d = y + 1
    for s = 0, 7 do
      local dx, dy, dz = x - cx[s], y - cy[s], z - cz[s]
      local e = sqrt(dx * dx + dy * dy + dz * dz) - cr[s]
      local blend = max(0.25 - abs(d - e), 0)
      d = min(d, e) - blend * blend
    end
    return d
  end
  local function light(x, y, z)
    local c = scene(x, y, z)
    local nx, ny, nz = scene(x + 0.01, y, z) - c, scene(x, y + 0.01, z) - c, scene(x, y, z + 0.01) - c
    local lit = max((nx * 0.48 + ny * 0.8 - nz * 0.36) / sqrt(nx * nx + ny * ny + nz * nz), 0)
    local shade, s = 1, 0.05
    for _ = 1, 32 do
      local d = scene(x + 0.48 * s, y + 0.8 * s, z - 0.36 * s)
      shade, s = min(shade, 8 * d / s), s + max(d, 0.02)
      if shade < 0.01 or s > 8 then
        break
      end
    end
    return 0.1 + 0.9 * lit * max(shade, 0)
  end
  local function pixel(u, v)
    local k, t = 1 / sqrt(u * u + v * v + 1), 0
    local dx, dy = u * k, v * k
    for _ = 1, 96 do
      local d = scene(dx * t, dy * t, k * t)
      if d < 1e-3 then
        return light(dx * t, dy * t, k * t)
      end
      t = t + d
      if t > 30 then
        break
      end
    end
    return 0.5 + 0.3 * dy
  end
  local image = floats(w * h)
  local function step()
    for y = 0, h - 1 do
      for x = 0, w - 1 do
        image[y * w + x] = pixel((x - w * 0.5) / h, (h * 0.5 - y) / h)
      end
    end
  end
  return step, w * h, { image }
end

function simulations.stencil(scale)
  local w = 4096 / scale
  local cells, spare = field(w * w, 1, 1, 0), field(w * w, 1, 1, 0)
  local function step()
    local u, v, row = cells, spare, w
    for y = 1, row - 2 do
      for i = y * row + 1, y * row + row - 2 do
        v[i] = u[i] + 0.2 * (u[i - 1] + u[i + 1] + u[i - row] + u[i + row] - 4 * u[i])
      end
    end
    cells, spare = spare, cells
  end
  return step, w * w, { cells }
end

function simulations.cloth(scale)
  local w, dt = 1024 / scale, 0.005
  local n, count = w * w, 0
  local x, y, z = field(n, 1, 0.2, 0), field(n, 2, 0.2, 0), field(n, 3, 0.2, 0)
  local vx, vy, vz, fx, fy, fz = floats(n), floats(n), floats(n), floats(n), floats(n), floats(n)
  local from, to, rest = ffi.new("int[?]", 4 * n), ffi.new("int[?]", 4 * n), floats(4 * n)
  for i = 0, n - 1 do
    x[i], y[i] = x[i] + i % w, y[i] + floor(i / w)
    for d, dx in ipairs({ 1, 0, 1, -1 }) do
      local px, py = i % w + dx, floor(i / w) + (d == 1 and 0 or 1)
      if px >= 0 and px < w and py < w then
        from[count], to[count], rest[count] = i, py * w + px, d < 3 and 1 or 1.41421356
        count = count + 1
      end
    end
  end
  local function step()
    for e = 0, count - 1 do
      local a, b = from[e], to[e]
      local dx, dy, dz = x[b] - x[a], y[b] - y[a], z[b] - z[a]
      local r = sqrt(dx * dx + dy * dy + dz * dz)
      local s = 500 * (r - rest[e]) / r
      fx[a], fy[a], fz[a] = fx[a] + s * dx, fy[a] + s * dy, fz[a] + s * dz
      fx[b], fy[b], fz[b] = fx[b] - s * dx, fy[b] - s * dy, fz[b] - s * dz
    end
    for i = 0, n - 1 do
      vx[i], vy[i], vz[i] =
        (vx[i] + fx[i] * dt) * 0.999, (vy[i] + fy[i] * dt) * 0.999, (vz[i] + fz[i] * dt) * 0.999
      x[i], y[i], z[i] = x[i] + vx[i] * dt, y[i] + vy[i] * dt, z[i] + vz[i] * dt
      fx[i], fy[i], fz[i] = 0, 0, 0
    end
  end
  return step, n, { vx, vy, vz }
end

local steps, name = tonumber(arg[1]), arg[3]
local step, length, results = simulations[name](tonumber(arg[2]))
step()
step()
local checksum, seconds = 0, {}
for _, array in ipairs(results) do
  for i = 0, length - 1 do
    checksum = checksum + array[i] * array[i]
  end
end
for round = 1, 5 do
  local start = os.clock()
  for _ = 1, steps do
    step()
  end
  seconds[round] = (os.clock() - start) / steps
end
table.sort(seconds)
print(("%s %g %.9g"):format(name, seconds[3], checksum))
