-- Set operations with values, of every type, and with each kind of `out`. searching_spec.lua has the plain ones.
local cases = require("spec.support.cases")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local numpy = require("spec.support.numpy")
local primitives = require("spec.support.primitives")
local assert_vector, assert_raises = helpers.assert_vector, helpers.assert_raises
local gather, joined, sorted = primitives.gather, primitives.joined, primitives.sorted

local NAN = 0 / 0

local function ints(list)
  return gp.vector("i32", list)
end

--- The indices, in a followed by b, of the elements that the operation keeps.
local function kept_indices(name, a, b, precedes)
  local both, indices = joined(a, b), cases.indices(#a + #b)
  local of_a, of_b = table.move(indices, 1, #a, 1, {}), table.move(indices, #a + 1, #both, 1, {})
  return primitives.set_operation(name, of_a, of_b, function(i, j)
    return precedes(both[i], both[j])
  end)
end

helpers.on_each_device("a set operation by key", function(it)
  local function check(form, a, b, label)
    local both, indices = joined(a, b), ints(cases.indices(#a + #b))
    local keys1, keys2 = form.make(a), form.make(b)
    for _, name in ipairs(primitives.set_operations) do
      local kept = kept_indices(name, a, b, primitives.precedes("i32"))
      local results = { gp[name .. "_by_key"](keys1, keys2, indices:slice(1, #a), indices:slice(#a + 1)) }
      local values = form:check(gather(both, kept), name .. ", " .. label, lua_version.unpack(results))
      assert_vector("i32", kept, values, name .. ", " .. label)
    end
  end

  for _, form in ipairs({ cases.vector, cases.zip }) do
    it("takes the same ones among equal keys as C++ does, for " .. form.name, function()
      for _, lengths in ipairs({
        { 0, 0 },
        { 0, 3 },
        { 1, 0 },
        { 1, 1 },
        { 9000, 8001 },
        { 40, 5000 },
        { 5000, 3 },
      }) do
        for _, spread in ipairs({ 0, 2, 300, 9000 }) do
          local a = sorted("i32", cases.runs(lengths[1], 1, spread, 1))
          local b = sorted("i32", cases.runs(lengths[2], 1, spread, 2))
          check(form, a, b, table.concat(lengths, " and ") .. ", spread " .. spread)
        end
      end
    end)
  end

  it("never parts a pair at the end of a tile", function()
    for _, size in ipairs({ 3967, 2 * 3967, 16384 }) do
      for length = size - 1, size + 1 do
        local half = math.floor(length / 2)
        check(cases.vector, cases.indices(length - half), cases.indices(half), length .. " elements")
        check(cases.vector, joined({ 0 }, cases.indices(half)), cases.indices(half + 1), length .. " shifted")
      end
    end
  end)

  for k, type in ipairs(model.types) do
    local value_type, descending = model.types[#model.types + 1 - k], k % 2 == 0
    it("orders " .. type .. " keys, with " .. value_type .. " values", function()
      local pool = joined(model.edges(type), model.is_float(type) and { -NAN } or {})
      local a = sorted(type, cases.picks(pool, 2303, 1), descending)
      local b = sorted(type, cases.picks(pool, 2306, 2), descending)
      local x, y = model.random(value_type, #a, 3), model.random(value_type, #b, 4)
      for _, name in ipairs(primitives.set_operations) do
        local kept = kept_indices(name, a, b, primitives.precedes(type, descending))
        local keys, values = gp[name .. "_by_key"](
          gp.vector(type, a),
          (helpers.at_offset(type, b, 1)),
          (helpers.at_offset(value_type, x, 3)),
          gp.vector(value_type, y),
          { descending = descending }
        )
        assert_vector(type, gather(joined(a, b), kept), keys, name)
        assert_vector(value_type, gather(joined(x, y), kept), values, name)
      end
    end)
  end

  it("needs no values of b where it keeps none", function()
    local a, b, values = ints({ 3, 2, 2 }), ints({ 2, 1 }), gp.vector("u8", { 10, 20, 30 })
    local function second(...)
      return (select(2, ...))
    end
    assert_vector("u8", { 20 }, second(a:set_intersection_by_key(b, values, { descending = true })))
    assert_vector("u8", { 20 }, second(a:set_intersection_by_key(b, values, "gt")))
    assert_vector("u8", { 20 }, second(a:set_intersection_by_key(b, values, nil, "gt")))
    assert_vector("u8", { 10, 30 }, second(a:set_difference_by_key(b, values, b, { descending = true })))
    assert_vector("u8", { 20 }, second(a:set_intersection_by_key(b, values, "lt", { descending = true })))
    assert_raises("'values2'", gp.set_union_by_key, a, b, values)
    assert_raises({ "'values2'", "wrong length" }, gp.set_difference_by_key, a, b, values, values)
    assert_raises({ "'values1'", "wrong length" }, gp.set_difference_by_key, a, b, b)
    assert_raises("'values2'", gp.set_difference_by_key, a, b, values, 5, "gt")
  end)

  it("compares keys of two types exactly, and carries zips", function()
    local a, b = ints({ 1, 2 ^ 24, 2 ^ 24 + 1 }), gp.vector("f32", { 0.5, 2 ^ 24 })
    local keys, first, second = a:set_difference_by_key(b, gp.zip(gp.range(3), a))
    assert_vector("f64", { 1, 2 ^ 24 + 1 }, keys)
    assert_vector("i64", { 1, 3 }, first)
    assert_vector("i32", { 1, 2 ^ 24 + 1 }, second)
    keys, first = a:set_union_by_key(b, gp.vector("u8", { 1, 2, 3 }), gp.vector("i8", { -1, -2 }))
    assert_vector("f64", { 0.5, 1, 2 ^ 24, 2 ^ 24 + 1 }, keys)
    assert_vector("i16", { -1, 1, 2, 3 }, first)
  end)
end)

helpers.on_each_device("a set operation's result", function(it)
  it("is NumPy's, where no element repeats", function()
    local NUMPY_NAMES = { "union1d", "intersect1d", "setdiff1d", "setxor1d" }
    local questions, found = {}, {}
    for k, type in ipairs({ "u8", "i16", "i32", "f32", "i64", "f64" }) do
      local function distinct(seed)
        return gp.vector(type, 40000):generate(gp.random.integer(seed, 0, 30000)):sort():unique()
      end
      local a, b = distinct(k), distinct(k + 10)
      for n, name in ipairs(primitives.set_operations) do
        questions[#questions + 1] = { "np." .. NUMPY_NAMES[n] .. "(a, b)", a = a, b = b }
        found[#found + 1] = gp[name](a, b)
      end
    end
    for k, answer in ipairs(numpy.evaluate(questions)) do
      assert.is_true(answer[1]:tobytes() == found[k]:tobytes(), questions[k][1] .. " of " .. found[k]:type())
    end
  end)

  it("is right for millions of elements", function()
    local n = 3000000
    local twos, threes = gp.range(2, n, 2):clone(), gp.range(3, n, 3):clone()
    local by_two, by_three = (gp._1 % 2):eq(0), (gp._1 % 3):eq(0)
    assert.is_true(twos:set_union(threes):equal(gp.range(n):copy_if(by_two:bor(by_three))))
    assert.is_true(twos:set_intersection(threes):equal(gp.range(6, n, 6)))
  end)

  it("goes to any `out`, and its length to any `count`", function()
    local a, b = ints({ 1, 2, 2, 5 }), ints({ 2, 3 })
    local wide, strided, count = gp.vector("f64", 6, -1), gp.vector("i32", 11), gp.vector("u8", 1)
    assert.equal(wide, a:set_union(b, { out = wide, count = count }))
    assert_vector("f64", { 1, 2, 2, 3, 5, -1 }, wide)
    assert_vector("u8", { 5 }, count)
    a:set_union(b, { out = strided:strided(2) })
    assert_vector("i32", { 1, 0, 2, 0, 2, 0, 3, 0, 5, 0, 0 }, strided)
    a:set_difference(b, { out = gp.discard, count = count })
    assert_vector("u8", { 3 }, count)
    a:set_difference_by_key(b, gp.range(4), { out = gp.zip(gp.discard, wide), count = count })
    assert_vector("f64", { 1, 3, 4, 3, 5, -1 }, wide)
    assert_raises("one part for each", gp.set_union, a, b, { out = gp.zip(a, strided:slice(1, 4)) })
    assert_raises("overlap", gp.set_union_by_key, a, b, a, b, { out = gp.zip(strided, strided) })
    assert_raises(
      "overlap",
      gp.merge_by_key,
      a,
      b,
      a,
      b,
      { out = gp.zip(strided:slice(1, 6), strided:slice(6)) }
    )
  end)

  it("needs a `count` only as wide as the longest possible result", function()
    local v, out, count = ints(cases.indices(200)), gp.vector("i32", 400), gp.vector("u8", 1)
    v:set_intersection(v, "lt", { out = out, count = count })
    assert_vector("u8", { 200 }, count)
    assert_raises("u8 cannot count up to 400", gp.set_union, v, v, { out = out, count = count })
  end)

  it("needs no memory beyond its own, even for views", function()
    local twos, threes = gp.range(2, 60000, 2), gp.range(3, 60000, 3)
    cases.within_memory(100000, function()
      assert_vector("i64", gp.range(6, 60000, 6):totable(), twos:set_intersection(threes))
    end)
  end)

  it("needs no more iterations for a zip than a binary search takes", function()
    local zip = gp.zip(gp.range(100), gp.range(100))
    assert_vector("i64", cases.indices(100), (zip:set_union(zip, { max_iterations = 8 })))
  end)

  it("is a fault that names the first element out of order, whatever the rest is", function()
    local rising, noise = gp.range(100000):cast("i32"), ints(model.random("i32", 60000, 1))
    local spoilt = rising:clone()
    gp.copy(noise, spoilt:slice(40001))
    spoilt[40001] = 0
    local out, check_guards = cases.guarded(1000)
    for _, name in ipairs(primitives.set_operations) do
      for place, inputs in pairs({ first = { spoilt, spoilt }, second = { rising, spoilt } }) do
        local message = "element 40001 of the " .. place .. " input"
        assert_raises(message, gp[name], inputs[1], inputs[2], { out = out })
      end
    end
    check_guards()
  end)
end)
