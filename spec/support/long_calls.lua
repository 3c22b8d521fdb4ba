-- Calls that would run for minutes or for ever, one for each place where the library spends time or waits.
local gp = require("gpuprim")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")

local long_calls = {}

local FOREVER = { max_iterations = int64.pow2(62) }

--- Returns only for 0.
local function endless(x)
  while x ~= 0 do
    x = gp.op.bor(x * 3, 1)
  end
  return x
end

long_calls.FOREVER, long_calls.endless = FOREVER, endless

--- A view with about 40 operations for each element, which no compiler can shorten.
local function hashes(length)
  local hash = gp._1
  for k = 1, 12 do
    hash = hash:bxor(hash:shr(7)) * (2 * k + 1)
  end
  return gp.range(length):map(hash)
end

-- Each takes the options for its loops, and a factor for the length of its input.
local CALLS = {
  ["a sum of a view"] = function(_, scale)
    return gp.range(1e6 * scale * 10):sum()
  end,
  ["sums along rows"] = function(_, scale)
    return hashes(1e6 * scale):reshape(1000, 1000 * scale):sum({ axis = 2 })[1]
  end,
  ["a loop in a comparison"] = function(options)
    return gp.range(1e5):sorted(function(a, b)
      return endless(a) < b
    end, options)[1]
  end,
  ["a histogram"] = function(_, scale)
    return hashes(1e6 * scale):histogram(16, 0, int64.pow2(62)):totable()
  end,
  ["a scatter with sums"] = function(_, scale)
    return gp.scatter(1, hashes(1e6 * scale):map(gp._1:band(15) + 1), gp.vector("i64", 16), { op = "add" })[1]
  end,
  ["a selection"] = function(_, scale)
    return hashes(1e5 * scale):copy_if(gp._1:eq(0), { out = gp.vector("i64", 8) })
  end,
  ["a for_each over a grid"] = function(_, scale)
    local v = gp.vector("u32", 4096)
    gp.indices(1000 * math.min(scale, 1000), 1000 * math.min(scale, 1000)):for_each(function(y, x)
      gp.atomic.add(v, x % 4096 + 1, y)
    end)
    return v[1]
  end,
  ["loops in a sum of floats"] = function(options)
    local total = gp.vector("f32", 1)
    gp.for_each(1000, function(i)
      gp.atomic.add(total, 1, endless(i))
    end, options)
    return total[1]
  end,
  ["a loop for one element"] = function(options)
    return gp.range(1):transform(endless, options)[1]
  end,
  ["a loop for each element"] = function(options)
    return gp.range(1e6):transform(endless, options):tobytes()
  end,
  ["a loop for the last elements"] = function(options)
    return gp.range(1e6):map(gp._1:idiv(999999)):transform(endless, options):totable()
  end,
  ["loops in a short scan"] = function(options)
    return gp.range(100):map(endless):inclusive_scan(options)[1]
  end,
  ["loops in a long scan"] = function(options)
    return gp.range(1e7):map(endless):inclusive_scan(options)[1]
  end,
  ["a loop in a scan's operator"] = function(options)
    return gp.range(1e6):inclusive_scan(function(a, b)
      return a + b + endless(gp.op.shr(a, 12))
    end, { max_iterations = options.max_iterations, assume_associative = true })[1]
  end,
  ["a loop before a fault"] = function(options)
    return gp.range(3):transform(function(x)
      return gp.op.idiv(endless(x), x - 1)
    end, options)[1]
  end,
  ["loops in a future's sum"] = function(options)
    return gp.async.sum(gp.range(1e6):map(endless), options):wait()
  end,
  ["loops in a recording"] = function(options)
    local v = gp.vector("i64", 1000, 1)
    local step = gp.record(function()
      v:transform(endless, { out = v, max_iterations = options.max_iterations })
    end)
    lua_version.with_clean_up(function()
      step:free()
    end, function()
      step:run()
      gp.synchronize()
    end)
  end,
  ["calls that fill a GPU's queue"] = function(options, scale)
    local v = gp.range(1000):transform(endless, options)
    for _ = 1, scale do
      v:fill(1)
    end
    gp.synchronize()
  end,
  ["uploads behind a loop"] = function(options, scale)
    local v, bytes = gp.range(2 ^ 20):transform(endless, options), ("\0"):rep(2 ^ 23)
    for _ = 1, scale do
      gp.frombytes("i64", bytes):free()
    end
    return v[1]
  end,
}

--- A list of the calls, each with its `name` and a function `run`. Their kernels have been compiled.
function long_calls.prepare()
  local list = {}
  for name, call in pairs(CALLS) do
    local succeeded, failure = pcall(call, { max_iterations = 1 }, 1)
    assert(succeeded or failure:find("limit of iterations"), failure)
    list[#list + 1] = {
      name = name,
      run = function()
        return call(FOREVER, 1000000)
      end,
    }
  end
  table.sort(list, function(a, b)
    return a.name < b.name
  end)
  return list
end

return long_calls
