-- Each of the optimiser's passes alone: what it makes of a program, and that the results stay the same.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local model = require("spec.support.model")
local passes = require("spec.support.passes")
local assert_raises, op = helpers.assert_raises, gp.op

local function program(chosen, f, type)
  return passes.with(chosen, gp.explain, f, type or "f32", { kind = "program" })
end

local function assert_has(text, pattern)
  assert(text:find(pattern), ("'%s' is not in:\n%s"):format(pattern, text))
end

local function assert_lacks(text, pattern)
  assert(not text:find(pattern), ("'%s' is in:\n%s"):format(pattern, text))
end

local function floats(length)
  return gp.vector("f32", length):generate(gp.random.uniform(length)):transform(gp._1 - 0.5)
end

local function weighted_sum(weights, count)
  return function(x)
    local sum = 0
    for j = 1, count do
      sum = sum + weights[j] * (x * 2.5)
    end
    return sum
  end
end

local function costly_side(x)
  if x > 0 then
    return math.exp(x)
  end
  return x + 1
end

helpers.on_each_device("the pass", function(it)
  --- The program with the chosen passes, whose results must be those without any.
  local function optimised(chosen, f, input)
    local function run()
      return (input or floats(300)):transform(f)
    end
    helpers.assert_bytes(passes.with({}, run):tobytes(), passes.with(chosen, run), table.concat(chosen, " "))
    return program(chosen, f, input and input:type())
  end

  it("invariants computes before a loop what no iteration changes", function()
    local f = weighted_sum(floats(100), 100)
    assert_has(program({}, f), "while.*mul%(_1, 2.5%)")
    assert_has(optimised({ "invariants" }, f), "mul%(_1, 2.5%).*while")
  end)

  it("bounds_checks adds a counted loop that reads without checks", function()
    local f = weighted_sum(floats(100), 100)
    assert_lacks(program({}, f), " read%(")
    local counted, rest = optimised({ "bounds_checks" }, f):match("\n(for .-\nend)(.*)")
    assert_has(counted, " read%(vector1")
    assert_lacks(counted, ": bool")
    assert_has(rest, "while.*read_or_zero%(vector1")
  end)

  it("ranges drops a check that cannot fail, and computes in 32 bits", function()
    local v = floats(100)
    local function wrapped(i)
      return v[i % 100 + 1]
    end
    assert_has(program({}, wrapped, "index"), "i64 = mod.*fault")
    optimised({ "ranges" }, wrapped, gp.range(300))
    local text = program({ "ranges" }, wrapped, "index")
    assert_has(text, "i32 = mod%(index, 100%)")
    assert_lacks(text, "fault")
    assert_lacks(text, "64")
  end)

  it("division multiplies instead, with one kernel for every divisor", function()
    local input, divisor = gp.range(-150, 150):cast("i32"), 7
    local function rest(x)
      return x % divisor
    end
    assert_has(program({}, rest, "i32"), " mod%(")
    local text = optimised({ "division" }, rest, input)
    assert_has(text, "idiv_by_multiplier")
    assert_lacks(text, " mod%(")
    input:transform(rest)
    divisor = -1000
    assert.equal(
      0,
      helpers.growth(function()
        assert.equal(-850, input:transform(rest)[301])
      end).compiles
    )
  end)

  it("uniforms leaves to the host what is the same for every element", function()
    local v = floats(1)
    local function scaled(x)
      return x * (op.f32(2.5) * 3) + v[1]
    end
    assert_has(program({}, scaled), "mul%(2.5, 3%)")
    assert_has(optimised({ "uniforms" }, scaled), "mul%(_1, 7.5%)")
  end)

  it("branches computes each side only where it is taken", function()
    assert_lacks(program({}, costly_side), "if ")
    assert_has(
      optimised({ "branches" }, costly_side),
      "if v1 then\n  v2: f32 = exp%(_1%)\nend\nif not v1 then\n"
    )
  end)

  it("selection computes a cheap side for all elements, and leaves a costly one", function()
    local text = optimised({ "branches", "selection" }, costly_side)
    assert_has(text, "if v1 then\n  v2: f32 = exp%(_1%)\nend\nv3: f32 = add")
  end)

  it("unrolling groups the iterations of a loop that has one length for all elements", function()
    local weights = floats(100)
    local function triangle(i)
      local sum = 0
      for j = 1, i do
        sum = sum + weights[j]
      end
      return sum
    end
    assert_lacks(program({ "bounds_checks", "uniforms" }, weighted_sum(weights, 99)), "unrolled")
    assert_has(optimised({ "bounds_checks", "unrolling" }, weighted_sum(weights, 99)), "unrolled by 8")
    assert_lacks(optimised({ "bounds_checks", "unrolling" }, triangle, gp.range(100)), "unrolled")
  end)

  it("wide_loads marks the reads of adjacent elements in an unrolled loop", function()
    local chosen, weights = { "bounds_checks", "unrolling", "wide_loads" }, floats(100)
    local function every_other(x)
      for j = 1, 50 do
        x = x + weights[2 * j]
      end
      return x
    end
    assert_has(optimised(chosen, weighted_sum(weights, 99)), "wide_read%(vector1")
    assert_lacks(optimised(chosen, every_other), "wide_read")
  end)
end)

helpers.on_each_device("a division by a captured number", function(it)
  --- Every power of two with its neighbours, of either sign, and seeded numbers of every size.
  local function samples(type)
    local powers = gp.range(0, 383):transform(function(k)
      local near = op.add(op.shl(op.i64(1), op.idiv(k, 6)), k % 3 - 1)
      return k % 2 == 0 and near or op.neg(near)
    end)
    local scattered = gp.range(200):transform(function(k)
      return op.shr(op.mul(op.mul(k * 1000003, 2654435761), 2246822519), k % 64)
    end)
    return gp.frombytes(type, powers:cast(type):tobytes() .. scattered:cast(type):tobytes())
  end

  for _, type in ipairs({ "i32", "u32", "i64", "u64" }) do
    it("gives what one by a vector's elements gives, in " .. type, function()
      local numbers = samples(type)
      for k = 1, #numbers do
        local divisor = numbers[k]
        if divisor ~= 0 and (type ~= "u64" or divisor > 0) then
          local divisors = gp.vector(type, #numbers):fill(divisor)
          local quotients, rests = numbers:transform(function(x)
            return op.idiv(x, divisor), x % divisor
          end)
          helpers.assert_bytes(
            gp.zip(numbers, divisors):transform("idiv"):tobytes(),
            quotients,
            tostring(divisor)
          )
          helpers.assert_bytes(gp.zip(numbers, divisors):transform("mod"):tobytes(), rests, tostring(divisor))
        end
      end
    end)
  end

  it("faults if that is zero, and only where it is reached", function()
    local divisor = 0
    local function rest_of_negative(x)
      return x < 0 and x % divisor or x
    end
    assert.same({ 1, 2 }, gp.vector("i32", { 1, 2 }):transform(rest_of_negative):totable())
    assert_raises({ "division by zero", "element 2" }, function()
      return gp.vector("i32", { 1, -2 }):transform(rest_of_negative)[1]
    end)
  end)
end)

helpers.on_each_device("a call that breaks what the optimiser assumes", function(it)
  it("gets the general program, and later calls the narrow one again", function()
    local v, shift = gp.vector("i32", { 10, 20, 30, 40, 50, 60, 70 }), nil
    local function pick(i)
      return v[(i + shift) % 7 + 1]
    end
    local compiles = model.map({ 3, 4, 3000000007, 3, -3000000007 }, function(number)
      shift = number
      local expected = model.map(gp.range(50):totable(), pick)
      return helpers.growth(function()
        helpers.assert_vector("i32", expected, gp.range(50):transform(pick), tostring(shift))
      end).compiles
    end)
    assert.equal(0, compiles[2] + compiles[4] + compiles[5])
    assert_has(program(nil, pick, "index"), "i64")
    shift = 3
    assert_lacks(program(nil, pick, "index"), "i64")
  end)

  it("faults for an index whose low half is inside the vector", function()
    local v, shift = gp.vector("i32", { 1, 2, 3 }), 0
    local function shifted(i)
      return v[i + shift]
    end
    assert.same({ 1, 2, 3 }, gp.range(3):transform(shifted):totable())
    shift = 4294967296
    assert_raises("has length 3", function()
      return gp.range(3):transform(shifted)[1]
    end)
  end)
end)

helpers.on_each_device("a loop that no element can reach", function(it)
  it("is left out, with its faults", function()
    local function unreachable(flag, n)
      if flag and (flag and n) ~= false then
        return 1
      end
      if (flag and n) ~= n then
        return 2
      end
      repeat
        n = n % (n - 1)
      until n < 0
      return n
    end
    local both = gp.zip(gp.vector("bool", { true, false }), gp.vector("i64", { 5, 6 }))
    assert.same({ 1, 2 }, both:transform(unreachable):totable())
  end)
end)

describe("gp.explain with kind = 'program'", function()
  it("prints each instruction with its type, and the call's numbers", function()
    local text = gp.explain(function(x)
      return x * 0.5 + 1
    end, "f32", { kind = "program" })
    assert.equal("v1: f32 = mul(_1, 0.5)\nv2: f32 = add(v1, 1)\nreturn v2\n", text)
  end)
end)

describe("gp.set_passes", function()
  it("refuses what is no list of passes, and then changes nothing", function()
    assert_raises("did you mean 'unrolling'", gp.set_passes, { "unroling" })
    assert_raises("expected a name, got 1", gp.set_passes, { "division", 1 })
    assert_raises("expected a list of names", gp.set_passes, "ranges")
    assert_has(gp.explain(costly_side, "f32", { kind = "program" }), "if v1 then")
  end)
end)
