-- What a function means as an operator on LuaJIT: whole numbers, 64-bit integers, `bit` and `math`.
local ffi = require("ffi")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local joined = require("spec.support.primitives").joined
local model = require("spec.support.model")
local op = gp.op
local assert_raises, assert_vector = helpers.assert_raises, helpers.assert_vector

local function function_of(parameters, body, ...)
  return assert(load("local gp, k, v = ... return function(" .. parameters .. ") " .. body .. " end"))(
    gp,
    ...
  )
end

helpers.on_each_device("a whole number in a function", function(it)
  it("is an integer, unless it is cast", function()
    local v = gp.vector("i32", { 3 })
    assert_vector("i32", { 6 }, v:transform(function_of("x", "return x * 2.0")))
    assert_vector("i32", { 6 }, v:transform(function_of("x", "return x * k", 2)))
    assert_vector("f64", { 7.5 }, v:transform(function_of("x", "return x * k", 2.5)))
    assert_vector("f64", { 6 }, v:transform(function_of("x", "return x * gp.op.f64(2)")))
    assert_vector("f64", { 3 * 2 ^ 63 }, v:transform(function_of("x", "return x * 2 ^ 63")))
  end)

  it("that is captured changes neither a type nor a kernel where all arguments are floats", function()
    local bodies = {
      ["return x * k + 1"] = "f32",
      ["return x > 2 and k or x"] = "f32",
      ["return k"] = "f64",
      ["return x > 2 and k or 0"] = "f64",
      ["return math.floor(x) * k"] = "f64",
      ["return x + math.floor(x) % k"] = "f64",
      ["local sum = 0 for i = 1, 3 do sum = sum + i * k end return sum + x"] = "f64",
      ["for i = k, 5 do x = x + i end return x"] = "f64",
      ["return math.floor(x * k)"] = "i64",
      ["return bit.band(x, k)"] = "i64",
    }
    local v = gp.vector("f32", { 1.5, 4 })
    for body, type in pairs(bodies) do
      local kernel = gp.explain(function_of("x", body, 0.5), "f32")
      for _, k in ipairs({ 2, 2.5, 3 }) do
        local f = function_of("x", body, k)
        assert_vector(type, { f(1.5), f(4) }, v:transform(f), body)
        assert.equal(kernel, gp.explain(f, "f32"), body)
      end
    end
  end)

  it("that is captured changes no type by meeting a float on its way into a composition", function()
    local v, length = gp.vector("f32", { 1.5, 8 }), gp._1:abs()
    for _, argument in ipairs({ "x - k", "(k - x * x) / 2", "math.max(x, k)" }) do
      for _, k in ipairs({ 2, 2.5 }) do
        local f = function_of("x", "return v(" .. argument .. ") > 3 and k or 0", k, length)
        assert_vector("f64", { 0, k }, v:transform(f), argument)
      end
    end
  end)

  it(
    "that is captured stays an integer in an index, a seed or a cast, and beside an integer argument",
    function()
      local v, table = gp.vector("f32", { 1.5 }), gp.vector("f32", { 10, 20, 30 })
      local function result(body)
        return v:transform(function_of("x", body, 2, table))
      end
      assert_vector("f32", { 32 }, result("return v[math.floor(x) + k] + k"))
      assert_vector("f32", { 50 }, result("local sum = 0 for i = k, #v do sum = sum + v[i] end return sum"))
      assert_vector("i64", { 4 }, result("return gp.op.shl(math.floor(x), k)"))
      assert_vector("u8", { 1 }, result("return gp.op.u8(math.floor(x) + 128 * k)"))
      assert_vector("f32", { gp.random.uniform(2)(3) }, result("return gp.random.uniform(k)(k + 1)"))
      assert_vector("i64", { 3 }, v:transform(function_of("x", "return #k", { 1, 2, 3 })))
      assert_vector("i64", { 2 }, gp.zip(v, gp.range(1)):transform(function_of("x, i", "return i * k", 2)))
    end
  )

  it("becomes a float where arithmetic on Lua numbers alone would wrap", function()
    for _, body in ipairs({ "k * k", "k * 9e8 + k * 9e8", "-k * 9e8 - k * 9e8" }) do
      local f = function_of("i", "return i * (" .. body .. ")", 1e10)
      assert_vector("f64", { f(1), f(2) }, gp.range(2):transform(f), body)
    end
  end)
end)

helpers.on_each_device("the option check on LuaJIT", function(it)
  local LEAST, GREATEST = 0x8000000000000000LL, 0x7fffffffffffffffLL

  local function checked(sequence, f)
    return sequence:transform(f, { check = true })[#sequence]
  end

  it("finds a product that LuaJIT would keep in a float", function()
    local factorial = function_of("n", "local p = k for i = 2, n do p = p * i end return p", 1.0)
    assert.is_true(checked(gp.range(20), factorial) == 2432902008176640000LL)
    assert_raises("an i64 overflows", checked, gp.range(30), factorial)
    assert_raises("(element 21, line 1", checked, gp.range(30), factorial)
    local in_floats = function_of("n", "local p = gp.op.f64(1) for i = 2, n do p = p * i end return p")
    assert.equal(factorial(30), checked(gp.range(30), in_floats))
  end)

  it("tells the last result that fits an i64 from the first that does not", function()
    for _, case in ipairs({
      { "a + b", fits = { GREATEST - 1, 1, GREATEST }, overflows = { GREATEST, 1 } },
      { "a + b", fits = { LEAST, GREATEST, -1 }, overflows = { LEAST, LEAST } },
      { "a - b", fits = { -1, GREATEST, LEAST }, overflows = { -2, GREATEST } },
      { "-a", fits = { -GREATEST, 0, GREATEST }, overflows = { LEAST, 0 } },
      { "a * b", fits = { 7, GREATEST / 7, GREATEST }, overflows = { 7, GREATEST / 7 + 1 } },
      { "a * b", fits = { -2 ^ 32, 2 ^ 31, LEAST }, overflows = { 2 ^ 32, 2 ^ 31 } },
      { "a * b", fits = { GREATEST, -1, -GREATEST }, overflows = { GREATEST, GREATEST } },
    }) do
      local function result(operands)
        local pair = gp.zip(gp.vector("i64", { operands[1] }), gp.vector("i64", { operands[2] }))
        return checked(pair, function_of("a, b", "return " .. case[1]))
      end
      assert.is_true(result(case.fits) == case.fits[3], case[1])
      assert_raises("an i64 overflows", result, case.overflows)
    end
  end)

  it("lets 64-bit cdata and operators by name wrap, as they do in LuaJIT", function()
    local v = gp.vector("i64", { GREATEST })
    for _, body in ipairs({
      "return (x + 0LL) * x",
      "return x * k * x",
      "return gp.op.i64(x) * x",
      "return gp.op.mul(x, x)",
      "local p = 1LL for _ = 1, 2 do p = p * x end return p",
    }) do
      assert.equal(1, checked(v, function_of("x", body, 1LL)), body)
    end
  end)
end)

helpers.on_each_device("a 64-bit integer in a function", function(it)
  it("has its type, as a constant and if it is captured", function()
    local v = gp.vector("u32", { 4000000000 })
    assert_vector("i64", { 8000000000 }, v:transform(function_of("x", "return x * 2LL")))
    assert_vector(
      "u64",
      { -4000000000ULL },
      v:transform(function_of("x", "return x * 0xffffffffffffffffULL"))
    )
    local f = function_of("x", "return x * k")
    for _, case in ipairs({
      { 3LL, "i64", 12000000000 },
      { 3, "u32", 12000000000 % 2 ^ 32 },
      { -1ULL, "u64", -4000000000ULL },
      { ffi.new("size_t", 3), "u64", 12000000000 },
      { -5LL, "i64", -20000000000 },
    }) do
      debug.setupvalue(f, 1, case[1])
      assert_vector(case[2], { case[3] }, v:transform(f))
    end
    debug.setupvalue(f, 1, ffi.new("float[1]"))
    assert_raises("cannot compute with the cdata 'k'", gp.transform, v, f)
  end)

  it("follows gpuprim's arithmetic", function()
    local quotient, rest = gp.vector("i64", { -7 }):transform(function_of("x", "return x / 2LL, x % 2LL"))
    assert.same({ -3.5, 1 }, { quotient[1], rest[1] })
    assert_raises("no common type", gp.transform, gp.range(1), function_of("i", "return i * 2ULL"))
  end)
end)

helpers.on_each_device("bit inside an operator", function(it)
  local UNARY, BINARY =
    { "tobit", "bnot", "bswap" }, { "band", "bor", "bxor", "lshift", "rshift", "arshift", "rol", "ror" }
  local NUMBERS = {
    0,
    1,
    -1,
    2,
    31,
    32,
    33,
    63,
    64,
    -33,
    255,
    0x12345678,
    2 ^ 31 - 1,
    -2 ^ 31,
    2 ^ 31,
    2 ^ 32 - 1,
    2 ^ 40 + 5,
  }
  local FRACTIONS = { 0.5, 1.5, 2.5, -0.5, -1.5, -2.75, 2 ^ 31 - 0.5, 2 ^ 51 - 1 }
  local WIDE = { 0x123456789abcdef0LL, -0x123456789abcdefLL, 0x8000000000000000LL, 0x7fffffffffffffffLL }

  --- One function that gives the results of all, for the left operand `left`.
  local function all_functions(left)
    local calls = {}
    for _, name in ipairs(UNARY) do
      calls[#calls + 1] = ("bit.%s(%s)"):format(name, left)
    end
    for _, name in ipairs(BINARY) do
      calls[#calls + 1] = ("bit.%s(%s, y)"):format(name, left)
    end
    calls[#calls + 1] = ("bit.bxor(y, 0x1234567890, %s)"):format(left)
    return function_of("x, y", "return " .. table.concat(calls, ", ")), calls
  end

  --- Compares with LuaJIT, on each pair of values. `as_in_luajit` turns the left element into LuaJIT's operand.
  local function assert_as_luajit(left, x_type, xs, y_type, ys, as_in_luajit)
    local f, calls = all_functions(left)
    local x = gp.vector(x_type, #xs * #ys):generate(op.at(gp.vector(x_type, xs), (gp._1 - 1) % #xs + 1))
    local y = gp.vector(y_type, #x):generate(op.at(gp.vector(y_type, ys), (gp._1 - 1):idiv(#xs) + 1))
    local results = model.map({ gp.zip(x, y):transform(f) }, function(result)
      return result:totable()
    end)
    x, y = x:totable(), y:totable()
    for position = 1, #x do
      local a = as_in_luajit and as_in_luajit(x[position]) or x[position]
      for k, expected in ipairs({ f(a, y[position]) }) do
        if expected ~= results[k][position] or (expected < 0) ~= (results[k][position] < 0) then
          local message = "%s for the %s %s and %s is %s, not %s"
          error(message:format(calls[k], x_type, a, y[position], results[k][position], expected))
        end
      end
    end
  end

  local function wrapped(type)
    return model.map(NUMBERS, function(number)
      return model.wrap(type, number)
    end)
  end

  it("gives what LuaJIT gives for numbers", function()
    for _, type in ipairs({ "u8", "i32", "u32", "i64", "f32" }) do
      assert_as_luajit("x", type, wrapped(type), type, wrapped(type))
    end
    assert_as_luajit("x", "f64", joined(NUMBERS, FRACTIONS), "f64", joined(NUMBERS, FRACTIONS))
  end)

  it("gives what LuaJIT gives for 64-bit integers", function()
    assert_as_luajit("x + 0LL", "i64", joined(NUMBERS, WIDE), "i64", NUMBERS)
    assert_as_luajit("x + 0LL", "i64", WIDE, "f64", FRACTIONS)
    local unsigned = model.map(joined(NUMBERS, WIDE), function(number)
      return model.wrap("u64", number)
    end)
    -- Releases of LuaJIT differ in the uint64_t that they make of a negative number.
    assert_as_luajit("x", "u64", unsigned, "u32", wrapped("u32"), ffi.typeof("uint64_t"))
  end)

  it("gives a Lua number for Lua numbers", function()
    local v = gp.vector("i32", { 0 })
    for _, call in ipairs(select(2, all_functions("k"))) do
      for _, k in ipairs({ -123456789, 2 ^ 32 + 2.5 }) do
        local f = function_of("x", "local y = 37 return x + " .. call, k)
        assert_vector("i32", { f(0) }, v:transform(f), call)
      end
    end
  end)

  it("gives an i32 for integers of up to 32 bits, and otherwise an i64", function()
    local f = function_of("x", "return bit.band(x, 0xffffffff), bit.lshift(1, x), bit.lshift(gp.op.u8(x), x)")
    for type, result in pairs({ u8 = "i32", i32 = "i32", u32 = "i32", i64 = "i64", f32 = "i64" }) do
      local masked, power, narrow = gp.vector(type, { 1 }):transform(f)
      assert.same({ result, result, "i32" }, { masked:type(), power:type(), narrow:type() })
    end
  end)

  it("finds the 64-bit integers that come through loops, branches and calls", function()
    local function mix(z)
      return bit.bxor(z, bit.rshift(z, 33))
    end
    local function hash(i)
      local h, other = 0LL, 0LL
      for k = 1, 3 do
        other, h = bit.rol(other + h, 40), mix(k == i and h + k or h - i) * 0x100000001b3LL
      end
      return h + other, bit.lshift(bit.tobit(h), 33)
    end
    local wide, narrow = gp.range(4):transform(hash)
    for i = 1, 4 do
      local expected_wide, expected_narrow = hash(i)
      assert.is_true(expected_wide == wide[i] and expected_narrow == narrow[i])
    end
    assert_vector(
      "i64",
      { 2 ^ 40 },
      gp.range(1):transform(function_of("i", "return bit.lshift(gp.op.i64(i), 40)"))
    )
  end)

  it("keeps the faults of its operands", function()
    local f = function_of("x", "return bit.band(gp.op.where(x > 0, bit.lshift(1, 8 % x), 0), 8 % (x + 1))")
    assert.same({ 0, 0 }, gp.vector("i32", { 0, 3 }):transform(f):totable())
    assert_raises("division by zero", gp.totable, gp.vector("i32", { -1 }):map(f))
  end)

  it("serves as an operator itself, also of a fold", function()
    local v = gp.range(1000):transform(gp._1 * 2654435761)
    local expected = 0
    for _, x in v:elements() do
      expected = bit.bxor(expected, x)
    end
    assert.same({ expected, -2 }, { v:reduce(bit.bxor), gp.range(1):transform(bit.bnot)[1] })
  end)
end)

describe("LuaJIT's libraries inside an operator", function()
  it("are refused where they have no meaning there", function()
    for body, message in pairs({
      ["return math.atan(x, 2)"] = "write math.atan2(y, x)",
      ["return bit.tohex(x)"] = "can only compare strings",
      ["return bit.lshift(x)"] = "argument 2 of 'bit.lshift' is missing",
      ["return math.ldexp(x, 2)"] = "C function 'math.ldexp'",
      ["return getfenv(x)"] = "C function 'getfenv'",
      ["return string.len(x)"] = "C function 'string.len'",
      ["return v[0]"] = "cannot index the cdata 'v'",
    }) do
      assert_raises(message, gp.explain, function_of("x", body, {}, ffi.new("int[1]")), "i32")
    end
  end)

  it("are known by what they are, whatever has been done to the tables", function()
    local output = helpers.run_script(
      [[
      local floor, sin, own_math, own_bit = math.floor, math.sin, math, bit
      math.sin, bit.band, math.floor = math.cos, bit.bor, function(x) return floor(x) + 0 end
      local f = function(x) return math.sin(x), sin(x), bit.band(x, 6), math.floor(x + 0.5) end
      local a, b, c, d = gp.vector("f64", { 0 }):transform(f)
      print(a[1], b[1], c[1], d[1], math.sin == math.cos, package.loaded.math == own_math, require("bit") == own_bit)]]
    )
    assert.equal("1\t0\t6\t0\ttrue\ttrue\ttrue\n", output)
  end)
end)
