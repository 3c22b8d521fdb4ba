-- Vectors from Lua lists without a type, and shapes from nested lists.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")

local assert_raises, assert_vector = helpers.assert_raises, helpers.assert_vector

local function copies(count, value)
  return model.tabulate(count, function()
    return value
  end)
end

helpers.on_each_device("gp.vector of a list", function(it, device)
  it("infers i64, f64 or bool", function()
    assert_vector("i64", { 1, int64.min, int64.max }, gp.vector({ 1, int64.min, int64.max }))
    assert_vector("bool", { false, true }, gp.vector({ false, true }))
    for _, list in ipairs({ {}, { 0.5, 1 }, { 1, 2, 0.5 }, { 1, 0 / 0 }, { 1, 1e300 }, { 1, -1 / math.huge } }) do
      assert_vector("f64", list, gp.vector(list))
    end
    assert.equal(lua_version.is_luajit and "i64" or "f64", gp.vector({ 1, 2.0 }):type())
    assert.equal(lua_version.is_luajit and "u64" or "i64", gp.vector({ 1, int64.unsigned(-1) }):type())
    local long = copies(200000, 1)
    long[#long] = 0.5
    assert.equal(0.5, gp.vector(long)[#long])
  end)

  it("takes the options, and has an async form", function()
    assert.equal(device, gp.vector({ 1 }):device())
    assert.equal("cpu", gp.vector({ 1 }, { device = "cpu" }):device())
    assert.same({ 1, 2 }, { gp.async.vector({ { 1, 2 } }, { stream = gp.stream() }):wait():shape() })
  end)

  it("makes a shape of nested lists", function()
    local m = gp.vector({ { 1, 2, 3 }, { 4, 5, 6.5 } })
    assert.same({ 2, 3 }, { m:shape() })
    assert_vector("f64", { 1, 2, 3, 4, 5, 6.5 }, m:flat())
    assert.equal("u8", gp.vector("u8", { { 1 }, { 2 } }):type())
    assert.same({ 2, 0 }, { gp.vector({ {}, {} }):shape() })
    assert.equal(8, gp.vector({ { { { 1, 2 } }, { { 3, 4 } } }, { { { 5, 6 } }, { { 7, 8 } } } })[2][2][1][2])
  end)

  it("reads rows through their metamethods", function()
    local row = setmetatable({}, {
      __len = function()
        return 2
      end,
      __index = function(_, k)
        return k == 1 and 1 or 0.5
      end,
    })
    assert_vector("f64", { 1, 0.5 }, gp.vector(row))
    assert_vector("f64", { 3, 4, 1, 0.5 }, gp.vector({ { 3, 4 }, row }):flat())
  end)

  it("reads a proxy's elements once if it is given their type, and its length before any", function()
    local length, reads = 3, 0
    local counter = setmetatable({}, {
      __len = function()
        return length
      end,
      __index = function()
        reads = reads + 1
        return reads
      end,
    })
    assert_vector("u8", { 1, 2, 3 }, gp.vector("u8", counter))
    length = int64.pow2(50)
    assert_raises("not a possible length", gp.vector, counter)
  end)

  it("names the place of what does not belong", function()
    assert_raises("true at index 2 does not fit i64", gp.vector, { 1, true })
    assert_raises("1 at index 2 does not fit bool", gp.vector, { true, 1 })
    assert_raises("the string '1' at index 1", gp.vector, { "1" })
    assert_raises("'elements[2]': its length is 1, but the first row's is 2", gp.vector, { { 1, 2 }, { 3 } })
    assert_raises("'elements[2]': expected a list, like the first row, got 3", gp.vector, { { 1 }, 3 })
    assert_raises("'elements[1][2]': 300 at index 1 does not fit u8", gp.vector, "u8", { { { 1 }, { 300 } } })
    assert_raises("'elements': the table has a hole (nil) at index 2", gp.vector, { { 1 }, [3] = { 1 } })
    assert_raises(
      "'elements[2]': the table has a hole (nil) at index 2",
      gp.vector,
      { { 1 }, { 1, [3] = 1 } }
    )
    assert_raises("the type comes first", gp.vector, { 1 }, "f32")
    assert_raises("expected a type's name or a list, got 1", gp.vector, 1, 2, 3)
  end)

  it("refuses at once what a few tables make endless or huge", function()
    local endless = {}
    endless[1] = endless
    assert_raises("nested too deeply", gp.vector, endless)
    assert_raises("a shape has at most", gp.vector, copies(5000, copies(5000, copies(5000, copies(5000, 1)))))
  end)
end)
