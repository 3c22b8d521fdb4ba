-- A vector class as games write it: operators for numbers on either side, checked arguments, and methods both with
-- and without a copy.
local Vector = {}
Vector.__index = Vector

local function is_vector(value)
  return type(value) == "table" and getmetatable(value) == Vector
end

local function new(x, y, z)
  if type(x) == "table" then
    x, y, z = x.x or x[1], x.y or x[2], x.z or x[3]
  elseif x and not y then
    y, z = x, x
  end
  assert(x == nil or type(x) == "number", "x must be a number, not " .. type(x))
  return setmetatable({ x = x or 0, y = y or 0, z = z or 0 }, Vector)
end

setmetatable(Vector, {
  __call = function(_, ...)
    return new(...)
  end,
})

Vector.zero, Vector.up = new(), new(0, 1, 0)

function Vector.__add(a, b)
  assert(is_vector(a) and is_vector(b), "can only add vectors")
  return new(a.x + b.x, a.y + b.y, a.z + b.z)
end

function Vector.__sub(a, b)
  return a + -b
end

function Vector.__unm(a)
  return new(-a.x, -a.y, -a.z)
end

function Vector.__mul(a, b)
  if type(a) == "number" then
    return b * a
  elseif is_vector(b) then
    return new(a.x * b.x, a.y * b.y, a.z * b.z)
  end
  return new(a.x * b, a.y * b, a.z * b)
end

function Vector.__div(a, b)
  if type(b) ~= "number" then
    error(("cannot divide a vector by a %s"):format(type(b)), 2)
  end
  return new(a.x / b, a.y / b, a.z / b)
end

function Vector.__mod(a, b)
  return a:map(function(part)
    return part % b
  end)
end

function Vector.__eq(a, b)
  return a.x == b.x and a.y == b.y and a.z == b.z
end

function Vector.__lt(a, b)
  return a:dot(a) < b:dot(b)
end

function Vector.__le(a, b)
  return a:dot(a) <= b:dot(b)
end

function Vector:unpack()
  return self.x, self.y, self.z
end

function Vector:clone()
  local copy = {}
  for key, value in pairs(self) do
    copy[key] = value
  end
  return setmetatable(copy, getmetatable(self))
end

function Vector:map(f)
  return new(f(self.x), f(self.y), f(self.z))
end

function Vector:dot(other)
  return self.x * other.x + self.y * other.y + self.z * other.z
end

function Vector:cross(b)
  return new(self.y * b.z - self.z * b.y, self.z * b.x - self.x * b.z, self.x * b.y - self.y * b.x)
end

function Vector:len()
  return math.sqrt(self:dot(self))
end

function Vector:scale_in_place(factor)
  for _, axis in ipairs({ "x", "y", "z" }) do
    self[axis] = self[axis] * factor
  end
  return self
end

function Vector:normalized()
  local length = self:len()
  if length == 0 then
    return Vector.zero
  end
  return self:clone():scale_in_place(1 / length)
end

function Vector:trimmed(longest)
  return self:len() > longest and self:normalized() * longest or self
end

function Vector:reflected(normal)
  return self - 2 * self:dot(normal) * normal
end

return Vector
