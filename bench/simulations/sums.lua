-- 2^24 terms that are added at random places by gp.atomic.add. The variant gives their type and how many places there
-- are, as in "f32 into 2^20".
local gp = require("gpuprim")
local noise = require("bench.simulations.noise")

---@type bench.Simulation
return function(scale, variant)
  local type, bits = variant:match("^(%w+) into 2^(%d+)$")
  local sums, cast = gp.vector(type, 1 << tonumber(bits)), gp.op[type]
  local terms = gp.zip(gp.range(0, (1 << 24) // scale - 1):transform(function(i)
    return gp.op.i32(noise(i, 1) * #sums) + 1, cast(noise(i, 2) * 16)
  end))
  local function add(place, term)
    gp.atomic.add(sums, place, term)
  end
  local function step()
    terms:for_each(add)
  end
  return step, sums:map("f64")
end
