-- Resamples the particles of a filter by their weights, and checks the choice against a walk along
-- the weights in plain Lua.
--
-- Laid end to end, the weights cover a line. A comb with evenly spaced teeth is dropped on it at
-- random, and each tooth picks the particle it lands on. The weights are integers, since a parallel
-- sum of floats can fall by a rounding error, and a binary search needs one that never does.
local gp = require("gpuprim")
local script = dofile(arg[0]:match("^(.-)[^/]*$") .. "support/script.lua")
local _1 = gp._1

local PARTICLES, SEED = 20000, 1
local SIGHTING, BLUR = 6.5, 0.5 -- where the target was seen, and how far off that may be
local FULL_WEIGHT = 2 ^ 20

local positions = gp.range(PARTICLES):transform(gp.random.uniform(SEED, 0, 10, { type = "f64" }))
local weights = positions:transform(function(position)
  local miss = (position - SIGHTING) / BLUR
  local falloff = 1 + miss * miss / 4
  return math.floor(FULL_WEIGHT / (falloff * falloff * falloff)) -- a bell with wide skirts
end)

local ends = weights:inclusive_scan()
local total = ends[PARTICLES]
local offset = gp.random.integer(SEED + 1, 0, total - 1)(1)
local teeth = gp.range(0, PARTICLES - 1):map((_1 * total + offset):idiv(PARTICLES))
local parents = ends:upper_bound(teeth)
local resampled = positions:gather(parents)

local expected, covered = {}, 0
for particle, weight in weights:elements() do
  covered = covered + weight
  while #expected * total + offset < covered * PARTICLES do
    expected[#expected + 1] = particle
  end
end
script.check_each("parent", parents, expected)

local survivors, copies = parents:run_length_encode()
local before, after = positions:mean(), resampled:mean()
print(("%d particles, resampled on %s"):format(PARTICLES, parents:device()))
print(("%d survive, with up to %d copies each."):format(#survivors, copies:max()))
print(("Their mean moved from %.2f to %.2f."):format(before, after))
print("Every choice agrees with plain Lua.")
