-- Smoothed particles in a box of 48^3 cells, about 5 to a cell. Each step sorts them by cell, and then finds the
-- density and the forces of each from the particles in the 27 cells around it.
local gp = require("gpuprim")
local noise = require("bench.simulations.noise")

local floor, min, max, sqrt = math.floor, math.min, math.max, math.sqrt
local G, N = 48, 1 << 19 -- a cell's side, and the reach of a particle, are 1
local DT, STIFFNESS, REST_DENSITY, VISCOSITY = 0.01, 2, 3, 0.1

local function cell_along(p)
  return min(max(floor(p), 0), G - 1)
end

local function cell_of(px, py, pz)
  return (cell_along(pz) * G + cell_along(py)) * G + cell_along(px) + 1
end

local function drift(px, py, pz, ux, uy, uz)
  return px + ux * DT, py + uy * DT, pz + uz * DT
end

---@type bench.Simulation
return function()
  local x, y, z = gp.range(0, N - 1):transform(function(i)
    return noise(i, 1) * G, noise(i, 2) * G, noise(i, 3) * G
  end)
  local vx, vy, vz, density =
    gp.vector("f32", N), gp.vector("f32", N), gp.vector("f32", N), gp.vector("f32", N)
  local cell, first = gp.vector("i32", N), gp.vector("i32", G * G * G + 1)
  local positions, speeds = gp.zip(x, y, z), gp.zip(vx, vy, vz)
  local particles = gp.zip(positions, speeds)

  local function density_at(px, py, pz)
    local ix, iy, iz, sum = cell_along(px), cell_along(py), cell_along(pz), 0
    for cz = max(iz - 1, 0), min(iz + 1, G - 1) do
      for cy = max(iy - 1, 0), min(iy + 1, G - 1) do
        for cx = max(ix - 1, 0), min(ix + 1, G - 1) do
          local c = (cz * G + cy) * G + cx + 1
          for j = first[c], first[c + 1] - 1 do
            local dx, dy, dz = px - x[j], py - y[j], pz - z[j]
            local w = 1 - (dx * dx + dy * dy + dz * dz)
            if w > 0 then
              sum = sum + w * w * w
            end
          end
        end
      end
    end
    return sum
  end

  local function kick(px, py, pz, ux, uy, uz, own_density)
    local ix, iy, iz, ax, ay, az = cell_along(px), cell_along(py), cell_along(pz), 0, 0, 0
    for cz = max(iz - 1, 0), min(iz + 1, G - 1) do
      for cy = max(iy - 1, 0), min(iy + 1, G - 1) do
        for cx = max(ix - 1, 0), min(ix + 1, G - 1) do
          local c = (cz * G + cy) * G + cx + 1
          for j = first[c], first[c + 1] - 1 do
            local dx, dy, dz = px - x[j], py - y[j], pz - z[j]
            local r2 = dx * dx + dy * dy + dz * dz
            if r2 < 1 and r2 > 0 then
              local r = sqrt(r2)
              local weight = (1 - r) / density[j]
              local push = STIFFNESS * (own_density + density[j] - 2 * REST_DENSITY) * weight * (1 - r) / r
              local drag = VISCOSITY * weight
              ax = ax + push * dx + drag * (vx[j] - ux)
              ay = ay + push * dy + drag * (vy[j] - uy)
              az = az + push * dz + drag * (vz[j] - uz)
            end
          end
        end
      end
    end
    return ux + ax * DT, uy + ay * DT, uz + az * DT
  end

  local frame = gp.record(function()
    positions:transform(cell_of, { out = cell })
    cell:sort_by_key(particles)
    cell:lower_bound(gp.range(#first), { out = first })
    positions:transform(density_at, { out = density })
    gp.zip(particles, density):transform(kick, { out = speeds })
    particles:transform(drift, { out = positions })
  end)
  local function step()
    frame:run()
  end
  return step, speeds
end
