-- concat and linspace.
local cases = require("spec.support.cases")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local numpy = require("spec.support.numpy")

local assert_raises, assert_vector = helpers.assert_raises, helpers.assert_vector

local function assert_as_numpy(asked, found)
  for k, answer in ipairs(numpy.evaluate(asked)) do
    assert.equal(answer[1]:type(), found[k]:type(), asked[k][1])
    helpers.assert_bytes(answer[1]:tobytes(), found[k], asked[k][1])
  end
end

helpers.on_each_device("concat", function(it)
  it("agrees with NumPy, for every type and some mixed ones", function()
    local pairs_of_types, asked, found = { { "u8", "i8" }, { "bool", "i32" }, { "f32", "f64" } }, {}, {}
    for _, element_type in ipairs(model.types) do
      pairs_of_types[#pairs_of_types + 1] = { element_type, element_type }
    end
    for _, types in ipairs(pairs_of_types) do
      for _, lengths in ipairs({ { 0, 0 }, { 1, 0 }, { 0, 1 }, { 37, 1001 } }) do
        local a = gp.vector(types[1], model.random(types[1], lengths[1], 1))
        local b = gp.vector(types[2], model.random(types[2], lengths[2], 2))
        asked[#asked + 1], found[#found + 1] =
          { "np.concatenate((a, b, a))", a = a, b = b }, gp.concat(a, b, a)
      end
    end
    assert_as_numpy(asked, found)
  end)

  it("takes views, lists, shapes and zips", function()
    local v = gp.vector("u8", { 1, 2 })
    assert_vector("f64", { 1, 2, 0.5, 2, 1 }, v:concat({ 0.5 }, v:reversed()))
    assert_vector("u8", { 1, 2 }, gp.concat({}, v, {}, {}))
    assert_vector("f64", {}, gp.concat({}))
    assert.same({ 4 }, { gp.concat(v:reshape(1, 2), v:reshape(2, 1)):shape() })
    local first, second = gp.concat(gp.zip(v, gp.range(2)), gp.zip(v, v))
    assert_vector("u8", { 1, 2, 1, 2 }, first)
    assert_vector("i64", { 1, 2, 1, 2 }, second)
    assert.equal(400, #gp.concat(lua_version.unpack(model.tabulate(200, function()
      return v
    end))))
    assert.equal("cpu", gp.concat({ 1 }, gp.vector("i64", 1, { device = "cpu" })):device())
  end)

  it("writes to `out`, even if it reads that too", function()
    local v, out = gp.range(5):clone(), gp.vector("i64", 6)
    cases.assert_no_leak(function()
      assert.equal(v, gp.concat(v:slice(3), v:slice(1, 2), { out = v }))
      assert.equal(out, gp.concat(v, { 9 }, { out = out }))
    end)
    assert.same({ 3, 4, 5, 1, 2, 9 }, out:totable())
    gp.concat({ 7 }, v:reversed():slice(2), { out = v })
    assert.same({ 7, 1, 5, 4, 3 }, v:totable())
  end)

  it("names the argument that is wrong", function()
    local v = gp.range(2)
    assert_raises("'sequence 1': expected a vector, got nil", gp.concat)
    assert_raises("'sequence 2': expected a vector, got 1", gp.concat, v, 1)
    assert_raises("'sequence 2': expected a vector, got nil", gp.concat, v, nil, v)
    assert_raises("'sequence 3': it has 2 parts, but sequence 1 has 1", gp.concat, v, v, gp.zip(v, v))
    assert_raises("'sequence 2': i64 and u64 have no common type", gp.concat, v, gp.vector("u64", 1))
    assert_raises("write gp.concat(a, b), without the braces", gp.concat, { v, v })
    assert_raises("'out': wrong length: expected 4, got 3", gp.concat, v, v, { out = gp.vector("i64", 3) })
  end)
end)

helpers.on_each_device("linspace", function(it)
  it("has NumPy's bits, and holds both ends exactly", function()
    local ends, asked, found = model.random("f64", 40, 1), {}, {}
    ends[1], ends[2], ends[3], ends[4] = 0.1, 0.1, -1e300, 1e300
    for k = 1, #ends, 2 do
      for _, n in ipairs({ 0, 1, 2, 7, 50, 1001 }) do
        local view = gp.linspace(ends[k], ends[k + 1], n)
        asked[#asked + 1] = { ("np.linspace(*a, %d)"):format(n), a = gp.vector({ ends[k], ends[k + 1] }) }
        found[#found + 1] = view
        assert.same(
          { n > 0 and ends[k] or nil, n > 1 and ends[k + 1] or nil },
          { view[1], n > 1 and view[n] or nil }
        )
      end
    end
    assert_as_numpy(asked, found)
  end)

  it("is an f64 view, wherever it is read", function()
    local view = gp.linspace(0, 1, 50) -- 49 * (1 / 49) is less than 1
    assert.equal("f64[2] view {0, 2}", tostring(gp.linspace(0, 2, 2)))
    assert.same({ 1, 0 }, view:gather({ 50, 1 }):totable())
    assert.same({ 1, 1 }, { view:reversed():clone()[1], view:slice(41):clone()[10] })
    assert_vector("f64", { 0.1, 0.3 }, gp.linspace(0.1, 0.3, 2):transform("identity", { float = "f32" }))
    assert.equal(1, gp.linspace(0, 1, 2 ^ 40):slice(-2):clone()[2])
    assert.equal("cpu", gp.linspace(0, 1, 2, { device = "cpu" }):device())
  end)

  it("refuses ends that are not finite, and a bad length", function()
    assert_raises("'first': expected a finite number", gp.linspace, 0 / 0, 1, 2)
    assert_raises("'last': expected a finite number", gp.linspace, 0, 1 / 0, 2)
    assert_raises("too large for an f64", gp.linspace, -1e308, 1e308, 3)
    assert_raises("'n': a size cannot be negative", gp.linspace, 0, 1, -1)
    assert_raises("'n': expected a 64-bit integer, got nothing", gp.linspace, 0, 1)
    assert_raises("a view has at most", gp.linspace, 0, 1, 2 ^ 60)
  end)
end)
