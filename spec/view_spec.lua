-- Ranges, the other views, and zips.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local idiv, pow2, unpack = int64.idiv, int64.pow2, lua_version.unpack
local _1, _2, op = gp._1, gp._2, gp.op
local assert_raises = helpers.assert_raises

local function counted(first, last, step)
  local list = {}
  for x = first, last, step or 1 do
    list[#list + 1] = x
  end
  return list
end

helpers.on_each_device("a range", function(it)
  it("holds what Lua's for counts", function()
    local cases = {
      i64 = { { 3, 7 }, { 7, 3 }, { 7, 3, -2 }, { 1, 10, 4 }, { 1, 3.5 }, { 1, 1e1 }, { 3, -2.5, -1 } },
      f64 = { { 0, 1, 0.25 }, { 0.5, 3 } },
    }
    for type, list in pairs(cases) do
      for _, case in ipairs(list) do
        local range = gp.range(unpack(case))
        assert.same({ type, counted(unpack(case)) }, { range:type(), range:totable() })
      end
    end
    assert.same({ {}, { 1, 2, 3 } }, { gp.range(0):totable(), gp.range(3.0):totable() })
    -- On LuaJIT, 1.0 is the integer 1.
    assert.equal(lua_version.is_luajit and "i64" or "f64", gp.range(1.0, 3):type())
  end)

  it("of integers neither wraps nor rounds at the ends of 64 bits", function()
    local most, least, big = int64.max, int64.min, pow2(60)
    for expected, case in pairs({
      [{ most - 2, most - 1, most }] = { most - 2, most },
      [{ least, -1, most - 1 }] = { least, most, most },
      [{ most, -1 }] = { most, least, least },
      [{ most - 2, most - 1, most }] = { most - 2, 1e19 },
      [{ least + 2, least + 1, least }] = { least + 2, -1e19, -1 },
      [{}] = { least, -1e19 },
      [{}] = { most, 1e19, -1 },
      [{ 1, 4 * big, most }] = { 1, 1e19, 4 * big - 1 },
      [{ -big - 1, -1 }] = { -big - 1, -0.5, big },
      [{ -big + 1 }] = { -big + 1, 0.5, big },
    }) do
      local range = gp.range(unpack(case))
      assert.same({ "i64", expected }, { range:type(), range:totable() })
    end
  end)

  --- A float is compared with an integer `last` exactly.
  local function check_floats(first, last, step)
    if lua_version.is_luajit and int64.from_float(first) and int64.from_float(step) then
      return -- which would be a range of integers there
    end
    local function element(k)
      return tonumber(first) * 1.0 + k * 1.0 * tonumber(step)
    end
    local function passes(k)
      return step > 0 and int64.less(last, element(k)) or step < 0 and int64.less(element(k), last)
    end
    local label = "range of " .. table.concat(model.map({ first, last, step }, lua_version.literal), ", ")
    if not passes(pow2(48)) then
      return assert_raises("at most", gp.range, first, last, step)
    end
    local range = gp.range(first, last, step)
    assert.is_true(passes(#range) and (#range == 0 or not passes(#range - 1)), label)
    assert.equal(#range > 0 and element(#range - 1) or nil, range[#range], label)
  end

  it("of floats holds just the elements that do not pass `last`", function()
    assert.same({ 0.01, 0.02, 0.03 }, gp.range(0.01, 0.03, 0.01):totable())
    assert.equal(35, #gp.range(0.01, 0.36, 0.01))
    for hundredths = 1, 100 do
      check_floats(0.01, hundredths / 100, 0.01)
      check_floats(1, hundredths / 100, -0.01)
    end
  end)

  it("of floats ends rightly for steps and bounds of any size", function()
    check_floats(2.0 ^ 53, int64.add(2 ^ 53, 3), 2)
    check_floats(-2.0 ^ 53, int64.sub(-2 ^ 53, 3), -2)
    check_floats(2.0 ^ 53, int64.add(2 ^ 53, 3), 0.5)
    check_floats(2.0 ^ 63 - 4096, int64.max, 1024)
    check_floats(2.0 ^ 63, int64.max, -1024)
    check_floats(1e16, 1e16, 0.001)
    check_floats(-1e308, 1e308, 1.5e308)
    check_floats(0, 2e-323, 5e-324)
    check_floats(1e-300, 0, 1e300)
    math.randomseed(33)
    for _ = 1, 1000 do
      local size = 10.0 ^ (math.random(3) == 1 and math.random(-320, 270) or math.random(-3, 18))
      local step = math.random(1, 99) * size * (math.random(2) * 2 - 3)
      local first = math.random(-99, 99) * size * 10.0 ^ math.random(0, 17)
      local last = first + math.random(-1, pow2(math.random(0, 49))) * step
      last = math.random(2) == 1 and int64.from_float(last) and int64.add(last, math.random(-1, 1)) or last
      check_floats(int64.from_float(first) or first, last, step)
      check_floats(first, last, int64.from_float(step) or step)
    end
  end)

  it("takes no memory, however long it is", function()
    collectgarbage()
    local range
    assert.equal(
      0,
      helpers.growth(function()
        range = gp.range(pow2(45))
      end).bytes_in_use
    )
    assert.same({ pow2(45), pow2(45) - 1 }, range:reversed():slice(1, 2):totable())
  end)

  it("refuses what cannot be counted", function()
    assert_raises("negative", gp.range, -1)
    assert_raises("cannot be zero", gp.range, 1, 2, 0)
    assert_raises("'last': expected a finite number", gp.range, 1, math.huge)
    assert_raises("'first': expected a finite number", gp.range, 0 / 0, 1)
    assert_raises("at most", gp.range, int64.min, int64.max)
    assert_raises("at most", gp.range, 0, 1, 1e-300)
  end)
end)

helpers.on_each_device("a view", function(it)
  it("may be a constant of any type", function()
    assert.same({ { 0.5, 0.5 }, { true } }, { gp.constant(0.5, 2):totable(), gp.constant(true, 1):totable() })
    assert.same({ "i64", "u8" }, { gp.constant(1, 2):type(), gp.constant(op.u8(1), 2):type() })
    assert_raises("reads _1", gp.constant, _1, 2)
  end)

  it("reads its vectors as they are at the time, and keeps them alive", function()
    local v = gp.vector("i32", { 1, 2, 3 })
    local view = v:map(_1 * 10):reversed()
    local indirect = gp.vector("f32", { 0.5, 1.5 }):gather(gp.vector("u8", { 2, 2, 1 }))
    collectgarbage()
    v[1] = 7
    v:append(4)
    assert.same({ { 40, 30, 20, 70 }, { 1.5, 1.5, 0.5 } }, { view:totable(), indirect:totable() })
    v:free()
    assert_raises("freed", gp.reduce, view)
    assert.matches("freed", tostring(view))
  end)

  it("is fused into the kernel that reads it", function()
    local v, out = gp.vector("i32", model.tabulate(100, math.abs)), gp.vector("i64", 50)
    local growth = helpers.growth(function()
      gp.zip(v:reversed():strided(2), gp.range(50))
        :map(_1 * _2)
        :gather(gp.range(50, 1, -1))
        :inclusive_scan({ out = out })
    end)
    assert.same({ 1, 2 * 50, 2 * 50 + 4 * 49 }, { growth.launches, out[1], out[2] })
  end)

  it("has a length, elements, slices and a text", function()
    local view = gp.vector("i32", { 1, 2, 3, 4, 5 }):map(_1 / 2)
    assert.same({ 5, 1.5, "f64" }, { #view, view[3], view:type() })
    assert.same({ nil, nil }, { view[0], view[6] })
    assert.same({ 1.5, 2 }, view:slice(2):slice(2, -2):totable())
    assert.matches("^f64%[5%] view on .* {0.5, 1, 1.5, 2, 2.5}$", tostring(view))
    assert.same({ 1, 2, 3, 4, 5 }, (view + view):totable())
    assert.same({ 0, 1 }, gp.vector("u8", 1):append(view:slice(2, 2)):totable())
    assert.equal(model.pack("f64", { 2.5 }), view:reversed():slice(1, 1):tobytes())
    assert.same({ 0.5, 2.5 }, gp.async.totable(view:strided(4)):wait())
  end)

  it("agrees with a model under any stack of slices, strides and reversals", function()
    math.randomseed(71)
    local whole = model.tabulate(3000, math.abs)
    for _ = 1, 60 do
      local v, expected = gp.vector("i32", whole), whole
      local view = v
      for _ = 1, math.random(4) do
        local old, choice, step, first =
          expected, math.random(3), math.random(4), math.random(idiv(#expected, 2) + 1)
        view = choice == 1 and view:reversed() or choice == 2 and view:strided(step) or view:slice(first)
        expected = model.map(
          choice == 1 and counted(#old, 1, -1)
            or choice == 2 and counted(1, #old, step)
            or counted(first, #old),
          function(i)
            return old[i]
          end
        )
      end
      assert.same(expected, view:totable())
      assert.same(expected, view:gather(gp.range(#view)):totable())
      local sums, written = model.scan(expected, model.adder("i32")), table.move(whole, 1, #whole, 1, {})
      for k, position in ipairs(expected) do
        written[position] = sums[k]
      end
      view:inclusive_scan({ out = view })
      helpers.assert_vector("i32", written, v)
    end
  end)

  it("of a vector is written to in every way", function()
    local v = gp.vector("i32", 5)
    local odd, back = v:strided(2), v:reversed()
    assert.same({ 7, 0, 7, 0, 7 }, odd:fill(7) and v:totable())
    assert.same({ 5, 4, 3, 2, 1 }, back:generate(_1) and v:totable())
    assert.same({ 0, 4, 0, 2, 0 }, odd:fill(0) and v:totable())
    assert.same({ 1, 4, 2, 2, 3 }, gp.copy({ 1, 2, 3 }, odd) and v:totable())
    assert.same({ 1, 4, 2, 9, 9 }, back:generate_n(2, function()
      return 9
    end) and v:totable())
    back[5] = -1
    gp.swap_ranges(v:slice(2):strided(2), odd)
    assert.same({ 4, -1, 9, 2, 9 }, v:totable())
  end)

  it("that is computed cannot be written to", function()
    local v = gp.vector("i32", { 1, 2 })
    for _, view in ipairs({ gp.range(2), v:map("neg"), v:gather(v):reversed() }) do
      assert_raises("cannot be written", gp.fill, view, 0)
      assert_raises("cannot be written", gp.transform, v, "neg", { out = view })
      assert_raises("cannot be written", function()
        view[1] = 0
      end)
      assert_raises("got a view", view.resize, view, 1)
    end
    assert.same({ 1, 2 }, v:totable())
  end)

  it("is read whole before the vector behind it is written", function()
    local n = 70001
    local v = gp.range(n):cast("i32")
    v:reversed():transform("identity", { out = v })
    helpers.assert_vector("i32", counted(n, 1, -1), v)
    gp.copy(v:gather(v), v)
    helpers.assert_vector("i32", counted(1, n), v)
    v:transform(function(i)
      return v[i % n + 1]
    end, { out = v })
    assert.same({ 2, n, 1 }, { v[1], v[n - 1], v[n] })
    gp.copy(v:slice(1, idiv(n, 2) + 1), v:strided(2))
    assert.same({ 2, 3, idiv(n, 2) + 2 }, { v[1], v[3], v[n] })
  end)

  it("is not copied whole to write a few of its own elements", function()
    local v = gp.range(pow2(20)):cast("i32")
    collectgarbage()
    gp.set_memory_limit(gp.stats().bytes_in_use + 2 ^ 20)
    finally(function()
      gp.set_memory_limit(nil)
    end)
    gp.zip(v:slice(1, 3), v:slice(4, 6):reversed()):generate(function(i)
      return v[7 - i], -v[i]
    end)
    assert.same({ 6, 5, 4, -3, -2, -1, 7 }, v:slice(1, 7):totable())
    local sparse = v:strided(pow2(18))
    sparse:reversed():inclusive_scan("min", { out = sparse })
    assert.same({ 3 * 2 ^ 18 + 1, 2 * 2 ^ 18 + 1, 2 ^ 18 + 1, 6 }, sparse:totable())
  end)

  it("raises for an index outside what it gathers from", function()
    for _, source in ipairs({ gp.vector("i32", 3), gp.vector("i32", 9):slice(3, 5), gp.range(3) }) do
      for _, index in ipairs({ 0, 4, int64.min }) do
        assert_raises("index outside", gp.totable, source:gather(gp.vector("i64", { 1, index })))
      end
    end
  end)

  it("refuses wrong arguments when it is made", function()
    local v = gp.vector("f32", 2)
    assert_raises("an index must be an integer", v.gather, v, v)
    assert_raises("'band' needs integers", v.map, v, _1:band(1))
    assert_raises("at least 1", v.strided, v, 0)
    assert_raises("'indices': 1.5 at index 1 does not fit i64", v.gather, v, { 1.5 })
    assert_raises("at most 256 views", function()
      for _ = 1, 20 do
        v = gp.zip(v, v):map("add")
      end
    end)
  end)
end)

helpers.on_each_device("a zip", function(it)
  local function pair()
    return gp.vector("i32", { 1, 2, 3 }), gp.vector("f32", { 0.5, 1, 2 })
  end

  it("gives its parts to an operator, flattened", function()
    local a, b = pair()
    assert.same({ 1.5, 4, 9 }, gp.zip(gp.zip(a, b), gp.range(3)):transform(_1 * _2 + gp._3):totable())
    assert.equal(
      1,
      gp.zip(a, b):count_if(function(x, y)
        return x * y > 2
      end)
    )
  end)

  it("reads as several values", function()
    local zip = gp.zip(pair())
    assert.same({ { 1, 2, 3 }, { 0.5, 1, 2 } }, { zip:totable() })
    assert.same({ "i32", "f32" }, { zip:type() })
    assert.same({ 3, 2 }, zip:reversed()[1])
    assert.same({ 0.5, 1, 2 }, select(2, zip:clone()):totable())
    assert.matches("^%(i32, f32%)%[3%] view on .* {%(1, 0.5%), %(2, 1%), %(3, 2%)}$", tostring(zip))
  end)

  it("takes several results, in place too", function()
    local a, b = pair()
    local out = gp.zip(b, a)
    assert.equal(out, gp.zip(a, b):transform(gp.tuple(_1, _2 * 2), { out = out }))
    assert.same({ { 1, 2, 4 }, { 1, 2, 3 } }, { a:totable(), b:totable() })
    out:fill({ 0.5, 7 })
    out[2] = { 1.5, 8 }
    out:generate_n(1, function()
      return 2.5, 9
    end)
    assert.same({ { 9, 8, 7 }, { 2.5, 1.5, 0.5 } }, { a:totable(), b:totable() })
    assert_raises("does not fit i32", out.fill, out, { 0, 0.5 })
    assert.equal(2.5, b[1])
  end)

  it("drops the results that go to gp.discard", function()
    local a, b = pair()
    a:transform(function(x)
      return x, -x, x
    end, { out = gp.zip(gp.discard, b, gp.discard) })
    assert.same({ -1, -2, -3 }, b:totable())
    assert_raises("gp.discard", gp.reduce, gp.discard)
    assert_raises({ "keys", "gp.discard" }, gp.inclusive_scan, a, { keys = gp.discard })
    assert_raises("gp.discard", gp.totable, gp.zip(a, gp.discard))
  end)

  it("refuses parts that do not match", function()
    local a, b = pair()
    local zip = gp.zip(a, b)
    assert_raises("wrong length", gp.zip, a, b:slice(2))
    assert_raises("overlap", gp.transform, zip, gp.tuple(_1, _2), { out = gp.zip(a, a:reversed()) })
    assert_raises("1 of the 2 results", gp.transform, zip, gp.tuple(_1, _2), { out = a })
    assert_raises(
      "at most 32",
      gp.zip,
      unpack(model.tabulate(17, function()
        return zip
      end))
    )
    assert_raises("tuples of 2", function()
      return zip + 1
    end)
    a:append(4)
    assert_raises("wrong length", gp.transform, zip, "add")
  end)

  it("may have 32 parts and 16 results", function()
    local parts = model.tabulate(32, function(k)
      return gp.vector("i16", 300, k)
    end)
    local sums = model.tabulate(16, function(k)
      return gp["_" .. k] + gp["_" .. k + 16]
    end)
    local results = { gp.zip(unpack(parts)):transform(gp.tuple(unpack(sums))) }
    assert.same({ 16, 18, 48 }, { #results, results[1][1], results[16][300] })
  end)
end)
