-- Quaternions, by a class library with inheritance and `init`.
local Vector = require("spec.game.vector")

local function class(parent)
  local made = { super = parent }
  made.__index = made
  return setmetatable(made, {
    __index = parent,
    __call = function(own, ...)
      local instance = setmetatable({}, own)
      instance:init(...)
      return instance
    end,
  })
end

local Tuple = class()

function Tuple:init(...)
  for k = 1, select("#", ...) do
    self[k] = select(k, ...)
  end
end

function Tuple:dot(other)
  local sum = 0
  for k = 1, #self do
    sum = sum + self[k] * other[k]
  end
  return sum
end

local Quaternion = class(Tuple)

function Quaternion:init(w, x, y, z)
  Quaternion.super.init(self, w or 1, x or 0, y or 0, z or 0)
end

function Quaternion.about(axis, angle)
  return Quaternion(math.cos(angle / 2), (axis:normalized() * math.sin(angle / 2)):unpack())
end

function Quaternion:vector()
  return Vector(self[2], self[3], self[4])
end

function Quaternion.__mul(a, b)
  local u = a:vector()
  if getmetatable(b) == Vector then
    local twice = u:cross(b) * 2
    return b + twice * a[1] + u:cross(twice)
  end
  local v = b:vector()
  return Quaternion(a[1] * b[1] - u:dot(v), (v * a[1] + u * b[1] + u:cross(v)):unpack())
end

function Quaternion:slerp(other, t)
  local cosine, sign = self:dot(other), 1
  if cosine < 0 then
    cosine, sign = -cosine, -1
  end
  local own_share, other_share = 1 - t, t
  if cosine < 0.9995 then
    local angle = math.acos(cosine)
    own_share, other_share =
      math.sin(own_share * angle) / math.sin(angle), math.sin(t * angle) / math.sin(angle)
  end
  local blend = Quaternion()
  for k, part in ipairs(self) do
    blend[k] = part * own_share + sign * other[k] * other_share
  end
  return blend
end

return Quaternion
