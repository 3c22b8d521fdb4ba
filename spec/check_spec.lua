-- The option `check`, and gp.configure.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")
local pow2, unpack = int64.pow2, lua_version.unpack

local assert_raises = helpers.assert_raises
local op, _1, _2 = gp.op, gp._1, gp._2
local CHECK = { check = true }

local function checked(type, elements, operator)
  return gp.vector(type, elements):transform(operator, CHECK):totable()
end

local function with_default(action)
  local former = gp.configure({ check = true })
  return lua_version.with_clean_up(function()
    gp.configure(former)
  end, action)
end

local ARITHMETIC = {
  "return function(a, b) return a + b end",
  "return function(a, b) return a - b end",
  "return function(a, b) return a * b end",
  "return function(a, b) return -a + 0 * b end",
  not lua_version.is_luajit and "return function(a, b) return a << b % 40 end" or nil,
}
local EDGES = {
  i32 = { 0, 1, -1, 31, 32, 46340, 46341, -46341, pow2(30), pow2(31) - 1, -pow2(31) },
  u32 = { 0, 1, 2, 31, 32, 65535, 65536, pow2(31), pow2(32) - 1 },
}

helpers.on_each_device("the option check", function(it)
  for type, edges in pairs(EDGES) do
    it("gives Lua's result on " .. type .. " wherever it fits, and otherwise faults", function()
      local least, greatest = math.min(unpack(edges)), math.max(unpack(edges))
      for _, source in ipairs(ARITHMETIC) do
        local f = load(source)()
        for _, a in ipairs(edges) do
          for _, b in ipairs(edges) do
            local pair = gp.zip(gp.vector(type, { a }), gp.vector(type, { b }))
            local succeeded, result = pcall(function()
              return pair:transform(f, CHECK)[1]
            end)
            local label, exact = ("%s on %d, %d: %s"):format(source, a, b, result), f(a, b)
            if least <= exact and exact <= greatest then
              assert.same({ true, exact }, { succeeded, result }, label)
            else
              assert.is_false(succeeded, label)
              assert.matches(type .. " overflows", result, 1, true)
            end
          end
        end
      end
    end)
  end

  it("names the element and the line, and is off by default", function()
    local square = load("return function(x)\n local y = x + 1\n return y * y\n end", "=game.lua")()
    assert_raises("transform (element 2, line 3 of game.lua)", checked, "i32", { 1, 70000, 80000 }, square)
    local wrapped = gp.vector("i32", { 65535 }):transform(square, { check = false })
    assert.same({ 0 }, wrapped:totable())
  end)

  it("finds a u64 below zero, and lets 64 bits wrap as in Lua", function()
    assert.same({ 0, 2 }, checked("u64", { 3, 5 }, _1 - 3))
    assert_raises("a u64 goes below zero", checked, "u64", { 3, 2 }, _1 - 3)
    assert_raises("a u64 goes below zero", checked, "u64", { 1 }, -_1)
    assert.same({ int64.min }, checked("i64", { int64.max }, _1 + 1))
    assert.same({ 510 }, checked("u8", { 255 }, _1 + _1)) -- which is computed as i32
  end)

  it("lets operators by name wrap", function()
    assert.same({ 0 }, checked("i32", { 65536 }, op.mul(_1, _1)))
    assert.same({ 0 }, checked("u32", { 65536 }, "square"))
    assert.same(
      { 1 },
      checked("u32", { 65536 }, function(x)
        return op.mul(x, x) + 1
      end)
    )
    assert.equal(-294967296, gp.vector("i32", { 2e9, 2e9 }):inclusive_scan("add", CHECK)[2])
  end)

  it("ignores a branch that is not taken, and sees a condition", function()
    local function guarded(x)
      if x < 1000 then
        return x * x
      end
      return 0
    end
    assert.same({ 9, 0 }, checked("i32", { 3, 70000 }, guarded))
    assert_raises("overflows", checked, "i32", { 70000 }, function(x)
      return x * x > 100 and 1 or 0
    end)
  end)

  it("follows values through loops", function()
    local function factorial(n)
      local product = op.i32(1)
      for k = 1, n do
        product = product * op.i32(k)
      end
      return product
    end
    assert.same({ 1, 479001600 }, checked("i32", { 0, 12 }, factorial))
    assert_raises({ "overflows", "element 2" }, checked, "i32", { 12, 13 }, factorial)
    local function doubled(x, limit)
      while x < limit do
        x = x * 2
      end
      return x
    end
    assert.same(
      { 0x40000000 },
      checked("i32", { 1 }, function(x)
        return doubled(x, 0x40000000)
      end)
    )
    assert_raises("overflows", checked, "i32", { 1 }, function(x) -- it would never end
      return doubled(x, 0x40000001)
    end)
    local function fibonacci(n)
      local a, b = op.i32(0), op.i32(1)
      for _ = 1, n do
        a, b = b, a + b
      end
      return a
    end
    assert.same({ 1836311903 }, checked("i32", { 46 }, fibonacci)) -- though b has overflowed
    assert_raises("overflows", checked, "i32", { 47 }, fibonacci)
  end)

  it("finds a number that an f32 cannot hold", function()
    assert_raises("a number becomes 0 as an f32", checked, "f32", { 1 }, _1 + 1e-50)
    assert_raises("a number becomes infinite as an f32", checked, "f32", { 1 }, function(x)
      local best = 1e300
      for k = 1, 3 do
        best = math.min(best, x / op.f32(k))
      end
      return best
    end)
    assert.same({ 1 }, checked("f32", { 1 }, op.min(_1 + 1e-40 + 0.0, math.huge)))
    assert.same({ 1 }, checked("f64", { 1 }, _1 + 1e-50))
    assert.same({ 1 }, checked("f32", { 1 }, op.where(_1:gt(0), _1, 1e300)))
  end)

  it("covers folds, views and algorithms, and changes no type", function()
    local big = gp.vector("i32", { 2e9, 2e9 })
    assert_raises("overflows", function()
      return big:inclusive_scan(_1 + _2, CHECK)[1]
    end)
    assert.equal(4000000000, big:reduce(_1 + _2, CHECK))
    assert.same({ 4000000000 }, select(2, gp.reduce_by_key(big, big, _1 + _2, CHECK)):totable())
    local doubles = big:map(_1 * 2)
    assert_raises({ "overflows", "of sum" }, gp.sum, doubles, CHECK)
    assert_raises({ "overflows", "of copy_if" }, gp.copy_if, big, (_1 * 2):gt(0), CHECK)
    assert_raises("overflows", function()
      return gp.async.max(doubles, CHECK):wait()
    end)
  end)

  it("finds a repeated index under `unique`", function()
    local function scatter(indices, options)
      return gp.scatter(gp.range(#indices), gp.vector("i32", indices), gp.vector("i64", 3), options):totable()
    end
    assert.same({ 2, 3, 1 }, scatter({ 3, 1, 2 }, { unique = true, check = true }))
    assert.same({ 0, 0, 0 }, scatter({}, { unique = true, check = true }))
    assert_raises("an index repeats", scatter, { 3, 1, 3 }, { unique = true, check = true })
    assert_raises("an index repeats", with_default, function()
      return scatter({ 1, 1 }, { unique = true, op = "add" })
    end)
    local mask = gp.vector("bool", { true, false, false, true })
    assert.same({ 1, 4, 0 }, scatter({ 1, 1, 1, 2 }, { unique = true, check = true, mask = mask }))
  end)

  it("can be the default, which a call can override", function()
    local big = gp.vector("i32", { 70000 })
    with_default(function()
      assert_raises("overflows", gp.totable, big:map(_1 * _1))
      assert_raises("overflows", function()
        return (big * big)[1]
      end)
      assert.equal(605032704, big:transform(_1 * _1, { check = false })[1])
      assert.equal(605032704, big:map(_1 * _1):max({ check = false }))
      local dice = gp.range(100):map(gp.random.integer(7, -5, 5))
      assert.equal(dice:sum({ check = false }), dice:sum())
    end)
  end)
end)

describe("gp.configure", function()
  it("returns the former defaults, and changes only those that it is given", function()
    local first = gp.configure({ check = true })
    finally(function()
      gp.configure(first)
    end)
    local checking = { check = true, float = "f64", fast = false }
    assert.same(checking, gp.configure())
    assert.same(checking, gp.configure({}))
    assert.same(checking, gp.configure({ check = false, float = "f32" }))
    assert.same({ check = false, float = "f32", fast = false }, gp.configure({ fast = true }))
    assert.same({ check = false, float = "f32", fast = true }, gp.configure())
  end)

  it("refuses a bad table, and then changes nothing", function()
    local before = gp.configure()
    assert_raises("did you mean 'check'", gp.configure, { check = not before.check, chek = true })
    assert_raises("expected true or false", gp.configure, { check = 1 })
    assert_raises("expected a table", gp.configure, true)
    assert.same(before, gp.configure())
  end)

  it("starts from GPUPRIM_CHECK", function()
    for value, expected in pairs({ [""] = "false", ["0"] = "false", ["1"] = "true", yes = "must be 0 or 1" }) do
      local output = helpers.run_script("print(gp.configure().check)", "GPUPRIM_CHECK=" .. value)
      assert.matches(expected, output, 1, true)
    end
  end)
end)
