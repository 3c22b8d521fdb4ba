-- A vector class as a game has it. It knows nothing of gpuprim.

---@class vec3
---@field x number
---@field y number
---@field z number
---@operator add(vec3): vec3
---@operator sub(vec3): vec3
---@operator mul(number): vec3
---@operator unm: vec3
local vec3 = {}
vec3.__index = vec3

---@param x number
---@param y number
---@param z number
---@return vec3
local function new(x, y, z)
  return setmetatable({ x = x, y = y, z = z }, vec3)
end

function vec3.__add(a, b)
  return new(a.x + b.x, a.y + b.y, a.z + b.z)
end

function vec3.__sub(a, b)
  return new(a.x - b.x, a.y - b.y, a.z - b.z)
end

function vec3.__mul(a, factor)
  return new(a.x * factor, a.y * factor, a.z * factor)
end

function vec3.__unm(a)
  return new(-a.x, -a.y, -a.z)
end

---@param other vec3
---@return number
function vec3:dot(other)
  return self.x * other.x + self.y * other.y + self.z * other.z
end

---@param b vec3
---@return vec3
function vec3:cross(b)
  return new(self.y * b.z - self.z * b.y, self.z * b.x - self.x * b.z, self.x * b.y - self.y * b.x)
end

---@return number
function vec3:len()
  return math.sqrt(self:dot(self))
end

---@return vec3
function vec3:normalized()
  return self * (1 / self:len())
end

---@return number x, number y, number z
function vec3:unpack()
  return self.x, self.y, self.z
end

return new
