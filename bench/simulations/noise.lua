-- The seeded numbers that every simulation starts from. peers.cu has the same hash.
local f32 = require("gpuprim").op.f32

---@param i integer from 0
---@param seed integer
---@return number in [0, 1)
return function(i, seed)
  local h = (i * 747796405 + seed * 2891336453 + 1) & 0xffffffff
  h = ((h ~ (h >> 16)) * 0x7feb352d) & 0xffffffff
  h = ((h ~ (h >> 15)) * 0x846ca68b) & 0xffffffff
  return f32((h ~ (h >> 16)) >> 8) / 16777216
end
