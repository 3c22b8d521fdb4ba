-- Loops and stencils that read vectors by index, which the optimiser rewrites most, beside plain Lua.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local passes = require("spec.support.passes")
local assert_raises, op = helpers.assert_raises, gp.op

local LENGTH = 600

--- A vector at an offset from its alignment, and a table with the same numbers that refuses other indices.
local function numbers(length, offset)
  local elements = {}
  for k = 1, length do
    elements[k] = k * k % 101
  end
  return helpers.at_offset("i32", elements, offset or 0), setmetatable(elements, { __index = error })
end

--- Compares with Lua on the elements for which that raises nothing, and the first fault with the
--- unoptimised program's. Returns whether there is one.
local function compare(make, count, offset, label)
  local vector, table = numbers(LENGTH, offset)
  local f, plain, expected = make(vector), make(table), {}
  for i = 1, count do
    local succeeded, result = pcall(plain, i)
    if not succeeded then
      break
    end
    expected[i] = result
  end
  local function run(length)
    return gp.range(length):transform(f):cast("i32")
  end
  helpers.assert_vector("i32", expected, run(#expected), label)
  if #expected == count then
    return false
  end
  local function faulting()
    return run(#expected + 1)
  end
  local message = passes.outcome(nil, faulting)
  assert.matches(("has length %d %%(element %d,"):format(LENGTH, #expected + 1), message)
  assert.equal(passes.outcome({}, faulting), message, label)
  return true
end

--- A seeded function that picks from a list.
local function picker(seed)
  return function(list)
    seed = seed * 16807 % 2147483647
    return list[seed % #list + 1]
  end
end

-- Each makes a function from a vector and four numbers.
local LOOPS = {
  rising = function(v, a, b, c)
    return function(i)
      local sum = 0
      for j = a, b do
        sum = sum + v[j + c] * i
      end
      return sum
    end
  end,
  window = function(v, a, _, c)
    return function(i)
      local sum = 0
      for j = i + c, i + a do
        sum = sum + v[j] - v[j + 1]
      end
      return sum
    end
  end,
  stepped = function(v, a, b, c, d)
    return function(i)
      local sum = i
      for j = a, b, d do
        sum = sum + v[b - j + c]
      end
      return sum
    end
  end,
  falling = function(v, a, b, c, d)
    return function(i)
      local sum = 0
      for j = b, a, -1 do
        sum = sum + v[j * d + c] + i
      end
      return sum
    end
  end,
  guarded = function(v, a, b, c)
    return function(i)
      local sum = 0
      for j = a, b do
        if j % 5 ~= i % 7 then
          sum = sum + v[j + c + i]
        end
      end
      return sum
    end
  end,
  nested = function(v, a, _, c, d)
    return function(i)
      local sum = 0
      for row = 0, d do
        for j = v[i] + 1, v[i] + a do
          sum = sum + v[row * 100 + j + c]
        end
      end
      return sum
    end
  end,
}

local STENCILS = {
  bordered = function(v, width, _, c)
    return function(i)
      local x = (i - 1) % width
      if x == 0 or x == width - 1 or i <= width or i > LENGTH - width then
        return v[i]
      end
      return v[i - 1] + v[i + 1] + v[i - width] + v[i + width + c] - 4 * v[i]
    end
  end,
  clamped = function(v, a, b, c)
    return function(i)
      return v[math.max(i - a, 1)] - v[math.min(i + c, b)] + i
    end
  end,
  wrapped = function(v, a, b, c, d)
    return function(i)
      return v[(i * d + c) % b + 1] + v[op.idiv(i - c, a) + 1] * (i % a)
    end
  end,
  mirrored = function(v, a, b, c, d)
    return function(i)
      return i < a and v[math.abs(i - c) + 1] or v[math.abs(b - i * d) + 1]
    end
  end,
}

local function compare_all(it, makers, choices, count)
  for name, make in pairs(makers) do
    it("gives Lua's results and the unoptimised program's faults: " .. name, function()
      local pick, faults = picker(16), 0
      for trial = 1, 40 do
        local a, b, c, d = pick(choices[1]), pick(choices[2]), pick(choices[3]), pick(choices[4])
        local label = ("a = %d, b = %d, c = %d, d = %d"):format(a, b, c, d)
        local faulted = compare(function(v)
          return make(v, a, b, c, d)
        end, pick(count), trial % 4, label)
        faults = faults + (faulted and 1 or 0)
      end
      assert(faults > 0 and faults < 36, faults .. " of 40 trials fault")
    end)
  end
end

helpers.on_each_device("a loop over a vector", function(it)
  compare_all(
    it,
    LOOPS,
    { { 1, 1, 2, 9 }, { 0, 1, 8, 67, 300, 600 }, { 0, 0, 1, 3, -1 }, { 1, 2, 3, 7 } },
    { 1, 3, 40, 600 }
  )

  it("may run exactly max_iterations times, and reports a fault before that instead", function()
    local v, count = numbers(5000), nil
    local function sum(x)
      for j = 1, count do
        x = x + v[j]
      end
      return x
    end
    local function run(length, limit)
      return gp.range(length):transform(sum, { max_iterations = limit })[length]
    end
    for _, length in ipairs({ 1, 50 }) do
      for _, limit in ipairs({ 1, 7, 8, 65, 66, 4099 }) do
        count = limit
        assert.equal(length + v:slice(1, limit):reduce(), run(length, limit))
        count = limit + 1
        assert_raises("passed its limit", run, length, limit)
      end
      count = 1000000
      assert_raises("index 5001", run, length, 5001)
      assert_raises("passed its limit", run, length, 4999)
    end
  end)

  it("counts the iterations of an inner loop over all its runs", function()
    local function nested(x)
      for _ = 1, 10 do
        for j = 1, 70 do
          x = x + j
        end
      end
      return x
    end
    for _, length in ipairs({ 1, 50 }) do
      assert.equal(24851, gp.range(length):transform(nested, { max_iterations = 700 })[1])
      assert_raises("passed its limit", function()
        return gp.range(length):transform(nested, { max_iterations = 699 })[1]
      end)
    end
  end)

  it("gives rsqrt's exact bits for special numbers among ordinary ones", function()
    local x = gp.vector("f32", 100):generate(gp.random.uniform(5))
    for k, special in ipairs({ 0, 1e-42, math.huge, 1e38, 4 }) do
      x[17 * k] = special
    end
    local roots = x:transform("rsqrt")
    local function kept(of)
      return gp.range(100):transform(function(i)
        local last = op.f32(0)
        for j = 1, 100 do
          local root = of(j)
          last = j == i and root or last
        end
        return last
      end)
    end
    helpers.assert_bytes(
      roots:tobytes(),
      kept(function(j)
        return op.rsqrt(x[j])
      end),
      "rsqrt"
    )
  end)

  it("gives a reduction and a scan of few elements what a transform gives", function()
    local v = numbers(LENGTH)
    local f = LOOPS.rising(v, 1, LENGTH, 0)
    for _, length in ipairs({ 1, 5, 700, 4100 }) do
      local values = gp.range(length):transform(f)
      assert.equal(values:reduce(), gp.range(length):transform_reduce(f))
      helpers.assert_bytes(
        values:inclusive_scan():tobytes(),
        gp.range(length):transform_inclusive_scan(f),
        "scan"
      )
    end
  end)

  it("may be the first to use an input", function()
    local function late(i, x)
      local sum = 0
      for _ = 1, i do
        sum = sum + x
      end
      return sum
    end
    local both = gp.zip(gp.range(100), gp.range(101, 200))
    local expected = both:transform("mul"):tobytes()
    for _, chosen in ipairs({ {}, { "branches" } }) do
      helpers.assert_bytes(expected, passes.with(chosen, gp.transform, both, late), "late")
    end
  end)
end)

helpers.on_each_device("a stencil by index", function(it)
  compare_all(
    it,
    STENCILS,
    { { 1, 3, 100, 200, 300 }, { 1, 299, 600, 601, 700 }, { 0, 0, 1, 5, 250 }, { 1, 1, 2, -1 } },
    { 2, 599, 600 }
  )

  it("gives the bits of shifted slices across blocks and threads", function()
    local width, height = 1031, 517
    local n = width * height
    local u = gp.vector("f32", n):generate(gp.random.uniform(2))
    local by_index = gp.range(width + 1, n - width):transform(function(i)
      return u[i - width] + u[i + width] * (i % width == 0 and u[i] or u[i + 1])
    end)
    local function from(first)
      return u:slice(first, first + n - 2 * width - 1)
    end
    local by_slices = gp.zip(
      gp.range(width + 1, n - width),
      from(1),
      from(2 * width + 1),
      from(width + 1),
      from(width + 2)
    ):transform(function(i, up, down, own, right)
      return up + down * (i % width == 0 and own or right)
    end)
    helpers.assert_bytes(by_slices:tobytes(), by_index, "stencil")
  end)
end)
