-- Vectors and slices: making, reading, writing, resizing and freeing them.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local pow2, shl = int64.pow2, int64.shl
local assert_raises, assert_vector = helpers.assert_raises, helpers.assert_vector

helpers.on_each_device("a vector", function(it, device)
  for _, type in ipairs(model.types) do
    it("holds any " .. type .. ", through tables, bytes and single elements", function()
      local values = model.edges(type)
      local v = gp.vector(type, values)
      assert.same({ #values, type, device }, { #v, v:type(), v:device() })
      assert_vector(type, values, v)
      assert_vector(type, values, gp.frombytes(type, model.pack(type, values)))
      local written = gp.vector(type, #values, gp.uninitialized)
      for i = #values, 1, -1 do
        written[i] = v[i]
      end
      assert_vector(type, values, written)
    end)

    it("of " .. type .. " starts as zeros, or as copies of a value", function()
      local _, most = model.limits(type)
      for _, n in ipairs({ 0, 1, 5, 4099 }) do
        helpers.assert_bytes(("\0"):rep(n * model.size(type)), gp.vector(type, n))
        helpers.assert_bytes(model.pack(type, { most }):rep(n), gp.vector(type, n, most))
      end
    end)
  end

  it("is filled with negative zero, not zero", function()
    assert_vector("f32", { -0.0, -0.0 }, gp.vector("f32", 2, -0.0))
  end)

  it("launches nothing when uninitialized, and is zero by default on recycled memory", function()
    for _, n in ipairs({ 100, pow2(21) }) do
      assert.equal(
        0,
        helpers.growth(function()
          gp.vector("i32", n, gp.uninitialized):free()
        end).launches
      )
      gp.vector("i32", n, -1):free()
      helpers.assert_bytes(("\0"):rep(4 * n), gp.vector("i32", n))
    end
  end)

  it("takes whole floats as lengths, indices and integers", function()
    local v = gp.vector("u8", 1e3, 2.0)
    v[2.0] = 255.0
    assert.same({ 1000, 2, 255 }, { #v, v[1], v[2.0] })
    assert.is_true(lua_version.is_integer(v[2]))
    assert.equal(int64.unsigned(int64.min), gp.vector("u64", { 2.0 ^ 63 })[1])
  end)

  it("reads nil outside its range, and refuses writes there", function()
    local v = gp.vector("i32", { 1, 2, 3 })
    for _, index in ipairs({ 0, -1, 4, int64.max, int64.min }) do
      assert.is_nil(v[index])
      assert_raises("outside 1..3", function()
        v[index] = 0
      end)
    end
    assert.is_nil(v[1.5])
    assert.is_nil(v["1"])
    assert.same({ 1, 2, 3 }, v:totable())
  end)

  it("is walked to its end, past false elements", function()
    local v = gp.vector("bool", { false, true, false })
    -- LuaJIT's ipairs and pairs take only tables.
    for _, walk in ipairs(lua_version.is_luajit and { v.elements } or { v.elements, ipairs, pairs }) do
      local seen = {}
      for i, value in walk(v) do
        seen[i] = value
      end
      assert.same({ false, true, false }, seen)
    end
  end)

  it("goes to and from a string of many pieces and pages", function()
    local bytes = ("0123456789abcdefg"):rep(2500000) .. "end"
    local v = gp.frombytes("u8", bytes)
    assert.same({ bytes:byte(pow2(25)), bytes:byte(-1) }, { v[pow2(25)], v[#v] })
    assert.is_true(v:tobytes() == bytes)
    assert.is_true(v:slice(4):tobytes() == bytes:sub(4))
    assert.is_true(gp.async.tobytes(v):wait() == bytes)
  end)

  it("reads any byte but zero as true", function()
    local v = gp.frombytes("bool", "\0\1\2\255")
    assert.same({ "\0\1\1\1", 3 }, { v:tobytes(), v:count_if() })
  end)

  it("is read in a loop with few transfers, in any order and between writes", function()
    local n = 100000
    local v = gp.vector("i32", n):generate(gp._1)
    local sum = 0
    local transfers = helpers.growth(function()
      for i = 1, n do
        sum = sum + v[i] + v[n + 1 - i] + v[i * 7919 % n + 1]
      end
      for i = 1, 200 do
        v[i] = v[i] * 2
      end
    end).transfers
    assert.equal(3 * n * (n + 1) / 2, sum)
    assert.is_true(transfers < 10)
    assert.same({ 400, 201 }, v:slice(200, 201):totable())
  end)

  it("never reads a stale element", function()
    local v, other = gp.vector("i32", { 1, 2, 3 }), gp.vector("i32", { 0, 0, 40 })
    local steps = {
      { 3, v.clone },
      { 9, v.fill, 9 },
      { 27, v.inclusive_scan, { out = v } },
      { 40, v.swap_ranges, other },
      { 3, v.generate, gp._1 },
    }
    for _, step in ipairs(steps) do
      step[2](v, step[3])
      assert.equal(step[1], v[3])
    end
    assert.equal(6, gp.copy({ 4, 5, 6 }, v)[3])
    assert.equal(7, v:append(7)[4])
    assert.equal(0, v:resize(2):resize(3)[3])
  end)

  it("is copied across types, from tables and into tables", function()
    local v = gp.vector("f64", { 1.5, -2.5, 300 })
    assert.same({ 1, 0, 255 }, gp.copy(v, gp.vector("u8", 3)):totable())
    assert.same({ 1.5, -2.5, 300 }, gp.copy(v, {}))
    local clone = v:clone()
    gp.copy({ 7, 8, 9 }, v)
    assert.same({ { 7, 8, 9 }, { 1.5, -2.5, 300 } }, { v:totable(), clone:totable() })
  end)

  it("is made from a proxy table", function()
    local squares = setmetatable({}, {
      __len = function()
        return 3
      end,
      __index = function(_, i)
        return i * i
      end,
    })
    assert.same({ 1, 4, 9 }, gp.vector("i32", squares):totable())
  end)

  it("refuses a proxy table whose length is none", function()
    local v = gp.vector("i32", { 1, 2 })
    for _, length in ipairs({ "two", 1.5, -1, false }) do
      local proxy = setmetatable({ 3, 4 }, {
        __len = function()
          return length
        end,
      })
      assert_raises({ "gpuprim.vector: argument 'elements'", "no length" }, gp.vector, "i32", proxy)
      assert_raises({ "gpuprim.copy: argument 'src'", "no length" }, gp.copy, proxy, v)
      assert_raises({ "gpuprim.append: argument 'value'", "no length" }, v.append, v, proxy)
    end
    assert.same({ 1, 2 }, v:totable())
  end)

  it("gives its memory back when freed or collected", function()
    lua_version.collect()
    assert.equal(
      0,
      helpers.growth(function()
        local freed = gp.vector("f32", 1000)
        freed:free()
        freed:free()
        gp.vector("f32", 1000)
        lua_version.collect()
      end).bytes_in_use
    )
  end)

  it("prints its type, length, device and ends", function()
    local v = gp.vector("i32", 100):generate(gp._1)
    assert.equal("i32[100] on " .. device .. " {1, 2, 3, 4, ..., 97, 98, 99, 100}", tostring(v))
    assert.equal("f32[2] on " .. device .. " {0.1, -2}", tostring(gp.vector("f32", { 0.1, -2 })))
    v:free()
    assert.matches("freed", tostring(v))
  end)
end)

helpers.on_each_device("resizing", function(it)
  it("keeps the front, and zeroes or fills the tail", function()
    local v = gp.vector("i16", { 1, 2, 3 })
    assert.same({ 1, 2, 3, 0, 0 }, v:resize(5):totable())
    assert.same({ 1, 2 }, v:resize(2, 9):totable())
    assert.same({ 1, 2, 0 }, v:resize(3):totable())
    assert.same({ 1, 2, 0, 7, 7 }, v:resize(5, 7):totable())
    assert.same({}, v:resize(0):totable())
  end)

  it("leaves the tail untouched on request, and by default if made uninitialized", function()
    local plain = gp.vector("i32", { 1, 2, 3 }):resize(1)
    local raw = gp.copy({ 4, 5, 6 }, gp.vector("i32", 3, gp.uninitialized)):resize(1)
    assert.equal(
      0,
      helpers.growth(function()
        plain:resize(3, gp.uninitialized)
        raw:resize(3)
      end).launches
    )
    assert.same({ { 1, 2, 3 }, { 4, 5, 6 } }, { plain:totable(), raw:totable() })
    assert.same({ 4, 0, 0 }, raw:resize(1):resize(3, 0):totable())
  end)

  it("reserves and gives back room", function()
    local v = gp.vector("f32", { 1, 2 })
    assert.same({ 100, 100, 2 }, { v:reserve(100):capacity(), v:reserve(5):capacity(), #v })
    assert.equal(2, v:shrink_to_fit():capacity())
    assert.same({ 1, 2 }, v:totable())
    assert.equal(0, v:resize(0):shrink_to_fit():capacity())
  end)

  it("appends values, tables, other vectors and the vector itself", function()
    local v = gp.vector("i32", 0):append(1):append({ 2, 3 }):append(gp.vector("f32", { 4.5 }))
    assert.same({ 1, 2, 3, 4, 1, 2, 3, 4, 2, 3 }, v:append(v):append(v:slice(2, 3)):totable())
  end)

  it("grows in few steps", function()
    local v = gp.vector("i64", 0)
    assert.is_true(helpers.growth(function()
      for i = 1, 2000 do
        v:append(shl(i, 32) + i)
      end
    end).launches <= 11)
    assert.equal(int64.mul(2000 * 2001 / 2, 2 ^ 32 + 1), v:reduce())
  end)
end)

helpers.on_each_device("a slice", function(it)
  it("is a writable window, counted from either end", function()
    local v = gp.vector("i32", { 1, 2, 3, 4, 5 })
    assert.same(
      { { 4, 5 }, { 2, 3, 4 }, { 3 } },
      { v:slice(-2):totable(), v:slice(2, -2):totable(), v:slice(2):slice(2, 2):totable() }
    )
    assert.same({ 0, 0, 0 }, { #v:slice(1, 0), #v:slice(3, 2), #v:slice(6) })
    v:slice(2, 4):fill(9)[2] = 0
    assert.same({ 1, 9, 0, 9, 5 }, v:totable())
    assert.is_nil(v:slice(2, 3)[3])
  end)

  it("must lie inside", function()
    local v = gp.vector("i32", 5)
    for _, range in ipairs({
      { 0, 2 },
      { 1, 6 },
      { 7 },
      { -6 },
      { 4, 2 },
      { int64.min, int64.max },
    }) do
      assert_raises("outside 1..5", v.slice, v, range[1], range[2])
    end
  end)

  it("follows its vector through resizing, and keeps it alive", function()
    local v = gp.vector("i32", { 1, 2, 3 })
    local tail, orphan = v:slice(2), gp.vector("i32", { 7, 8, 9 }):slice(2):slice(2)
    v:resize(100000)[3] = 30
    collectgarbage()
    assert.same({ { 2, 30 }, { 9 } }, { tail:totable(), orphan:totable() })
    v:resize(2)
    assert_raises("no longer fits", tail.totable, tail)
    v:resize(3)
    assert.same({ 2, 0 }, tail:totable())
    v:free()
    assert_raises("freed", tail.totable, tail)
  end)

  it("lets its vector go in the collection that finds both unused", function()
    local kept = {}
    lua_version.collect()
    local grown = helpers.growth(function()
      local v = gp.vector("i32", 1000, 7)
      kept.slice = v:slice(1, 2)
      v:slice(3, 4):free()
    end)
    collectgarbage()
    assert.same({ 7, 7 }, kept.slice:totable())
    local held = gp.stats().bytes_in_use
    kept.slice = nil
    lua_version.collect()
    assert.equal(held - grown.bytes_in_use, gp.stats().bytes_in_use)
    assert.is_true(grown.bytes_in_use >= 4000)
  end)

  it("is freed without its vector, and cannot be resized", function()
    local v = gp.vector("i32", { 1, 2, 3 })
    local part = v:slice(2)
    assert_raises("slice", part.resize, part, 1)
    part:free()
    assert_raises("freed", part.totable, part)
    assert.same({ 1, 2, 3 }, v:totable())
  end)
end)
