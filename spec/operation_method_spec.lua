-- Operations that compute at once: v:sqrt() and gp.op.where(mask, a, 0).
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local numpy = require("spec.support.numpy")

local _1, _2, assert_raises, unpack = gp._1, gp._2, helpers.assert_raises, lua_version.unpack

local function assert_equal_vectors(expected, found, label)
  assert.same({ expected:type(), expected:shape() }, { found:type(), found:shape() }, label)
  helpers.assert_vector(expected:type(), expected:totable(), found, label)
end

describe("each operation", function()
  before_each(function()
    gp.set_device("cpu")
  end)

  it("gives what a transform by it gives, as a method and as a function", function()
    local computed = {}
    for _, element_type in ipairs({ "bool", "u8", "i64", "f32" }) do
      local operands = {}
      for k = 1, 3 do
        operands[k] = gp.vector(element_type, model.random(element_type, 12, k)):reshape(3, 4)
      end
      for name, operation in pairs(gp.op) do
        local arity = 0
        repeat
          arity = arity + 1
        until arity == 3 or pcall(operation, unpack({ _1, _2 }, 1, arity))
        local succeeded, expected = pcall(gp.transform, gp.zip(unpack(operands, 1, arity)), operation)
        if type(operation) == "userdata" and succeeded then
          computed[name] = true
          assert_equal_vectors(expected, operation(unpack(operands, 1, arity)), name)
          if name ~= "min" and name ~= "max" then
            assert_equal_vectors(expected, operands[1][name](unpack(operands, 1, arity)), name)
          end
        end
      end
    end
    for name, operation in pairs(gp.op) do
      assert.is_true(computed[name] or type(operation) == "function", name)
    end
  end)

  it("agrees with NumPy, for every type", function()
    local cases, found = {}, {}
    local calls = {
      ["a > b"] = gp.op.gt,
      ["a == b"] = gp.op.eq,
      ["np.minimum(a, b)"] = gp.op.minimum,
      ["np.where(a < b, a, b)"] = function(a, b)
        return gp.op.where(a:lt(b), a, b)
      end,
      ["np.isnan(a)"] = function(a)
        return a:isnan()
      end,
    }
    for _, element_type in ipairs({ unpack(model.types, 2) }) do
      for _, length in ipairs({ 0, 1, 37 }) do
        local a = gp.vector(element_type, model.random(element_type, length, 1))
        local b = gp.vector(element_type, model.random(element_type, length, 2))
        if length > 1 then
          b[1], a[2] = a[1], model.is_float(element_type) and 0 / 0 or 0
        end
        for expression, call in pairs(calls) do
          cases[#cases + 1], found[#found + 1] = { expression, a = a, b = b }, call(a, b)
        end
      end
    end
    for k, answer in ipairs(numpy.evaluate(cases)) do
      assert_equal_vectors(answer[1], found[k], cases[k][1])
    end
  end)

  it("still composes, and computes on plain values", function()
    local v = gp.vector({ 10, 20 })
    assert.equal(3, gp.op.sqrt(9))
    assert.equal("gpuprim.operator", getmetatable(gp.op.f32(1)))
    assert.same({ 11, 22 }, gp.range(2):transform(gp.op.add(gp.op.at(v, _1), _1)):totable())
    assert.same({ 10, 20 }, { v:min(), v:max() })
  end)

  it("names what is wrong with its operands", function()
    local v = gp.vector({ 1, 2, 3, 4 })
    assert_raises("gpuprim.gt: argument 'second operand': expected a vector or a number, got nil", v.gt, v)
    assert_raises("'second operand': expected a vector or a number, got a gpuprim.operator", v.gt, v, _1)
    assert_raises("'first operand': expected a vector, got 9", v.sqrt, 9)
    assert_raises("'second operand': wrong length: expected 4, got 3", v.add, v, gp.range(3))
    assert_raises("'third operand': wrong length: expected 4, got 3", v.clamp, v, v, gp.range(3))
    assert_raises("expected single values, got tuples of 2", gp.op.sqrt, gp.zip(v, v))
    assert_raises("the shapes differ: 2 x 2 and 4 x 1", v.fma, v, v:reshape(2, 2), v:reshape(4, 1))
    assert_raises("the shapes differ", v.fma, v:reshape(2, 2), v, v:reshape(4, 1))
    assert_raises("a vector is not one value; gp.op.at", gp.op.add, v, _1)
    assert_raises("v:transform(f) applies f", _1 + 1, v)
    assert_raises("gp.discard has no elements", gp.op.neg, gp.discard)
    v:free()
    assert_raises("freed", v.sqrt, v)
  end)
end)

helpers.on_each_device("an operation on sequences", function(it, device)
  it("takes numbers, typed constants and views in any place", function()
    local v = gp.vector({ 1, 4, 9, 16 })
    helpers.assert_vector("f64", { 1, 2, 3, 4 }, v:sqrt())
    helpers.assert_vector("i64", { 0, 0, 9, 16 }, gp.op.where(v:gt(4), v, 0))
    helpers.assert_vector("i64", { 9, 6, 1, -6 }, gp.op.sub(10, v))
    helpers.assert_vector("f32", { 2, 5, 10, 17 }, v:add(gp.op.f32(1)))
    helpers.assert_vector("i64", { 17, 17, 31, 65 }, v:fma(gp.range(4), v:reversed()))
    assert.equal(device, gp.range(2):neg():device())
  end)

  it("takes `out`, a stream and the operators' options, and can be recorded", function()
    local v, stream = gp.vector("f64", { 16, 81 }), gp.stream()
    assert.equal(v, v:sqrt({ out = v, stream = stream }))
    local recording = gp.record(function()
      gp.op.sqrt(v, { out = v })
    end)
    assert.same({ 4, 9 }, v:totable())
    recording:run()
    assert.same({ 2, 3 }, v:totable())
    assert.equal("f32", gp.range(2):sqrt({ float = "f32" }):type())
  end)

  it("reports a fault under its own name", function()
    local v = gp.vector({ 1, 0 })
    helpers.assert_faults({ "division by zero", "of idiv", "element 2" }, v.idiv, v, v)
  end)
end)
