local cases = require("spec.support.cases")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local model = require("spec.support.model")
local assert_raises = helpers.assert_raises

local INF, NAN = math.huge, 0 / 0

local function combine(name, target, places, terms, options)
  local atomic = gp.atomic[name]
  gp.zip(places, terms):for_each(function(place, x)
    atomic(target, place, x)
  end, options)
  return target
end

--- The sum of the terms, in a place that holds `start`.
local function sum_of(type, terms, start)
  return combine("add", gp.vector(type, { start or 0 }), gp.constant(1, #terms), gp.vector(type, terms))
end

helpers.on_each_device("gp.atomic", function(it)
  it("gives for every type what a scatter with that operator gives", function()
    local places = gp.vector("i32", 20000):generate(gp.random.integer(1, 1, 1500))
    for _, type in ipairs({ "bool", "i8", "u16", "i32", "u32", "i64", "u64", "f32", "f64" }) do
      local terms = gp.range(20000):map(gp.random.integer(2, -100, 100)):cast(type)
      local start = gp.range(1501):map(gp.random.integer(3, -100, 100)):cast(type)
      local names = type == "bool" and "band bor bxor" or model.is_float(type) and "add min max"
      for name in (names or "add min max band bor bxor"):gmatch("%S+") do
        local expected = terms:scatter(places, start:clone(), { op = name })
        helpers.assert_bytes(
          expected:tobytes(),
          combine(name, start:clone(), places, terms),
          name .. " " .. type
        )
      end
    end
  end)

  it("counts in narrow elements at the very ends of a slice", function()
    for _, type in ipairs({ "u8", "i16" }) do
      local whole = gp.vector(type, 9)
      combine("add", whole:slice(2, 7), gp.range(3006):map(gp._1 % 6 + 1), gp.constant(1, 3006))
      local count = type == "u8" and 501 % 256 or 501
      assert.same({ 0, count, count, count, count, count, count, 0, 0 }, whole:totable())
    end
  end)

  it("finds the same least and greatest float in any order", function()
    local negative_zero, other_nan = 1 / -INF, gp.frombytes("f32", model.pack("u32", { 0xffc00123 }))
    local zeros, nans =
      gp.vector("f32", { 0, negative_zero }), gp.vector("f32", { 1, NAN }):append(other_nan):append({ 1 })
    for name, zero in pairs({ min = negative_zero, max = 0 }) do
      local function extreme(terms)
        return combine(name, terms:slice(1, 1):clone(), gp.constant(1, #terms - 1), terms:slice(2))
      end
      helpers.assert_vector("f32", { zero }, extreme(zeros))
      helpers.assert_vector("f32", { zero }, extreme(zeros:reversed()))
      helpers.assert_vector("f32", { NAN }, extreme(nans))
      helpers.assert_bytes(extreme(nans):tobytes(), extreme(nans:reversed()), name)
    end
  end)

  it("takes a row of a shape, in branches and loops", function()
    local m = gp.vector("f32", 6):reshape(2, 3)
    gp.for_each(6, function(i)
      for x = 1, 3 do
        if x <= i then
          gp.atomic.add(m[i % 2 + 1], x, 0.5)
        end
      end
    end)
    assert.same({ 1.5, 1.5, 1, 1.5, 1, 1 }, m:totable())
  end)

  it("hands out slots with `fast`", function()
    local count, slots = gp.vector("i32", 1), gp.vector("i64", 50000)
    local function claim(i)
      if i % 2 == 0 then
        slots[gp.atomic.add(count, 1, 1) + 1] = i
      end
    end
    gp.for_each(100000, claim, { fast = true })
    assert.equal(50000, count[1])
    assert.is_true(slots:sort():equal(gp.range(2, 100000, 2)))
    assert_raises("fast", gp.for_each, 100000, claim)
  end)

  it("refuses a call that also reads or writes the vector, or combines in two ways", function()
    local v = gp.vector("i32", 4)
    local part = v:slice(2)
    for _, other in ipairs({
      function(i)
        gp.atomic.add(v, i, v[i])
      end,
      function(i)
        part[i] = 1
      end,
      function(i)
        gp.atomic.max(v, i, 1)
      end,
    }) do
      assert_raises({ "gp.atomic.", "so it cannot also" }, gp.for_each, 2, function(i)
        gp.atomic.add(v, i, 1)
        other(i)
      end)
    end
    assert.equal(0, v:sum())
    assert_raises(
      "integers or bools, not of f32",
      combine,
      "bor",
      gp.vector("f32", 1),
      gp.range(1),
      gp.range(1)
    )
  end)

  it("works outside an operator too, on a vector or a list", function()
    local v, list = gp.vector("f32", { 1, 2 }), { 1, 2 }
    gp.atomic.add(v, 2, 0.5)
    gp.atomic.max(list, 1, 7)
    assert.same({ { 1, 2.5 }, { 7, 2 } }, { v:totable(), list })
  end)
end)

helpers.on_each_device("an atomic sum of floats", function(it, device)
  local N = 200000

  --- Terms of both signs, whose sizes range over 2^60.
  local function wide_terms(type, options)
    local size, sign = gp.random.uniform(5, -30, 30), gp.random.uniform(6, -1, 1)
    return gp.vector(type, N, options):generate(gp.op.exp2(size) * sign)
  end

  it("has the same bits for any order of the elements, and on the CPU", function()
    for _, type in ipairs({ "f32", "f64" }) do
      for _, count in ipairs({ 1, 100, 70000 }) do
        local function sums(on, seed)
          local order = gp.range(N, { device = on }):clone()
          order = seed and order:shuffle(seed) or order
          local places = order:map(gp.random.integer(7, 1, count))
          local terms = wide_terms(type, { device = on }):gather(order)
          return combine("add", gp.vector(type, count, 0.1, { device = on }), places, terms)
        end
        local expected = sums("cpu"):tobytes()
        for seed = 1, 2 do
          helpers.assert_bytes(expected, sums(device, seed), type .. " " .. count)
        end
      end
    end
  end)

  it("is the exact sum, rounded once", function()
    -- Whole numbers below 2^40, whose sums Lua's floats hold exactly.
    local terms =
      gp.range(3000):map(gp.op.floor(gp.op.exp2(gp.random.uniform(8, 0, 40))) * (gp._1 % 3 - 1)):cast("f32")
    local places, exact = cases.picks(cases.indices(20), 3000, 9), {}
    for k, term in ipairs(terms:totable()) do
      exact[places[k]] = (exact[places[k]] or 0.0) + term
    end
    local found = combine("add", gp.vector("f32", 20), gp.vector("i32", places), terms)
    helpers.assert_bytes(gp.vector("f64", exact):cast("f32"):tobytes(), found)
    helpers.assert_vector("f32", { 2 ^ 24 + 2 }, sum_of("f32", { 2 ^ 24, 1, 2 ^ -40 }))
    helpers.assert_vector("f32", { 2 ^ 24 }, sum_of("f32", { 2 ^ 24, 0.5, 0.5 }))
    helpers.assert_vector(
      "f64",
      { 1 },
      sum_of(
        "f64",
        model.map(cases.indices(10), function()
          return 0.1
        end)
      )
    )
  end)

  it("keeps a small sum beside a huge one", function()
    for type, size in pairs({ f32 = 2 ^ 120, f64 = 2 ^ 1000 }) do
      local terms = gp.vector(type, { size, 1 / size, size, 3 / size })
      local found = combine("add", gp.vector(type, 2), gp.vector("i32", { 1, 2, 1, 2 }), terms)
      helpers.assert_vector(type, { 2 * size, 4 / size }, found)
    end
  end)

  it("keeps what is left when large terms cancel, or overflow on the way", function()
    helpers.assert_vector("f32", { 1.25 }, sum_of("f32", { 1e20, 1.25, -1e20 }))
    helpers.assert_vector("f64", { 0.1 }, sum_of("f64", { 0.1, -1e20 }, 1e20))
    helpers.assert_vector("f32", { 2 ^ 127 }, sum_of("f32", { 2 ^ 127, 2 ^ 127, -2 ^ 127 }))
    helpers.assert_vector("f32", { 3 * 2 ^ -149 }, sum_of("f32", { 2 ^ -149, 2 ^ -148 }))
    helpers.assert_vector("f32", { 0 }, sum_of("f32", { 5, -5 }))
  end)

  it("treats infinities, NaN and zeros as a loop does", function()
    local negative_zero = 1 / -INF
    for _, type in ipairs({ "f32", "f64" }) do
      local most = type == "f32" and 2 ^ 127 or 2 ^ 1023
      for k, case in ipairs({
        { INF, { 1, INF, INF } },
        { -INF, { most, -INF } },
        { NAN, { INF, 1, -INF } },
        { NAN, { 1, NAN } },
        { NAN, { -INF }, INF },
        { NAN, { 1 }, NAN },
        { INF, { -5 }, INF },
        { -INF, { -most, -most } },
        { negative_zero, { negative_zero }, negative_zero },
        { 0, { 0 }, negative_zero },
      }) do
        helpers.assert_vector(type, { case[1] }, sum_of(type, case[2], case[3]), type .. " case " .. k)
      end
    end
  end)

  it("leaves the call's other effects to happen once", function()
    local v, visits, total = gp.range(100):cast("f32"), gp.vector("i32", 1), gp.vector("f32", 2)
    gp.for_each(100, function(i)
      v[i] = v[i] * 2
      gp.atomic.add(visits, 1, 1)
      gp.atomic.add(total, i % 2 + 1, v[i])
    end)
    assert.same({ 10100, 100, { 5100, 5000 } }, { v:sum(), visits[1], total:totable() })
  end)
end)
