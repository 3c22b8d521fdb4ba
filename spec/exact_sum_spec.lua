-- The CPU's float sums in one pass. A recording always takes two passes, whose bits they must have.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")

local op, _1 = gp.op, gp._1

local function stored(type, n, generator)
  return gp.range(n):map(generator):cast(type)
end

--- Adds the terms to copies of `start` in both ways. Gives whether one pass was enough.
local function compare(start, places, terms, label)
  local function add_to(sums)
    gp.zip(places, terms):for_each(function(place, term)
      if place > 0 then
        gp.atomic.add(sums, place, term)
      end
    end)
  end
  local found, expected = start:clone(), start:clone()
  local launches = helpers.growth(function()
    add_to(found)
  end).launches
  local recording = gp.record(function()
    add_to(expected)
  end)
  recording:run()
  recording:free()
  helpers.assert_bytes(expected:tobytes(), found, label)
  return launches <= 4 -- two copies, a clearing and the pass
end

--- Terms of both signs, with exponents from `low` to `high`.
local function spread(seed, low, high)
  local size = op.exp2(gp.random.uniform(gp.random.split(seed, 1), low, high))
  return op.where(gp.random.uniform(gp.random.split(seed, 2)):lt(0.5), size, -size)
end

describe("float sums on the CPU", function()
  -- While it dumps a GPU's kernels, the CPU takes a GPU's two passes.
  local it = (os.getenv("GPUPRIM_DUMP_DIR") or "") == "" and it or pending

  before_each(function()
    gp.set_device("cpu")
  end)

  it("take one pass while the terms fit a window, for few places and for many", function()
    for _, type in ipairs({ "f32", "f64" }) do
      for seed, case in ipairs({ { 1, 5 }, { 7, 1000 }, { 3000, 200001 }, { 600000, 300001 } }) do
        local count, n = case[1], case[2]
        local start = gp.vector(type, count)
        local tiniest = type == "f32" and -152 or -1077
        for least, generator in pairs({
          [1] = gp.random.normal(seed) * gp.random.integer(seed + 9, 0, 1), -- half are zeros
          [0] = spread(seed, -20, 20), -- some are left out by the branch
          [-1] = spread(seed, 0, 1) * op.exp2(_1 / n * 55), -- they grow into the upper band
          [-2] = spread(seed, 0, 1) * op.exp2(_1 / n * -80), -- and shrink into the lower
          [-3] = spread(seed, tiniest, tiniest + 45), -- subnormal
        }) do
          local places = stored("i32", n, gp.random.integer(seed + 5, math.max(least, 0), count))
          assert.is_true(compare(start, places, stored(type, n, generator), type .. " " .. count), least)
        end
      end
    end
  end)

  it("have the same bits for any spread of the terms and of the former values", function()
    local outcomes = { [true] = 0, [false] = 0 }
    for seed = 1, 400 do
      local type = seed % 2 == 0 and "f32" or "f64"
      local top = type == "f32" and 127 or 1023
      local function choice(k, low, high)
        return gp.random.integer(gp.random.split(seed, 10 + k), low, high)(1)
      end
      local high = ({ 0, top + 1, 20 - top })[choice(1, 1, 3)]
      local n, count = choice(2, 1, 300), choice(3, 1, 40)
      local terms = stored(type, n, spread(seed, high - choice(4, 1, 100), high))
      local places = stored("i32", n, gp.random.integer(seed, 1, count))
      if seed % 3 == 0 then -- the large terms cancel, which shows what is lost of the small ones
        terms, places =
          gp.concat(terms, terms:map(op.where(_1:abs():gt(2 ^ (high - 30)), -_1, _1))),
          gp.concat(places, places)
      end
      local former = high + choice(5, -100, 60)
      local start = stored(type, count, spread(seed + 1000, former - 5, former) * choice(6, 0, 1) + 0.0)
      local has_one_pass = compare(start, places, terms, "seed " .. seed)
      outcomes[has_one_pass] = outcomes[has_one_pass] + 1
    end
    assert.is_true(outcomes[true] > 100 and outcomes[false] > 50)
  end)

  it("round ties to even", function()
    for type, precision in pairs({ f32 = 24, f64 = 53 }) do
      local unit = 2 ^ precision
      local terms = gp.vector(type, { unit, 1, unit + 2, 1, unit, 1, 2 ^ -12, -unit, -1 })
      local sums = gp.bincount({ 1, 1, 2, 2, 3, 3, 3, 4, 4 }, 4, { weights = terms })
      helpers.assert_vector(type, { unit, unit + 4, unit + 2, -unit }, sums)
    end
  end)

  it("take two passes when a sum would overflow its 128 bits", function()
    local n = 2 ^ 25
    local sum = gp.vector("f64", 1)
    gp.for_each(n, function(i)
      gp.atomic.add(sum, 1, i % 65536 > 1024 and 8191.0 or i % 65536 > 0 and 1.0 or 0.0)
    end)
    assert.equal(512 * (1024 + 8191 * (65536 - 1025)), sum[1])
  end)

  it("add to overlapping slices in turn", function()
    local v = gp.vector("f64", 3)
    local left, right = v:slice(1, 2), v:slice(2, 3)
    gp.for_each(2, function(i)
      gp.atomic.add(left, i, 1.5)
      gp.atomic.add(right, i, 4)
    end)
    helpers.assert_vector("f64", { 1.5, 5.5, 4 }, v)
  end)
end)
