-- Digests of the results whose bits users may have stored, and the effects of the options that
-- change no result.
local facts = require("spec.compatibility.facts")
local gp = require("gpuprim")
local _1, _2 = gp._1, gp._2

local TYPES = { "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64" }

-- Within one tile of a GPU's scan, over several, and beyond its short kernel.
local LENGTHS = { 1000, 70001, (1 << 20) + 4321 }

local function generated(type, n, generator)
  return gp.vector(type, n):generate(generator)
end

local function floats(type, n)
  return generated(type, n, gp.random.uniform(1, -1, 1, { type = type }))
end

local function integers(type, n, lo, hi)
  return generated(type, n, gp.random.integer(2, lo, hi))
end

-- Each takes a length, and returns vectors or numbers.
local calls = {}

for _, type in ipairs({ "f32", "f64" }) do
  calls["uniform " .. type] = function(n)
    return floats(type, n), generated(type, n, gp.random.uniform(-5, { type = type }))
  end
  calls["inclusive_scan " .. type] = function(n)
    return floats(type, n):inclusive_scan()
  end
  calls["exclusive_scan " .. type] = function(n)
    return floats(type, n):exclusive_scan({ init = 0.1 })
  end
  calls["reduce " .. type] = function(n)
    return floats(type, n):reduce()
  end
end

function calls.integer(n)
  return integers("i64", n, 1, 6), integers("i64", n, math.mininteger, math.maxinteger)
end

calls["inclusive_scan u8"] = function(n)
  return integers("u8", n, 0, 255):inclusive_scan({ type = "u8" })
end

calls["inclusive_scan by key, reversed"] = function(n)
  return floats("f32", n):inclusive_scan({ keys = gp.range(n):transform(_1 // 777), reverse = true })
end

calls["inclusive_scan of affine maps"] = function(n)
  return gp.zip(floats("f64", n), floats("f64", n):reversed()):inclusive_scan(function(a, b, c, d)
    return a * c, b * c + d
  end)
end

function calls.reduce_by_key(n)
  return gp.range(n):transform(_1 // 777):reduce_by_key(floats("f32", n))
end

function calls.shuffle(n)
  return gp.range(n):cast("i32"):shuffle(42)
end

calls["scatter, where the last wins"] = function(n)
  return floats("f32", n):scatter(integers("i32", n, 1, 300), gp.vector("f32", 300))
end

calls["scatter by add"] = function(n)
  return floats("f32", n):scatter(integers("i32", n, 1, 300), floats("f32", 300), { op = "add" })
end

function calls.argsort(n)
  return integers("i16", n, -99, 99):argsort()
end

function calls.histogram(n)
  return floats("f32", n):histogram(37, -0.9, 0.7)
end

local function digest_of(call, n)
  local bytes = {}
  for k, result in ipairs({ call(n) }) do
    bytes[k] = type(result) == "number" and ("%q"):format(result) or result:type() .. result:tobytes()
  end
  return facts.digest(table.concat(bytes))
end

local function as_bytes(type)
  local source = gp.vector("f64", { 0, -0.0, 1, -1.5, 255, 256, -129, 65537, 2 ^ 40, -2 ^ 63, 1 / 0, 0.1 })
  local bytes = source:cast(type):tobytes()
  return gp.frombytes(type, bytes), source:cast(type)
end

--- The last bits of normal numbers may differ between devices, so only the first ones count.
local function coarse_normals(type)
  return generated(type, 200, gp.random.normal(3, { type = type })):transform((_1 * 16):floor())
end

local function count_down(x)
  while x > 0 do
    x = x - 1
  end
  return x
end

local function raises_or_not(action)
  local succeeded = pcall(function()
    action()
    gp.synchronize()
  end)
  return succeeded and "passes" or "raises"
end

--- Each pair of calls differs in one option, which decides whether it raises.
local function effects(found)
  for _, most in ipairs({ 10, 1000 }) do
    found["100 iterations with max_turns " .. most] = raises_or_not(function()
      gp.vector("i64", { 100 }):transform(count_down, { max_turns = most })
    end)
  end
  for _, assumes in ipairs({ false, true }) do
    found["a scan by subtraction with assume_associative " .. tostring(assumes)] = raises_or_not(function()
      gp.range(2):inclusive_scan(_1 - _2, { assume_associative = assumes })
    end)
  end
  for _, size in ipairs({ 2, 3 }) do
    found["3 elements selected into an out of " .. size] = raises_or_not(function()
      gp.range(3):copy_if(_1:gt(0), { out = gp.vector("i64", size) })
    end)
  end
  found["a vector with device cpu"] = tostring(gp.vector("u8", 1, { device = "cpu" }):device() == "cpu")
end

return function()
  local found = {}
  for name, call in pairs(calls) do
    for _, n in ipairs(LENGTHS) do
      found[name .. ", " .. n] = facts.outcome(digest_of, call, n)
    end
  end
  for _, type in ipairs(TYPES) do
    found["tobytes " .. type] = facts.outcome(digest_of, as_bytes, type)
  end
  for _, type in ipairs({ "f32", "f64" }) do
    found["normal " .. type] = facts.outcome(digest_of, coarse_normals, type)
  end
  effects(found)
  return found
end
