-- Binary searches, merges and set operations.
local cases = require("spec.support.cases")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local model = require("spec.support.model")
local primitives = require("spec.support.primitives")
local idiv, pow2 = int64.idiv, int64.pow2
local _1 = gp._1
local assert_vector, property = helpers.assert_vector, cases.property
local gather, joined, sorted = primitives.gather, primitives.joined, primitives.sorted

local NAN = 0 / 0
local RISES = primitives.precedes("i32")

local function check_searches(seq, needles, list, needle_list, precedes, options, label)
  local lower = primitives.bounds(list, needle_list, precedes)
  local upper = primitives.bounds(list, needle_list, precedes, true)
  local is_present = model.map(lower, function(first, k)
    return first < upper[k]
  end)
  assert_vector("i64", lower, seq:lower_bound(needles, options), label)
  assert_vector("i64", upper, seq:upper_bound(needles, options), label)
  assert_vector("bool", is_present, seq:binary_search(needles, options), label)
end

helpers.on_each_device("a search", function(it)
  property(it, "finds each needle's bounds", function(form, list, label)
    local haystack, needles =
      sorted("i32", list), joined(cases.runs(300, 1, 320), { -pow2(20), pow2(20), 6, 9 })
    check_searches(form.make(haystack), form.make(needles), haystack, needles, RISES, nil, label)
  end)

  for type, descending in pairs({ u64 = false, f32 = true }) do
    it("finds the extremes of " .. type .. (descending and " in falling order" or ""), function()
      local needles = model.edges(type)
      local list = sorted(type, cases.picks(needles, 40, 1), descending)
      local precedes, options = primitives.precedes(type, descending), { descending = descending }
      check_searches(gp.vector(type, list), gp.vector(type, needles), list, needles, precedes, options, type)
    end)
  end

  it("takes no needles, or one as a Lua value", function()
    local v = gp.vector("i32", { 1, 3, 3, 7 })
    assert_vector("i64", {}, v:lower_bound(gp.vector("i32", 0)))
    assert.same({ 2, 5, 4 }, { v:lower_bound(3), v:lower_bound(8), v:lower_bound(3.5) })
    assert.equal(3, gp.async.upper_bound(gp.zip(v, gp.range(4)), { 3, 2 }):wait())
  end)

  it("takes a list of needles, each of which finds what it would alone", function()
    local v = gp.vector("i32", { 1, 3, 3, 7 })
    assert_vector("i64", { 2, 5, 4 }, v:lower_bound({ 3, 8, 3.5 }))
    assert_vector("i64", { 4 }, gp.async.upper_bound(v, { 3 }, { stream = gp.stream() }):wait())
    assert_vector("bool", {}, v:binary_search({}))
    assert_vector("i64", { 2 }, v:reversed():lower_bound({ 3 }, "gt"))
    local floats = gp.vector("f32", { 0.1, pow2(24) })
    assert_vector("bool", { true, true, false }, floats:binary_search({ 0.1, pow2(24), pow2(24) + 1 }))
    assert_vector("i64", { 1, 2 }, gp.vector("u64", { 5, -1 }):lower_bound({ 5, -1 }))
    helpers.assert_raises("'needles'", gp.lower_bound, v, { 1, "x" })
    helpers.assert_raises("'needles'", gp.lower_bound, v, { descending = true })
  end)

  it("may write over its input", function()
    local v = gp.range(70000):map(_1 * 2):cast("i32")
    v:lower_bound(v, { out = v })
    assert_vector("i32", cases.indices(70000), v)
  end)

  it("gives the CPU's answer for input that is not sorted", function()
    local list, needles = cases.runs(5000, 1, 300), cases.runs(999, 1, 300)
    local function search(device)
      local place = { device = device }
      return gp.vector("i32", list, place):lower_bound(gp.vector("i32", needles, place))
    end
    local found = search(gp.device())
    assert_vector("i64", search("cpu"):totable(), found)
    assert.is_true(found:to("cpu"):min() >= 1 and found:to("cpu"):max() <= #list + 1)
  end)
end)

helpers.on_each_device("a merge", function(it)
  --- The values are the elements' indices in a followed by b.
  local function check_merges(form, a, b, label)
    local both = joined(a, b)
    local order, indices = primitives.argsort("i32", both), gp.vector("i32", cases.indices(#both))
    local expected, keys1, keys2 = gather(both, order), form.make(a), form.make(b)
    form:check(expected, label, keys1:merge(keys2))
    local values =
      form:check(expected, label, keys1:merge_by_key(keys2, indices:slice(1, #a), indices:slice(#a + 1)))
    assert_vector("i32", order, values, label)
  end

  property(it, "puts a's elements before their equals in b", function(form, list, label)
    local a, b = sorted("i32", list), sorted("i32", cases.runs(#list % 5000, 2, 40))
    check_merges(form, a, b, label)
    if #a < 10000 then
      check_merges(form, b, a, label)
      check_merges(form, a, {}, label)
      check_merges(form, {}, a, label)
    end
  end)

  it("is right around the ends of tiles and chunks", function()
    for _, size in ipairs({ 2304, 3840, 2 * 3840, 65536 }) do
      for n = size - 1, size + 1 do
        local a, b =
          sorted("i32", cases.runs(idiv(n, 3), 1, 900)), sorted("i32", cases.runs(n - idiv(n, 3), 1, 900))
        check_merges(cases.vector, a, b, n .. " elements")
      end
    end
  end)

  it("takes all of one input first, if they do not interleave", function()
    local low, high = cases.picks({ -1 }, 10000, 0), cases.indices(9000)
    check_merges(cases.vector, low, high, "a first")
    check_merges(cases.vector, high, low, "b first")
  end)

  for k, type in ipairs(model.types) do
    local value_type = model.types[#model.types + 1 - k]
    it("orders " .. type .. " keys in both directions, with " .. value_type .. " values", function()
      for _, descending in ipairs({ false, true }) do
        local pool = joined(model.edges(type), model.is_float(type) and { -NAN } or {})
        local a, b =
          sorted(type, cases.picks(pool, 2303, 1), descending),
          sorted(type, cases.picks(pool, 2306, 2), descending)
        local x, y = model.random(value_type, #a, 3), model.random(value_type, #b, 4)
        local order = primitives.argsort(type, joined(a, b), descending)
        local keys, values = gp.merge_by_key(
          gp.vector(type, a),
          (helpers.at_offset(type, b, 1)),
          (helpers.at_offset(value_type, x, 3)),
          gp.vector(value_type, y),
          { descending = descending }
        )
        assert_vector(type, gather(joined(a, b), order), keys)
        assert_vector(value_type, gather(joined(x, y), order), values)
      end
    end)
  end

  it("gives the common type, and carries zips", function()
    local a, b = gp.vector("u8", { 1, 200 }), gp.vector("i8", { -5, 1 })
    local x, y = gp.vector("f32", { 10, 20 }), gp.vector("f32", { 30, 40 })
    local keys, first, second = gp.merge_by_key(a, b, gp.zip(x, y), gp.zip(y, x))
    assert_vector("i16", { -5, 1, 1, 200 }, keys)
    assert_vector("f32", { 30, 10, 40, 20 }, first)
    assert_vector("f32", { 10, 30, 20, 40 }, second)
  end)

  it("is right for millions of elements", function()
    local n = 1500001
    local odd = gp.range(1, 2 * n, 2):clone()
    local even = gp.range(2, 2 * n, 2):clone()
    local merged = even:merge(odd)
    assert.is_true(merged:equal(gp.range(2 * n)))
  end)

  it("writes to any `out`, and nothing around it", function()
    local a, b = sorted("i32", cases.runs(5000, 1, 900)), sorted("i32", cases.runs(4001, 1, 900))
    local expected, out, check_guards = sorted("i32", joined(a, b)), cases.guarded(9001)
    local future =
      gp.async.merge(gp.vector("i32", a), gp.vector("i32", b), { out = out, stream = gp.stream() })
    assert.equal(out, future:wait())
    assert_vector("i32", expected, out)
    gp.copy(joined(a, b), out)
    assert_vector("i32", expected, gp.merge(out:slice(1, #a), out:slice(#a + 1), { out = out }))
    check_guards()
    local small, strided = gp.vector("i32", { 1, 2 }), gp.vector("i32", 7)
    gp.merge(small, small, { out = strided:strided(2) })
    assert_vector("i32", { 1, 0, 1, 0, 2, 0, 2 }, strided)
  end)
end)

helpers.on_each_device("a set operation", function(it)
  local function check(name, form, a, b, label)
    form:check(
      primitives.set_operation(name, a, b, RISES),
      name .. ", " .. label,
      gp[name](form.make(a), form.make(b))
    )
  end

  for _, name in ipairs(primitives.set_operations) do
    it(name .. " keeps as many equals as C++ does", function()
      for _, case in ipairs(cases.slice.lists) do
        local a = sorted("i32", case[2])
        for _, b in ipairs({ {}, a, sorted("i32", cases.runs(idiv(#a, 2) + 3, 30, 12)) }) do
          check(name, cases.vector, a, b, case[1])
          check(name, cases.vector, b, a, case[1])
        end
      end
      for _, n in ipairs({ 2047, 2048, 2049, 35001 }) do
        local a, b =
          sorted("i32", cases.runs(n, 2, idiv(n, 4), 1)), sorted("i32", cases.runs(n, 2, idiv(n, 4), 2))
        check(name, cases.vector, a, b, n .. " elements")
      end
    end)
  end

  it("takes slices, views and zips", function()
    local a, b = sorted("i32", cases.runs(3001, 2, 900)), sorted("i32", cases.runs(2000, 2, 900))
    check("set_intersection", cases.slice, a, b, "slices")
    check("set_difference", cases.view, a, b, "views")
    check("set_symmetric_difference", cases.zip, a, b, "zips")
    assert_vector("i64", { 2, 3, 4, 6, 8, 9 }, gp.set_union(gp.range(2, 9, 2), gp.range(3, 9, 3)))
  end)

  it("lets NaNs tie, and zeros, and keeps a's of a pair", function()
    local a, b = { math.huge, 1, -0.0, NAN, NAN }, { 1, 1, 0.0, 0.0, -math.huge, -NAN }
    local x, y, options = gp.vector("f32", a), gp.vector("f32", b), { descending = true }
    assert_vector("f32", { math.huge, 1, 1, -0.0, 0.0, -math.huge, NAN, NAN }, x:set_union(y, options))
    assert_vector("f32", { 1, -0.0, NAN }, x:set_intersection(y, options))
  end)

  it("needs no memory with `count`, and may write over an input", function()
    local a, b = gp.vector("i32", { 1, 2, 2, 5 }), gp.vector("i32", { 2, 3 })
    local out, count = gp.vector("i32", 6, -1), gp.vector("i64", 1)
    cases.within_memory(0, function()
      gp.set_union(a, b, { out = out, count = count })
    end)
    assert.equal(5, count[1])
    assert_vector("i32", { 1, 2, 2, 3, 5, -1 }, out)
    assert_vector("i32", { 1, 2, 5 }, gp.set_difference(a, b, { out = a }))
  end)
end)
