-- The reductions that are built on reduce: sums, extremes, counts, finds and comparisons.
local cases = require("spec.support.cases")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local primitives = require("spec.support.primitives")
local idiv, pow2 = int64.idiv, int64.pow2
local _1 = gp._1

local NAN, MAX_U64 = 0 / 0, int64.unsigned(-1)

-- The view reads a slice, so slices need no kernels of their own.
local function property(it, claim, check)
  cases.property(it, claim, check, { cases.vector, cases.view, cases.zip })
end

local function sum_of(list)
  return primitives.reduce_segments(list, { 1 }, model.adder("i64"), 0)[1]
end

local function first_extreme(list, beats)
  local best = #list > 0 and 1 or nil
  for i = 2, #list do
    best = beats(list[i], list[best]) and i or best
  end
  return best
end

helpers.on_each_device("sum and inner_product", function(it)
  property(it, "sum adds each part", function(form, list, label)
    local expected = model.map(form.types, function(_, part)
      return sum_of(form:column(list, part))
    end)
    assert.same(expected, { form.make(list):sum() }, label)
  end)

  it("inner_product adds the products", function()
    for _, case in ipairs(cases.vector.lists) do
      local a, b = case[2], cases.runs(#case[2], 1, pow2(30))
      local expected = sum_of(model.map(a, function(x, i)
        return int64.mul(x, b[i])
      end))
      assert.equal(expected, gp.inner_product(cases.vector.make(a), cases.vector.make(b)), case[1])
    end
    assert.equal(1 * 3 + 2 * 2 + 3 * 1, cases.slice.make({ 3, 2, 1 }):inner_product(gp.range(3)))
  end)

  it("work in 64 bits for integers", function()
    local least = gp.vector("i32", 3, -0x80000000)
    assert.equal(3 * -0x80000000, least:sum())
    assert.equal(pow2(62), gp.inner_product(least:slice(1, 1), least:slice(1, 1)))
  end)

  it("inner_product multiplies as floats if it adds as floats", function()
    local v = gp.vector("i64", { pow2(40) })
    assert.equal(2.0 ^ 80, v:inner_product(v, { init = lua_version.is_luajit and gp.op.f64(0) or 0.0 }))
  end)

  it("add floats in pairwise order, in the type that is asked for", function()
    local values = model.random("f32", 5001, 1)
    local v = gp.vector("f32", values)
    assert.equal(model.pairwise(values, #values, model.adder("f32"), 0.5), v:sum({ init = 0.5 }))
    local squares = model.map(values, function(x)
      return x * x
    end)
    assert.equal(model.pairwise(squares, #squares, model.adder("f64")), v:inner_product(v, { type = "f64" }))
  end)
end)

helpers.on_each_device("the extremes", function(it)
  for name, descending in pairs({ min = false, max = true }) do
    property(it, name .. "_element finds the first", function(form, list, label)
      local index = first_extreme(list, primitives.precedes("i32", descending))
      local seq = form.make(list)
      assert.same(index and { index, form.split(list[index]) } or {}, { gp[name .. "_element"](seq) }, label)
      assert.same(index and { form.split(list[index]) } or {}, { gp[name](seq) }, label)
    end)
  end

  it("are found at the limits of 64 bits", function()
    assert.same({ 2, MAX_U64 }, { gp.vector("u64", { 2 ^ 63, MAX_U64, 0, MAX_U64 }):max_element() })
    assert.same({ 2, false }, { gp.vector("bool", { true, false, false }):min_element() })
    assert.same({ 1, int64.max }, { gp.vector("i64", 5000, int64.max):min_element() })
  end)

  it("are the first NaN if there is one, and else the first of the zeros", function()
    local v = gp.vector("f32", 70000, 0.0)
    v[40000] = -0.0
    assert.same({ 1, 1 }, { v:min_element(), (v:max_element()) })
    v[5], v[6], v[66000], v[69000] = math.huge, -math.huge, NAN, -NAN
    for _, name in ipairs({ "min", "max" }) do
      local index, value = gp[name .. "_element"](v)
      assert.equal(66000, index)
      assert.is_true(value ~= value and gp[name](v) ~= gp[name](v))
    end
  end)
end)

helpers.on_each_device("counting and finding", function(it)
  property(it, "count and find look for an element", function(form, list, label)
    local seq = form.make(list)
    for _, x in ipairs({ list[#list] or 0, pow2(20) }) do
      local places = primitives.indices_if(list, function(value)
        return value == x
      end)
      assert.equal(#places, seq:count(form:element(x)), label)
      assert.equal(places[1], seq:find(form:element(x)), label)
    end
  end)

  property(it, "find_if gives the first index", function(form, list, label)
    for _, bound in ipairs({ 8, 295 }) do
      local places = primitives.indices_if(list, function(value)
        return value > bound
      end)
      assert.equal(places[1], form.make(list):find_if(form.whole:gt(bound)), label)
    end
  end)

  it("find_if takes bools without a predicate", function()
    local flags = gp.vector("bool", 200000)
    assert.is_nil(flags:find_if())
    for _, index in ipairs({ 200000, 65537, 65536, 1 }) do
      flags[index] = true
      assert.equal(index, flags:find_if())
    end
  end)

  it("compare by ==", function()
    local v = gp.vector("f32", { NAN, -0.0, 0.1, 0.0 })
    assert.same({ 0, 2, 1 }, { v:count(NAN), v:count(0.0), v:count(0.1) })
    assert.equal(0, gp.vector("u8", { 44 }):count(300))
    assert.equal(2, gp.vector("u64", { MAX_U64, 1, MAX_U64 }):count(MAX_U64))
    assert.equal(1, gp.mismatch(v, v))
  end)
end)

helpers.on_each_device("comparing", function(it)
  property(it, "equal and mismatch see one difference", function(form, list, label)
    local a, b = form.make(list), form.make(list)
    assert.same({ true }, { a:equal(b), a:mismatch(b) }, label)
    for _, index in ipairs(#list > 0 and { #list, idiv(#list, 2) + 1, 1 } or {}) do
      b[index] = form:element(int64.bxor(list[index], 1))
      assert.same({ false, index }, { a:equal(b), a:mismatch(b) }, label)
    end
  end)

  property(it, "is_sorted sees one fall", function(form, list, label)
    local sorted = primitives.sorted("i32", list)
    local seq = form.make(sorted)
    assert.is_true(seq:is_sorted(), label)
    for _, index in ipairs({ 2, 513, 4097, 65537, #list }) do
      if index >= 2 and index <= #list then
        seq[index] = form:element(sorted[index - 1] - 1)
        assert.is_false(seq:is_sorted(), label)
        seq[index] = form:element(sorted[index])
      end
    end
  end)

  it("is_sorted wants NaNs last in either direction, and takes `by`", function()
    local function directions(list)
      local v = gp.vector("f32", list)
      return { v:is_sorted(), v:is_sorted({ descending = true }) }
    end
    assert.same({ true, false }, directions({ -1, 0.0, -0.0, math.huge, NAN, -NAN }))
    assert.same({ false, true }, directions({ 1, -0.0, 0.0, -math.huge, -NAN, NAN }))
    assert.same({ false, false }, directions({ NAN, 1 }))
    assert.same({ true, true }, directions({ NAN }))
    assert.is_true(gp.vector("i32", { 1, -2, 2, -3 }):is_sorted({ by = "abs" }))
  end)
end)

helpers.on_each_device("a reduction's result", function(it)
  it("goes to `out`, where no index is 0", function()
    local v, out, value = gp.vector("i32", { 4, 9, 2, 9 }), gp.vector("i64", 1), gp.vector("i32", 1)
    cases.within_memory(0, function()
      assert.equal(out, v:sum({ out = out }))
      assert.equal(24, out[1])
      assert.equal(2, v:count(9, { out = out })[1])
      assert.equal(3, v:find(2, { out = out })[1])
      assert.equal(0, v:find(5, { out = out })[1])
      v:max_element({ out = gp.zip(out, value) })
      assert.same({ 2, 9 }, { out[1], value[1] })
      v:min_element({ out = gp.zip(out, gp.discard) })
      assert.equal(3, out[1])
    end)
  end)

  it("comes from a future, on any stream", function()
    local v, options = gp.vector("i32", { 4, 9, 2, 9 }), { stream = gp.stream() }
    local futures = {
      gp.async.sum(v, options),
      gp.async.min_element(v, options),
      gp.async.find_if(v, _1:gt(8), options),
      gp.async.find(v, 5, options),
      gp.async.is_sorted(v, options),
      gp.async.max(v:slice(1, 0), options),
    }
    v:fill(0)
    for _ = 1, 2 do
      local results = model.map(futures, function(future)
        return { future:wait() }
      end)
      assert.same({ { 24 }, { 3, 2 }, { 2 }, {}, { false }, {} }, results)
    end
  end)
end)
