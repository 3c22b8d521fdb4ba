-- The options `float` and `fast`.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local assert_raises, op, _1 = helpers.assert_raises, gp.op, gp._1

local F32, FAST = { float = "f32" }, { fast = true }

local function uniform(length)
  return gp.vector("f32", length):generate(gp.random.uniform(3)):transform(_1 + 0.25)
end

helpers.on_each_device("float = 'f32'", function(it)
  it("gives f32 wherever f64 would arise without an f64 operand", function()
    local v = gp.vector("i32", { 1, 2, 3 })
    for _, f in ipairs({ _1 / 3, _1 * 0.1, _1 ^ 2, op.sqrt(_1), op.sin(_1), op.where(_1:gt(1), 0.1, 0.2) }) do
      assert.equal("f64", v:transform(f):type())
      assert.equal("f32", v:transform(f, F32):type())
    end
  end)

  it("gives the bits of the same function with casts", function()
    local function plain(i)
      local sum = 0.1
      for k = 1, 5 do
        sum = sum + math.sqrt(i) / k
      end
      return sum
    end
    local function with_casts(i)
      local sum = op.f32(0.1)
      for k = 1, 5 do
        sum = sum + math.sqrt(op.f32(i)) / op.f32(k)
      end
      return sum
    end
    local expected = gp.range(1000):transform(with_casts)
    helpers.assert_bytes(expected:tobytes(), gp.range(1000):transform(plain, F32), "transform")
    assert.equal(expected:reduce(), gp.range(1000):transform_reduce(plain, F32))
  end)

  it("leaves f64 operands, casts and ranges as they are", function()
    assert.equal(0.1 * 3, gp.vector("f64", { 0.1 }):transform(_1 * 3, F32)[1])
    assert.equal(1 / 3, gp.vector("i32", { 1 }):transform(op.f64(_1) / 3, F32)[1])
    assert.equal("f64", gp.range(0.5, 2, 0.5):transform(_1 * 2, F32):type())
  end)

  it("compares integers with a large Lua float exactly", function()
    local v, limit = gp.vector("i64", { 16777216, 16777217, 16777219 }), 2 ^ 24 + 0.5
    local function iterations()
      local count = 0
      for _ = 16777214, limit do
        count = count + 1
      end
      return count
    end
    assert.equal(3, gp.range(1):transform(iterations, F32)[1])
    assert.same(
      { 1, 2, 2 },
      { v:count(2 ^ 24 + 1, F32), v:find(2 ^ 24 + 1, F32), v:lower_bound(2 ^ 24 + 1, F32) }
    )
  end)

  it("can be the default, which a call overrides", function()
    local former = gp.configure(F32)
    finally(function()
      gp.configure(former)
    end)
    assert.equal("f32", gp.range(3):transform(_1 / 2):type())
    assert.equal("f64", gp.range(3):transform(_1 / 2, { float = "f64" }):type())
  end)

  it("is refused with any other type", function()
    assert_raises("'float': expected 'f32' or 'f64'", gp.transform, gp.range(3), _1 / 2, { float = "i32" })
  end)
end)

helpers.on_each_device("fast = true", function(it)
  it("stays close to the exact results", function()
    local x = uniform(10000)
    local function all(a)
      local roots = math.sqrt(a) + op.rsqrt(a) + 1 / a
      local logarithms = math.log(a + 2) + op.log2(a + 2) + op.log10(a + 2)
      return roots * a
        + logarithms
        + math.exp(a)
        + op.exp2(a)
        + math.sin(a)
        + math.cos(a)
        + math.tan(a)
        + (-a) ^ 2
    end
    local errors = gp.zip(x:transform(all, FAST), x:transform(all)):transform(op.abs(_1 / gp._2 - 1))
    assert.equal(#x, errors:count_if(_1:lt(2e-6)))
  end)

  it("rounds a product and a sum once", function()
    local x = uniform(1000)
    local fused = x:transform(op.fma(_1, _1, -1)):tobytes()
    helpers.assert_bytes(fused, x:transform(_1 * _1 - 1, FAST), "fast")
    assert.is_false(fused == x:transform(_1 * _1 - 1):tobytes())
  end)

  it("still faults outside a vector", function()
    local x = uniform(10)
    assert_raises("index 11, but 'x' has length 10", function()
      return gp.range(1):transform(function(sum)
        for j = 1, 11 do
          sum = sum + x[j] * x[j]
        end
        return sum
      end, FAST)[1]
    end)
  end)

  it("changes no later call without it", function()
    local x, f = uniform(1000), _1 * _1 - 1 / _1
    local exact = x:transform(f):tobytes()
    x:transform(f, FAST)
    helpers.assert_bytes(exact, x:transform(f), "exact")
  end)

  it("is refused unless it is true or false", function()
    assert_raises("'fast': expected true or false", gp.transform, gp.range(3), _1 / 2, { fast = 1 })
  end)
end)
