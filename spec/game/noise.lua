-- Simplex noise in two dimensions, with the usual tables: a doubled permutation from 0, and a list of gradients.
local noise = {}

local permutation = {}
for k = 0, 511 do
  permutation[k] = (k * 167 + 13) % 256
end

local gradients =
  { [0] = { 1, 1 }, { -1, 1 }, { 1, -1 }, { -1, -1 }, { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } }
local SKEW, UNSKEW = (math.sqrt(3) - 1) / 2, (3 - math.sqrt(3)) / 6

function noise.simplex(x, y)
  local skew = (x + y) * SKEW
  local i, j = math.floor(x + skew), math.floor(y + skew)
  x, y = x - i + (i + j) * UNSKEW, y - j + (i + j) * UNSKEW
  local sum = 0
  for k, corner in ipairs({ { 0, 0 }, x > y and { 1, 0 } or { 0, 1 }, { 1, 1 } }) do
    local dx, dy = x - corner[1] + (k - 1) * UNSKEW, y - corner[2] + (k - 1) * UNSKEW
    local falloff = 0.5 - dx * dx - dy * dy
    if falloff > 0 then
      local gradient = gradients[permutation[i % 256 + corner[1] + permutation[j % 256 + corner[2]]] % 8]
      sum = sum + falloff ^ 4 * (gradient[1] * dx + gradient[2] * dy)
    end
  end
  return 70 * sum
end

function noise.fractal(x, y, options)
  options = options or {}
  local sum, amplitude = 0, 1
  for _ = 1, options.octaves or 3 do
    sum = sum + amplitude * noise.simplex(x, y)
    x, y, amplitude = 2 * x, 2 * y, amplitude * (options.gain or 0.5)
  end
  return sum
end

return noise
