-- Scans and reductions: the accumulator's type, initial values, tuples, and empty inputs.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local pow2, unpack = int64.pow2, lua_version.unpack
local _1, _2, op = gp._1, gp._2, gp.op
local assert_raises, assert_vector = helpers.assert_raises, helpers.assert_vector

helpers.on_each_device("the accumulator", function(it)
  it("is as wide as out", function()
    assert_vector(
      "i64",
      model.tabulate(260, math.abs),
      gp.vector("u8", 260, 1):inclusive_scan({ out = gp.vector("i64", 260) })
    )
    assert_vector(
      "i64",
      { pow2(30), pow2(31) },
      gp.vector("i32", 2, pow2(30)):inclusive_scan({ out = gp.vector("i64", 2) })
    )
    assert_vector("u64", { -1, -2 }, gp.vector("i32", 2, -1):inclusive_scan({ out = gp.vector("u64", 2) }))
  end)

  it("ignores an out of the other kind", function()
    assert_vector("i32", { 0, 1, 1 }, gp.vector("f32", 3, 0.5):inclusive_scan({ out = gp.vector("i32", 3) }))
  end)

  it("stays a bool for an operator on bools, whatever out is", function()
    local v = gp.vector("bool", { false, true, false })
    assert_vector("i32", { 0, 1, 1 }, v:inclusive_scan("lor", { out = gp.vector("i32", 3) }))
    assert_vector("i64", { 0, 1, 1 }, v:inclusive_scan({ out = gp.vector("i64", 3) }))
  end)

  it("takes no detour through floats", function()
    local most = int64.max
    assert_vector("i64", { 0, most - 1, most }, gp.vector("i64", { most - 1, 1, 0 }):exclusive_scan())
  end)

  it("has the type of the transformed values", function()
    assert_vector("f64", { 0.5, 1.5, 3 }, gp.vector("i32", { 1, 2, 3 }):transform_inclusive_scan(_1 * 0.5))
  end)

  it("starts from init, and holds it", function()
    local v = gp.vector("i32", { 1, 2, 3 })
    assert_vector("i32", { 11, 13, 16 }, v:inclusive_scan({ init = 10 }))
    assert_vector("f64", { 0.5, 1.5, 3.5 }, v:exclusive_scan({ init = 0.5 }))
    assert_vector(
      "i64",
      { pow2(40), pow2(40) + 1, pow2(40) + 5 },
      v:transform_exclusive_scan("square", { init = pow2(40) })
    )
  end)

  it("has the type of the option, else of a typed init", function()
    local v = gp.vector("i32", { 200, 100 })
    assert_vector("u8", { 200, 44 }, v:inclusive_scan("add", { type = "u8" }))
    assert_vector("i16", { 0, 200 }, v:exclusive_scan({ init = op.i16(0) }))
    assert.equal(45, v:reduce({ type = "u8", init = op.i64(1) }))
    assert_raises({ "'init'", "u8" }, gp.reduce, v, { type = "u8", init = 300 })
  end)

  it("widens until the operator's result fits", function()
    assert_vector("f64", { 3, 5 }, gp.vector("u8", { 3, 4 }):inclusive_scan((_1 * _1 + _2 * _2):sqrt()))
    assert_vector("u8", { 3, 4 }, gp.vector("u8", { 3, 4 }):inclusive_scan("max"))
  end)

  it("has 64 bits for a sum or product of integers", function()
    local v = gp.vector("i32", 2, pow2(30))
    assert.same({ pow2(31), pow2(60), pow2(31) }, { v:reduce(), v:reduce("multiplies"), v:reduce(_1 + _2) })
  end)

  it("may be a tuple of mixed types", function()
    local values = model.random("i16", 70001, 31)
    local v = gp.vector("i16", values)
    local parts, combine = gp.tuple(_1, _1, _1:gt(0)), gp.tuple(_1 + gp._4, _2:min(gp._5), gp._3:bxor(gp._6))
    local options = { type = { "f64", "i16", "bool" }, init = { 0.5, 0, true } }
    local sums, minima, parities = v:transform_inclusive_scan(parts, combine, options)
    assert_vector("f64", model.scan(values, model.adder("f64"), 0.5), sums)
    assert_vector("i16", model.scan(values, math.min, 0), minima)
    local parity = true
    assert_vector(
      "bool",
      model.map(values, function(x)
        parity = parity ~= (x > 0)
        return parity
      end),
      parities
    )
    assert.same({ sums[#v], minima[#v], parity }, { v:transform_reduce(parts, combine, options) })
    assert_raises("accumulator has 3", gp.transform_reduce, v, parts, _1 + _2)
  end)

  it("may have 16 parts of 64 bits", function()
    local n = 300001
    local parts = gp.tuple(unpack(model.tabulate(16, function(k)
      return _1 * k
    end)))
    local add = gp.tuple(unpack(model.tabulate(16, function(k)
      return gp["_" .. k] + gp["_" .. k + 16]
    end)))
    local v = gp.vector("i64", n):generate(_1)
    local totals, sums = { v:transform_reduce(parts, add) }, v:inclusive_scan()
    for k, part in ipairs({ v:transform_inclusive_scan(parts, add) }) do
      assert.equal(k * n * (n + 1) / 2, totals[k])
      assert.is_true((part - sums * k):all_of(_1:eq(0)))
    end
  end)
end)

helpers.on_each_device("a scan", function(it)
  it("starts from a named operator's identity", function()
    local identities = { add = 0, mul = 1, min = 0x7FFFFFFF, max = -0x80000000, band = -1, bor = 0, bxor = 0 }
    for name, identity in pairs(identities) do
      assert.same({ identity, 6 }, gp.vector("i32", { 6, 3 }):exclusive_scan(name):totable(), name)
    end
    assert.same({ true, false }, gp.vector("bool", 2):exclusive_scan(op.land):totable())
    assert.same({ false, true }, gp.vector("bool", 2, true):exclusive_scan("lor"):totable())
    assert_raises("'init' is required", gp.exclusive_scan, gp.vector("i32", 2), _1 + _2)
  end)

  it("of nothing is empty", function()
    assert_vector("i32", {}, gp.vector("u8", 0):inclusive_scan())
    assert_vector("f32", {}, gp.vector("f32", 0):exclusive_scan())
  end)

  it("keeps a negative zero, and passes on a NaN", function()
    assert_vector("f32", { -0.0, -0.0, -0.0 }, gp.vector("f32", 3, -0.0):inclusive_scan())
    assert_vector(
      "f32",
      { -0.0, 0.0, 0.0, 0 / 0, 0 / 0 },
      gp.vector("f32", { -0.0, 0.0, -0.0, 0 / 0, 1 }):inclusive_scan("max")
    )
  end)

  it("needs no identity: the last value that is not zero", function()
    local last = op.where(_2:ne(0), _2, _1)
    assert.same({ 5, 5, 5, 7, 7 }, gp.vector("i32", { 5, 0, 0, 7, 0 }):inclusive_scan(last):totable())
    local v = gp.vector("i32", 400000):generate(op.where((_1 % 70001):eq(0), _1, 0))
    assert_vector(
      "i32",
      model.tabulate(#v, function(i)
        return i - i % 70001
      end),
      v:inclusive_scan(last)
    )
  end)

  it("reads its whole input before an overlapping out is written", function()
    local v = gp.vector("i32", 200000, 1)
    v:slice(1, -2):inclusive_scan({ out = v:slice(2) })
    assert_vector(
      "i32",
      model.tabulate(#v, function(i)
        return math.max(1, i - 1)
      end),
      v
    )
  end)

  it("with a transform is one pass", function()
    local v = gp.vector("f32", { 1, 2, 3 })
    assert.equal(
      1,
      helpers.growth(function()
        v:transform_inclusive_scan(_1 * _1 + 1, "add", { out = v })
      end).launches
    )
    assert.same({ 2, 7, 17 }, v:totable())
  end)
end)

helpers.on_each_device("a reduction", function(it)
  it("of nothing is init, else the identity, else nil", function()
    local empty = gp.vector("f32", 0)
    assert.same(
      { 5, 0, 1, math.huge },
      { empty:reduce({ init = 5 }), empty:reduce(), empty:reduce("mul"), empty:reduce("min") }
    )
    assert.is_nil(empty:reduce(_1 + _2))
    assert_raises("'init' is required", gp.reduce, empty, _1 + _2, { out = gp.vector("f32", 1) })
  end)

  it("feeds the next kernel without a transfer", function()
    local v, total = gp.vector("f32", { 1, 3 }), gp.vector("f32", 1)
    assert.equal(
      0,
      helpers.growth(function()
        assert.equal(total, v:reduce({ out = total }))
        v:transform(_1 / op.at(total, 1), { out = v })
      end).transfers
    )
    assert.same({ 0.25, 0.75 }, v:totable())
    assert.same({ 4.25, 5 }, v:inclusive_scan({ init = op.at(total, 1) }):totable())
  end)

  it("may write into its own input", function()
    local v = gp.vector("i64", 200000, 1)
    assert.equal(200000, v:reduce({ out = v:slice(1, 1) })[1])
  end)

  it("answers all_of, any_of, none_of and count_if", function()
    local function answers(v, pred)
      return { v:all_of(pred), v:any_of(pred), v:none_of(pred), v:count_if(pred) }
    end
    local v = gp.vector("i32", 150001):generate(_1)
    assert.same({ true, true, false, #v }, answers(v, _1:gt(0)))
    assert.same({ false, true, false, 1 }, answers(v, _1:gt(#v - 1)))
    assert.same({ false, false, true, 0 }, answers(v, _1:gt(#v)))
    assert.same({ true, false, true, 0 }, answers(v:slice(1, 0), _1:gt(0)))
    assert.same({ false, true, false, 2 }, answers(gp.vector("bool", { true, false, true })))
    assert_raises({ "'pred'", "must give a bool" }, gp.all_of, v, _1 % 2)
    assert_raises({ "'seq'", "must give a bool" }, gp.count_if, v)
  end)
end)
