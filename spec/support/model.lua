-- The documented behaviour in plain Lua, sharing no code with the library.
local model = {}

model.types = { "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64" }

local FORMATS = {
  bool = "B",
  i8 = "i1",
  u8 = "I1",
  i16 = "i2",
  u16 = "I2",
  i32 = "i4",
  u32 = "I4",
  i64 = "i8",
  u64 = "i8",
  f32 = "f",
  f64 = "d",
}

function model.size(type)
  return string.packsize(FORMATS[type])
end

function model.is_float(type)
  return type == "f32" or type == "f64"
end

function model.is_signed(type)
  return type:sub(1, 1) == "i"
end

function model.map(values, f)
  local results = {}
  for i = 1, #values do
    results[i] = f(values[i], i)
  end
  return results
end

function model.tabulate(n, f)
  local results = {}
  for i = 1, n do
    results[i] = f(i)
  end
  return results
end

local function number_of(value)
  return value == true and 1 or value or 0
end

local NAN = 0 / 0

function model.canonical(value)
  return value ~= value and NAN or value
end

function model.pack(type, values)
  local pieces, format = {}, FORMATS[type]
  values = type == "bool" and model.map(values, number_of) or values
  for first = 1, #values, 128 do
    local last = math.min(first + 127, #values)
    pieces[#pieces + 1] = string.pack(format:rep(last - first + 1), table.unpack(values, first, last))
  end
  return table.concat(pieces)
end

function model.unpack(type, bytes)
  return (string.unpack(FORMATS[type], bytes))
end

function model.to_f32(number)
  return (string.unpack("f", string.pack("f", number)))
end

--- Reduces a number to a type: integers wrap, and f32 rounds.
function model.wrap(type, number)
  if type == "bool" then
    return number ~= 0
  elseif model.is_float(type) then
    return type == "f32" and model.to_f32(number) or number * 1.0
  end
  local bits = 8 * model.size(type)
  local low = number & ((1 << bits) - 1)
  return model.is_signed(type) and bits < 64 and low >> (bits - 1) == 1 and low - (1 << bits) or low
end

function model.limits(type)
  if type == "bool" then
    return false, true
  elseif model.is_float(type) then
    return -math.huge, math.huge
  end
  local top_bit = 1 << (8 * model.size(type) - 1)
  local least = model.is_signed(type) and model.wrap(type, top_bit) or 0
  return least, model.wrap(type, least - 1)
end

-- Low bits that cannot matter are folded into one, so that the number is rounded only once.
local function integer_to_float(to, integer, is_unsigned)
  local sign = not is_unsigned and integer < 0 and -1 or 1
  local magnitude, dropped = integer * sign, to == "f32" and 11 or 1
  if magnitude >> (to == "f32" and 53 or 63) == 0 then
    return model.wrap(to, sign * magnitude)
  end
  local sticky = magnitude & ((1 << dropped) - 1) ~= 0 and 1 or 0
  return model.wrap(to, sign * (magnitude >> dropped | sticky) * 2.0 ^ dropped)
end

local function float_to_integer(to, number)
  local least, most = model.limits(to)
  if number ~= number then
    return 0
  elseif number <= least then
    return least
  elseif number >= (to == "u64" and 2.0 ^ 64 or most) then
    return most
  end
  return math.tointeger(number >= 2.0 ^ 63 and number - 2.0 ^ 64 or (math.modf(number)))
end

function model.cast(to, from, value)
  value = number_of(value)
  if to == "bool" or model.is_float(to) == model.is_float(from) then
    return model.wrap(to, value)
  end
  return model.is_float(to) and integer_to_float(to, value, from == "u64") or float_to_integer(to, value)
end

function model.less(type, a, b)
  if type == "u64" then
    return math.ult(a, b)
  end
  return number_of(a) < number_of(b)
end

local function extreme(type, a, b, takes_less)
  if a ~= a or b ~= b then
    return NAN
  end
  local a_is_less = model.less(type, a, b) or (a == 0 and b == 0 and 1 / a < 1 / b)
  if a_is_less == takes_less then
    return a
  end
  return b
end

function model.min(type, a, b)
  return extreme(type, a, b, true)
end

function model.max(type, a, b)
  return extreme(type, a, b, false)
end

function model.widened(type)
  return model.size(type) < 4 and "i32" or type
end

--- The operation in a type, as a function of two values.
function model.adder(type)
  if type == "f32" then
    return function(a, b)
      return model.to_f32(a + b)
    end
  end
  return function(a, b)
    return model.wrap(type, a + b)
  end
end

--- P(k) word for word from its definition, which takes time in proportion to k.
function model.pairwise(values, k, op, init)
  local function block(first, length)
    if length == 1 then
      return values[first]
    end
    return op(block(first, length // 2), block(first + length // 2, length // 2))
  end
  local result, first = init, 1
  for bit = 62, 0, -1 do
    if k >> bit & 1 == 1 then
      local total = block(first, 1 << bit)
      if result ~= nil then
        total = op(result, total)
      end
      result, first = total, first + (1 << bit)
    end
  end
  return result
end

--- P(1) to P(n), sharing the blocks between them.
function model.scan(values, op, init)
  local blocks, before, depth, prefixes = {}, { [0] = init }, 0, {}
  for k = 1, #values do
    local total, carry = values[k], k - 1
    while carry & 1 == 1 do
      total, depth, carry = op(blocks[depth], total), depth - 1, carry >> 1
    end
    depth = depth + 1
    blocks[depth] = total
    if before[depth - 1] ~= nil then
      total = op(before[depth - 1], total)
    end
    before[depth], prefixes[k] = total, total
  end
  return prefixes
end

function model.exclusive_scan(values, op, init)
  return #values == 0 and {} or table.move(model.scan(values, op, init), 1, #values - 1, 2, { init })
end

--- Seeded values over an integer type's whole range, or floats of mixed sign and size.
function model.random(type, n, seed)
  math.randomseed(seed)
  return model.tabulate(n, function()
    if type == "bool" then
      return math.random(2) == 1
    end
    return model.wrap(
      type,
      model.is_float(type) and (math.random() - 0.45) * 2.0 ^ math.random(-4, 4) or math.random(0)
    )
  end)
end

--- The values of a type at which arithmetic tends to go wrong.
function model.edges(type)
  local least, most = model.limits(type)
  if type == "bool" then
    return { false, true }
  end
  local numbers = model.is_float(type)
      and {
        0.0,
        -0.0,
        0.5,
        -0.5,
        1,
        -1,
        2,
        2.5,
        -7,
        0.1,
        127.5,
        -129,
        300,
        2.0 ^ 31,
        -2.0 ^ 31 - 1,
        2.0 ^ 32,
        2.0 ^ 63,
        1e19,
        2.0 ^ 64,
        1e-40,
        5e-324,
        3e38,
        least,
        most,
        NAN,
      }
    or {
      0,
      1,
      -1,
      2,
      -2,
      7,
      -7,
      31,
      32,
      -32,
      63,
      64,
      -64,
      100,
      1 << 32,
      (1 << 24) + 1,
      (1 << 60) + (1 << 36) + 1,
      least,
      least + 1,
      most - 1,
      most,
    }
  return model.map(numbers, function(number)
    return model.wrap(type, number)
  end)
end

--- The four output words of Philox4x32-10 for a 64-bit key and counter.
function model.philox(key, counter)
  local MASK = 0xFFFFFFFF
  local k0, k1, c0, c1, c2, c3 = key & MASK, key >> 32, counter & MASK, counter >> 32, 0, 0
  for _ = 1, 10 do
    local p0, p1 = c0 * 0xD2511F53, c2 * 0xCD9E8D57
    c0, c1, c2, c3 = (p1 >> 32) ~ c1 ~ k0, p1 & MASK, (p0 >> 32) ~ c3 ~ k1, p0 & MASK
    k0, k1 = (k0 + 0x9E3779B9) & MASK, (k1 + 0xBB67AE85) & MASK
  end
  return c0, c1, c2, c3
end

return model
