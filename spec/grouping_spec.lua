-- histogram and reduce_segments.
local cases = require("spec.support.cases")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local primitives = require("spec.support.primitives")
local pow2, unpack = int64.pow2, lua_version.unpack
local _1, _2 = gp._1, gp._2
local assert_vector = helpers.assert_vector

local add = model.adder("i64")

local function histogram(list, bins, lo, hi)
  local counts = cases.picks({ 0 }, bins, 0)
  for _, x in ipairs(list) do
    if x >= lo and x < hi then
      local bin = math.min(math.floor((x - lo) * bins / (hi - lo)), bins - 1)
      counts[bin + 1] = counts[bin + 1] + 1
    end
  end
  return counts
end

--- The least integer of each bin. `hi - lo` may wrap, and is taken as unsigned.
local function first_integers(bins, lo, hi)
  local width = int64.sub(hi, lo)
  local quotient = int64.shl(int64.idiv(int64.shr(width, 1), bins), 1)
  local remainder = int64.sub(width, int64.mul(quotient, bins))
  return model.tabulate(bins, function(bin)
    return int64.add(int64.add(lo, int64.mul(bin - 1, quotient)), math.ceil((bin - 1) * remainder / bins))
  end)
end

helpers.on_each_device("histogram", function(it)
  for _, form in ipairs({ cases.vector, cases.slice, cases.view }) do
    it("counts what lies in each bin, for " .. form.name, function()
      for _, case in ipairs(form.lists) do
        assert_vector(
          "i64",
          histogram(case[2], 37, -20, 280),
          form.make(case[2]):histogram(37, -20, 280),
          case[1]
        )
      end
    end)
  end

  it("takes from one bin to more than a GPU's block can count in", function()
    local list = cases.runs(70001, 1, 50000)
    local v = gp.vector("i32", list)
    for _, bins in ipairs({ 1, 2, 255, 4096, 16383, 16384, 16385, 200000 }) do
      assert_vector(
        "i64",
        histogram(list, bins, -49000, 49000),
        v:histogram(bins, -49000, 49000),
        bins .. " bins"
      )
    end
  end)

  it("counts millions of elements in one bin", function()
    local v = gp.vector("i32", 3000001, 1)
    assert_vector("i64", { 0, #v, 0 }, v:histogram(3, 0, 3))
  end)

  it("is exact on both sides of each edge, for integers of any size", function()
    local least, most = int64.min, int64.max
    for _, range in ipairs({
      { "i32", 0, 49 * 1009 },
      { "i32", -pow2(31), pow2(31) },
      { "i64", -3, pow2(40) + 1 },
      { "i64", 0, int64.add(pow2(53), 1) },
      { "i64", most - 5000, most },
      { "i64", least, least + 5000 },
      { "i64", least, most },
      { "u64", 1, most },
    }) do
      local type, lo, hi = unpack(range)
      for _, bins in ipairs({ 1, 3, 49, 1009 }) do
        local firsts = first_integers(bins, lo, hi)
        local lasts = model.map(firsts, function(_, bin)
          return int64.sub(firsts[bin + 1] or hi, 1)
        end)
        for _, list in ipairs({ firsts, lasts }) do
          local label = ("%d bins from %d to %d"):format(bins, lo, hi)
          assert_vector(
            "i64",
            cases.picks({ 1 }, bins, 0),
            gp.vector(type, list):histogram(bins, lo, hi),
            label
          )
        end
      end
    end
  end)

  it("is exact over the whole range of 64 bits", function()
    local most = int64.max
    local signed = gp.vector("i64", { most, most - 100, 0, -1, int64.min })
    assert_vector("i64", { 2, 3 }, signed:histogram(2, -2 ^ 63, 2 ^ 63))
    assert_vector("i64", { 1, 2 }, signed:histogram(2, 0, 2 ^ 63))
    local unsigned = gp.vector("u64", { 1, most, most + 1, -pow2(62) - 1, -pow2(62), -1 })
    assert_vector("i64", { 2, 4 }, unsigned:histogram(2, 0, 2 ^ 64))
    assert_vector("i64", { 2, 2 }, unsigned:histogram(2, 2 ^ 63, 2 ^ 64))
  end)

  it("leaves out the integers beyond its bounds", function()
    local least, most = int64.min, int64.max
    assert_vector(
      "i64",
      { 1, 1 },
      gp.vector("i64", { least, least + 1, most - 1, most }):histogram(2, least + 1, most)
    )
    assert_vector("i64", { 1, 0 }, gp.vector("u64", { -1, pow2(63), most, 0, 1 }):histogram(2, 1, most))
    assert_vector("i64", { 1, 1 }, gp.vector("u8", { 0, 255 }):histogram(2, -256, 512))
  end)

  for _, type in ipairs({ "f32", "f64" }) do
    it("rounds " .. type .. " as f64 does, and leaves out NaN", function()
      local tenths = model.tabulate(161, function(i)
        return model.wrap(type, (i - 81) / 10)
      end)
      local list =
        primitives.joined(primitives.joined(model.edges(type), tenths), model.random(type, 9001, 1))
      for _, range in ipairs({ { 10, 0.0, 1.0 }, { 49, -7.0, 7.0 }, { 30, -0.5, 2.5 }, { 7, 0.1, 0.8 } }) do
        local expected = histogram(list, unpack(range))
        assert_vector("i64", expected, gp.vector(type, list):histogram(unpack(range)), range[1] .. " bins")
      end
    end)
  end

  it("replaces what any `out` holds", function()
    local v, out = gp.vector("i32", { 0, 2, 2, 5 }), gp.vector("i64", 5, 9)
    cases.within_memory(0, function()
      gp.async.histogram(v, 3, 0, 3, { out = out:slice(2, 4), stream = gp.stream() }):wait()
    end)
    assert_vector("i64", { 9, 1, 0, 2, 9 }, out)
    v:histogram(3, 0, 6, { out = out:strided(2) })
    assert_vector("i64", { 1, 1, 2, 2, 1 }, out)
    assert_vector("i64", { 0, 3, 2, 0, 0 }, out:histogram(5, 0, 5, { out = out }))
  end)
end)

helpers.on_each_device("reduce_segments", function(it)
  local function random_starts(n, count)
    math.randomseed(n + count)
    return primitives.sorted(
      "i32",
      model.tabulate(count, function()
        return math.random(n + 1)
      end)
    )
  end

  cases.property(it, "adds up each part of each segment", function(form, list, label)
    local seq = form.make(list)
    for _, count in ipairs({ 3, math.min(2 * #list, 20000) }) do
      local starts = random_starts(#list, count)
      for part, sums in ipairs({ seq:reduce_segments(gp.vector("i32", starts)) }) do
        local expected = primitives.reduce_segments(form:column(list, part), starts, add, 0)
        assert_vector(form.types[part] == "f32" and "f32" or "i64", expected, sums, label)
      end
    end
  end)

  it("takes empty segments at either end, and skips what lies before the first", function()
    local v = gp.vector("i32", { 1, 2, 4, 8 })
    for _, starts in ipairs({
      {},
      { 1 },
      { 5 },
      { 3 },
      { 1, 1, 1, 3, 5, 5 },
      { 2, 2, 3, 4 },
      { 1, 2, 3, 4, 5 },
    }) do
      local expected = primitives.reduce_segments({ 1, 2, 4, 8 }, starts, add, 0)
      assert_vector("i64", expected, v:reduce_segments(gp.vector("i32", starts)), table.concat(starts, " "))
    end
  end)

  it("takes a Lua list as its starts", function()
    assert_vector("i64", { 3, 0, 12 }, gp.range(5):clone():reduce_segments({ 1, 3, 3 }))
    assert_vector("i64", { 2, 5 }, gp.range(5):reduce_segments({ 1, 3 }, "max"))
  end)

  it("gives an empty segment `init`, or else the identity", function()
    local v, starts = gp.vector("i32", { 5, 3, 9 }), gp.vector("i32", { 1, 3, 3 })
    assert_vector("i32", { 3, 0x7fffffff, 9 }, v:reduce_segments(starts, "min"))
    assert_vector("i32", { 3, 4, 4 }, v:reduce_segments(starts, "min", { init = 4 }))
  end)

  it("folds in order, by an op without an identity", function()
    local list = cases.runs(70001, 500, 1)
    local starts = primitives.run_starts(cases.runs(#list, 3000, 1000, 1))
    local expected = primitives.reduce_segments(list, starts, function(a, b)
      return b ~= 0 and b or a
    end)
    local found = gp.vector("i32", list)
      :reduce_segments(gp.vector("i32", starts), gp.op.where(_2:ne(0), _2, _1))
    assert_vector("i32", expected, found)
  end)

  it("lets `out` widen the accumulator", function()
    local sums = gp.vector("f32", { 1e8, 1, 1 }):reduce_segments(gp.range(1), { out = gp.vector("f64", 1) })
    assert_vector("f64", { 100000002 }, sums)
  end)

  it("has the bits of reduce_by_key", function()
    local keys, v = cases.runs(70001, 900, 1000), gp.vector("f32", model.random("f32", 70001, 1))
    local _, expected = gp.vector("i32", keys):reduce_by_key(v)
    assert_vector("f32", expected:totable(), v:reduce_segments(gp.vector("i32", primitives.run_starts(keys))))
  end)

  it("may write over its starts", function()
    local v, starts = gp.vector("i32", { 5, 3, 9 }), gp.vector("i32", { 1, 3, 3 })
    assert.equal(starts, gp.async.reduce_segments(v, starts, { out = starts, stream = gp.stream() }):wait())
    assert_vector("i32", { 8, 0, 9 }, starts)
  end)
end)
