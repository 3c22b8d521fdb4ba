-- Plain Lua functions as operators: what they may use, how they are cached, and what is refused.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local _1, op = gp._1, gp.op
local assert_raises, assert_vector = helpers.assert_raises, helpers.assert_vector

local function chunk(text, ...)
  return assert(load(text, "=stdin"))(...)
end

helpers.on_each_device("a Lua function", function(it)
  local function apply(f, elements, type)
    return gp.vector(type or "i32", elements):transform(f):totable()
  end

  it("is one launch, in the type of its vector", function()
    local v, roots = gp.vector("f32", { -1, 4 }), nil
    local growth = helpers.growth(function()
      roots = v:transform(function(x)
        if x > 0 then
          return math.sqrt(x)
        else
          return 0
        end
      end)
    end)
    assert.equal(1, growth.launches)
    assert_vector("f32", { 0, 2 }, roots)
  end)

  it("gives Lua numbers the type of the other branches and of what a loop adds", function()
    local v = gp.vector("f32", { 9, 1, -1 })
    assert_vector(
      "f32",
      { 9, 0.5, 1.5 },
      v:transform(function(x)
        return x > 5 and x or x > 0 and 0.5 or 1.5
      end)
    )
    assert_vector(
      "f32",
      { 27, 3, -3 },
      v:transform(function(x)
        local sum = 0
        for _ = 1, 3 do
          sum = sum + x
        end
        return sum
      end)
    )
  end)

  it("has the source of the same composition", function()
    assert.equal(
      gp.explain(_1 * _1 + 1, "f32"),
      gp.explain(function(x)
        return x * x + 1
      end, "f32")
    )
  end)

  it("serves every algorithm", function()
    local function is_even(x)
      return x % 2 == 0
    end
    local v = gp.vector("i32", 4):generate(function(i)
      return i * i
    end)
    assert.same({ 2, false, true }, { v:count_if(is_even), v:all_of(is_even), v:map(is_even)[2] })
    assert.same({ 10, 16 }, { v:transform_reduce(math.sqrt), v:reduce(math.max) })
    assert_raises("must give a bool", gp.count_if, v, math.abs)
  end)

  it("reads upvalues, globals and fields anew, and compiles once", function()
    local settings, environment, scale = { on = true, offsets = { 1, 2 } }, { shift = 0 }, 1
    local shifted = assert(load("return function(x) return x + shift end", "", "t", environment))()
    local v = gp.vector("i32", { 1 })
    local growth = helpers.growth(function()
      for k = 1, 50 do
        scale, environment.shift, settings.on, settings.offsets[2] = k, 100 * k, k % 2 == 0, -k
        local function f(x)
          return settings.on and shifted(x) * scale or settings.offsets[2] + #settings.offsets
        end
        assert.equal(f(1), v:transform(f)[1])
      end
    end)
    assert.is_true(growth.compiles <= 1)
  end)

  it("follows what it refers to when that changes its kind", function()
    local helper, extra
    local function f(x)
      return helper(x) + (extra or 0)
    end
    local helpers_and_results = {
      { math.abs, 4 },
      { op.neg, 4 },
      { _1 * 3, -12 },
      {
        function(x)
          return x + 1
        end,
        -3,
      },
      {
        function(x)
          return x + 2
        end,
        -2,
      },
    }
    for _, case in ipairs(helpers_and_results) do
      for _, value in ipairs({ false, 10, 0.5 }) do
        helper, extra = case[1], value or nil
        assert.same({ case[2] + (extra or 0) }, apply(f, { -4 }))
      end
    end
    helper = f
    assert_raises("recursion", apply, f, { 1 })
  end)

  it("reads vectors and views, as they are when it runs", function()
    local weights = gp.vector("f32", { 1, 2 })
    local function total(x)
      local sum = 0
      for i = 1, #weights do
        sum = sum + weights[i] * x
      end
      return sum
    end
    assert.same({ 3, 6 }, apply(total, { 1, 2 }))
    assert.same({ 7 }, weights:append(4) and apply(total, { 1 }))
    weights = weights:map(function(w)
      return w * w
    end)
    assert.same({ 21 }, apply(total, { 1 }))
  end)

  it("uses compositions, casts, typed constants and generators", function()
    local both, wide, v = gp.tuple(_1 + 1, _1 * 2), op.i64(0x40000000), gp.vector("i32", { 4 })
    local results = {
      v:transform(function(x)
        local a, b = both(x)
        return a * b, op.u8(x * 100), wide * x, op.at(v, 1), gp.random.integer(x, 1, 1000)(2)
      end),
    }
    assert.same(
      { 40, 144, 0x100000000, 4, gp.random.integer(4, 1, 1000)(2) },
      model.map(results, function(result)
        return result[1]
      end)
    )
  end)

  it("may be stripped, or typed at the prompt", function()
    local f = chunk("return function(x) for i = 1, x do x = x + i end return x - 1, x * 8 end")
    assert.same({ 8, -1 }, apply(f, { 3, 0 }))
    assert.same({ 8, -1 }, apply(load(string.dump(f, true)), { 3, 0 }))
  end)

  it("faults where Lua would, and nowhere else", function()
    local v = gp.vector("i32", { 5 })
    assert.same(
      { 2, 0 },
      apply(function(d)
        return d ~= 0 and 8 % d or 0
      end, { 3, 0 })
    )
    assert.same(
      { 4, 0 },
      apply(function(d)
        return op.where(d ~= 0, op.idiv(8, d), 0)
      end, { 2, 0 })
    )
    assert.same(
      { 5, 0 },
      apply(function(i)
        return i <= #v and v[i] or 0
      end, { 1, 2 })
    )
    assert_raises("division by zero", apply, function(d)
      local _ = 8 % d
      return 1
    end, { 2, 0 })
    assert_raises("index outside", apply, function(i)
      return v[i]
    end, { 1, 2 })
    assert_raises("step is zero", apply, function(step)
      for _ = 1, 2, step do
        step = 1
      end
      return step
    end, { 1, 0 })
    assert.equal(5, v:reduce())
  end)

  it("raises for a loop without end, and leaves the device usable", function()
    local function spin(x)
      while x >= 0 do
        x = op.bxor(x, 1)
      end
      return x
    end
    assert_raises("max_iterations", gp.totable, gp.vector("i32", 2 ^ 20):map(spin))
    assert_raises("max_iterations", apply, chunk("return function(x) while true do end end"), { 1 })
    assert.same(
      { -1, 7 },
      apply(function(x)
        return x < 0 and spin(x) or x
      end, { -1, 7 })
    )
  end)

  it("gives each element its own number of iterations, however much they differ", function()
    local function wander(x)
      local sum, steps = 0.5, 0
      for k = 1, x % 97 == 0 and 300 or x % 5 do
        local n = x + k
        while n % 3 ~= 0 or n % 2 ~= 0 do
          n, steps = n + 1, steps + 1
        end
        sum = sum + n / 4
      end
      return sum + steps
    end
    local function long(x)
      local sum = x
      for k = 1, x % 7 == 1 and 3 or 17000 + x do
        sum = (3 * sum + k * x) % 1000003
      end
      return sum
    end
    assert.same(model.tabulate(2500, wander), gp.range(2500):transform(wander):totable())
    assert.same(model.tabulate(100, long), gp.range(100):transform(long):totable())
  end)

  it("counts up to a u64", function()
    local function triangle(n)
      local sum = 0
      for k = 1, n do
        sum = sum + k
      end
      return sum
    end
    assert_vector("u64", { 0, 10 }, gp.vector("u64", { 0, 4 }):transform(triangle))
  end)

  for _, option in ipairs({ "max_iterations", "max_turns" }) do
    it("runs exactly as many iterations as " .. option .. " allows", function()
      local loops = { "for _ = 1, n do c = c + 1 end", "while c < n do c = c + 1 end" }
      for _, loop in ipairs(loops) do
        local count = chunk("return function(n) local c = 0 " .. loop .. " return c end")
        local v = gp.vector("i32", { 3, 2048 })
        assert.same({ 3, 2048 }, v:transform(count, { [option] = 2048 }):totable())
        assert_raises(option, function()
          return v:transform(count, { [option] = 2047 }):totable()
        end)
        -- A primitive that is written in Lua hands the option on.
        assert.equal(2051, v:map(count):sum({ [option] = 2048 }))
        assert_raises(option, gp.sum, v:map(count), { [option] = 2047 })
      end
    end)
  end
end)

describe("a Lua function that cannot be compiled", function()
  local function explain(line)
    local v = gp.vector("i32", 2, { device = "cpu" })
    local function halve_index(i)
      return v[i / 2]
    end
    local head = "local count, list, off, gp, v, halve_index, f = 0, { 1, 2 }, false, ...\nfunction f(x)\n"
    return gp.explain(chunk(head .. line .. "\nend\nreturn f", gp, v, halve_index), "i32")
  end

  it("is refused with its line, and what to write instead", function()
    local cases = {
      { 'return x .. "a"', "use numbers" },
      { 'return x == "a"', "never equals a string; use numbers" },
      { 'return "a"', "use numbers" },
      { 'if x > 0 then return "a" end return 0', "use numbers" },
      { 'return ("a"):byte()', "use numbers" },
      { "list[1] = x", "'list', which is outside it; use a local, or a vector and gp.for_each" },
      { "v[1] = x", "only the function of gp.for_each can write" },
      { "gp.atomic.add(v, 1, x) return x", "only the function of gp.for_each can write" },
      { "total = x", "a global, which is outside it; use a local" },
      { "count = count + 1", "use a local" },
      { "return x < 1 and 0 or f(x - 1)", "recursion" },
      { "local function g(n) return g(n) + g(n) end return g(x)", "write a loop" },
      { "return math.random()", "gp.random.uniform" },
      { "return os.time()", "C function 'os.time'" },
      { "for _, y in pairs(x > 0 and list or {}) do x = x + y end return x", "use ipairs" },
      { "for _, y in next, list do x = x + y end return x", "C function 'next'" },
      { "return table.remove(list)", "'list', which is outside it" },
      {
        "local t for _ = 1, x do t = { t } end while t do t, x = t[1], x + 1 end return x",
        "make it before the loop",
      },
      { "return select(x, 1, 2, 3)", "index a list" },
      { "return setmetatable(list, {})[1]", "only of a table that it has made" },
      { "return gp.op.array('real', 3)[x]", "such as 'f32'" },
      { "goto b ::a:: x = x + 1 ::b:: if x < 5 then goto a end return x", "with while or repeat" },
      { "return x * undefined", "nil (undefined)" },
      { "return v:reduce()", "the method 'reduce'" },
      { "return gp.op.band(math.sqrt(x), 1)", "gp.op.i64(x)" },
      { "return gp.random.integer(1, 6, 1)(x)", "cannot be less than lo" },
      { "if off then return off.scale end return x", "use nil rather than false" },
      { "return halve_index(x)", "an index must be an integer" },
    }
    for _, case in ipairs(cases) do
      assert_raises({ "gpuprim.explain: argument 'op': line 3", case[2] }, explain, case[1])
    end
    assert_raises("from 1 to 16 results, not 0", explain, "")
    assert_raises(
      lua_version.is_luajit and "in a stripped function: " or "stripped function defined at line 2",
      gp.explain,
      load(string.dump(chunk("\nreturn function(x) return {} end"), true))
    )
  end)

  it("is refused past the limits", function()
    assert.truthy(explain(("x = x * x "):rep(2000) .. "return x"))
    assert_raises("2000 operations", explain, ("x = x * x "):rep(2001) .. "return x")
    assert_raises("not 17", explain, "return x" .. (", x"):rep(16))
    local doubling = "local function g(y) return y * y end "
      .. ("local h = g local function g(y) return h(h(y)) end "):rep(40)
    assert_raises("2000 operations", explain, doubling .. "return g(x)")
  end)
end)
