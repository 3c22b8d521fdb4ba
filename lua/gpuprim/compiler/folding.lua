-- Computes integers while compiling, where the shape of the code depends on them: keys, lengths, and the bounds of
-- loops that are unrolled. All other arithmetic on numbers is left to the C part.
local compat = require("gpuprim.compat")

local folding = {}

-- Up to this size, every Lua computes a product exactly.
local LARGEST = 2 ^ 26

---@type table<string, fun(a: integer, b: integer): integer|boolean|nil>
local OPERATIONS = {
  add = function(a, b)
    return a + b
  end,
  sub = function(a, b)
    return a - b
  end,
  mul = function(a, b)
    return a * b + 0 -- which turns LuaJIT's -0 into 0
  end,
  neg = function(a)
    return 0 - a
  end,
  idiv = function(a, b)
    return b ~= 0 and compat.idiv(a, b) + 0 or nil
  end,
  mod = function(a, b)
    return b ~= 0 and a % b + 0 or nil
  end,
  abs = math.abs,
  min = math.min,
  max = math.max,
  floor = math.floor,
  ceil = math.ceil,
  to_key = math.floor,
  eq = function(a, b)
    return a == b
  end,
  lt = function(a, b)
    return a < b
  end,
  le = function(a, b)
    return a <= b
  end,
  gt = function(a, b)
    return a > b
  end,
  ge = function(a, b)
    return a >= b
  end,
}
OPERATIONS.same, OPERATIONS.for_continues = OPERATIONS.eq, OPERATIONS.lt

---@param value any
---@return boolean
local function is_small_integer(value)
  return type(value) == "number"
    and compat.math_type(value) == "integer"
    and value < LARGEST
    and value > -LARGEST
end

--- The result of an operation on constants of which one is known, if it has one here.
---@param name string
---@param operands gpuprim.Node[]
---@param takes_literals boolean? to take every constant as known
---@return (integer|boolean)?
function folding.of_known(name, operands, takes_literals)
  local a, b = operands[1], operands[2] or operands[1]
  if
    OPERATIONS[name]
    and (takes_literals or a.is_known or b.is_known)
    and a.form == "constant"
    and b.form == "constant"
  then
    if
      name == "same" and type(a.detail) == "boolean"
      or is_small_integer(a.detail) and is_small_integer(b.detail)
    then
      return OPERATIONS[name](a.detail, b.detail)
    end
  end
  return nil
end

-- Captured numbers beyond this are all alike, so that a list which grows does not compile again and again.
local LARGEST_CAPTURED = 64

---@type gpuprim.Derivation
local SMALL_VALUE = {
  label = "small value",
  compute = function(number)
    return is_small_integer(number) and math.abs(number) <= LARGEST_CAPTURED and number
  end,
}

-- No key is longer in the making, and the recursion visits a shared node each time that it is used.
local MAX_DEPTH = 8

--- The integer that a node is in every call of this variant of the function, if that is plain to see.
---@param node gpuprim.Node
---@param takes_captures boolean whether to tie the variant to the values of captured numbers
---@param depth integer?
---@return integer?
function folding.evaluate(node, takes_captures, depth)
  depth = depth or 0
  if node.form == "constant" then
    return is_small_integer(node.detail) and node.detail or nil
  elseif node.form == "capture" then
    local capture = node --[[@as gpuprim.Capture]]
    return takes_captures and capture.slot and capture.captures:fact(capture, SMALL_VALUE) or nil
  elseif node.form ~= "apply" or not node.is_untyped or not OPERATIONS[node.detail] or depth == MAX_DEPTH then
    return nil
  end
  local a = folding.evaluate(node.operands[1], takes_captures, depth + 1)
  local b = a and node.operands[2] and folding.evaluate(node.operands[2], takes_captures, depth + 1)
  local result = a and (b or not node.operands[2]) and OPERATIONS[node.detail](a, b or a)
  return is_small_integer(result) and result --[[@as integer]] or nil
end

return folding
