-- The heat equation on 4096 x 4096 cells with fixed borders. The variants read the neighbours by a flat index, by
-- gp.indices and shapes, or through shifted slices with a mask for the sides.
local gp = require("gpuprim")
local noise = require("bench.simulations.noise")

local K = 0.2

local function heat(is_inner, c, left, right, above, below)
  return is_inner and c + K * (left + right + above + below - 4 * c) or c
end

local function by_index(W, u, v)
  return function()
    v:generate(function(i)
      local x, y, c = (i - 1) % W, (i - 1) // W, u[i]
      if x == 0 or y == 0 or x == W - 1 or y == W - 1 then
        return c
      end
      return c + K * (u[i - 1] + u[i + 1] + u[i - W] + u[i + W] - 4 * c)
    end)
  end
end

local function by_shapes(W, from, to)
  local cells, u, v = gp.indices(W, W), from:reshape(W, W), to:reshape(W, W)
  local function diffuse(y, x)
    local c = u[y][x]
    if x == 1 or y == 1 or x == W or y == W then
      v[y][x] = c
    else
      v[y][x] = c + K * (u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x] - 4 * c)
    end
  end
  return function()
    cells:for_each(diffuse)
  end
end

-- The sides are no longer fixed, which changes the checksum by less than its tolerance.
local function by_clamping(W, from, to)
  local cells, u, v = gp.indices(W, W), from:reshape(W, W, { border = "clamp" }), to:reshape(W, W)
  local function diffuse(y, x)
    v[y][x] = u[y][x] + K * (u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x] - 4 * u[y][x])
  end
  return function()
    cells:for_each(diffuse)
  end
end

local function by_slices(W, u, v)
  local is_inner = gp.vector("bool", W * W):generate(function(i)
    local x = (i - 1) % W
    return x > 0 and x < W - 1
  end)
  local function at(cells, shift)
    return cells:slice(W + 1 + shift, W * W - W + shift)
  end
  local around = gp.zip(at(is_inner, 0), at(u, 0), at(u, -1), at(u, 1), at(u, -W), at(u, W))
  local options = { out = at(v, 0) }
  return function()
    around:transform(heat, options)
  end
end

---@type bench.Simulation
return function(scale, variant)
  local W = 4096 // scale
  local prepare = ({ index = by_index, shapes = by_shapes, clamped = by_clamping, slices = by_slices })[variant]
  local u = gp.vector("f32", W * W):generate(function(i)
    return noise(i - 1, 1)
  end)
  local v = u:clone()
  local forth, back = prepare(W, u, v), prepare(W, v, u)
  local function step()
    forth()
    forth, back = back, forth
  end
  return step, u -- which is the latest after an even number of steps
end
