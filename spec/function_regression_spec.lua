-- Compiled Lua functions of kinds that random_function_spec.lua generates too rarely to rely on.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")

local INPUT = { -3, 0, 1, 2, 7 }

local function load_module_again()
  package.loaded.gpuprim = nil
  local module = require("gpuprim")
  package.loaded.gpuprim = gp
  return module
end

local function function_of_x(body)
  return assert(load("local v = ... return function(x) " .. body .. " end"))(gp.range(3))
end

local function assert_as_in_lua(type, body)
  local f, expected = function_of_x(body), {}
  for k, x in ipairs(INPUT) do
    expected[k] = f(x)
  end
  helpers.assert_vector(type, expected, gp.vector("i64", INPUT):transform(f), body)
end

helpers.on_each_device("a compiled function", function(it)
  it("that is passed again and again still reads its own upvalues anew", function()
    local v, step = gp.vector("i64", { 1 }), 0
    local function scaling(factor)
      return function(x)
        return x * factor + step
      end
    end
    local double, triple = scaling(2), scaling(3)
    for _, case in ipairs({ { double, 2 }, { triple, 3 }, { double, 2 } }) do
      for _, added in ipairs({ 1, 2, 3, 0.5 }) do
        step = added
        assert.equal(case[2] + added, v:transform(case[1])[1])
      end
    end
  end)

  it("may be the first after the module was changed", function()
    local fresh = load_module_again()
    fresh.op.mul, fresh.tuple, fresh.random, fresh._1 = nil, nil, nil, nil
    assert_as_in_lua("i64", "return x * x + 4711")
  end)

  it("may use the functions of a module that has been loaded again since", function()
    local later = load_module_again()
    local v = gp.vector("i64", { 2, 1 })
    for _, module in ipairs({ gp, later }) do
      local read, drawn = v:transform(function(i)
        return module.tuple(module.op.at(v, i), module.random.integer(1, 7, 7)(i))
      end)
      assert.same({ { 1, 2 }, { 7, 7 } }, { read:totable(), drawn:totable() })
    end
  end)

  it("may use the functions of a module that is gone", function()
    local module = load_module_again()
    local at, integer, doubled = module.op.at, module.random.integer, module._1 * 2
    module = load_module_again() -- luacheck: ignore 311
    lua_version.collect()
    local v = gp.vector("i64", { 2, 1 })
    local sums = v:transform(function(i)
      return at(v, i) + integer(1, 70, 70)(i) + doubled(100 * i)
    end)
    assert.same({ 471, 272 }, sums:totable())
  end)

  it("uses as a number what it has tested, also in an upvalue", function()
    local start = "local m = x > 0 and x or nil "
    assert_as_in_lua("i64", start .. "local function f() return m and m + 1 or 0 end return f()")
    assert_as_in_lua("i64", start .. "if m == 2 then return m * 5 end return 0")
  end)

  it("gets false from `upvalue and y`, and the type of y alone", function()
    local f = function_of_x("local function f() return x and 5 end local y = f() return y or 9")
    helpers.assert_vector("i64", { 5, 9 }, gp.vector("bool", { true, false }):transform(f))
    helpers.assert_vector("i64", { 5, 5 }, gp.vector("f64", { 0, 1.5 }):transform(f))
  end)

  it("keeps a number's type in a branch for false, however often it is tested", function()
    assert_as_in_lua("i64", "if x then return 1 elseif x then return 2 end return v[x]")
  end)

  it("carries from one iteration to the next a local that only a closure reads", function()
    assert_as_in_lua(
      "i64",
      "local y = 1 local function f() return y end for i = 2, 4 do x = x * f() y = i end return x"
    )
  end)

  it("counts in floats by a float step, even in a loop that never repeats", function()
    assert_as_in_lua("f64", "for i = x, 9, 0.5 do return i % 0 end return 0")
  end)
end)

describe("a long function", function()
  local function explain(body)
    return gp.explain(function_of_x(body .. " return x"), "i64")
  end

  it("computes once what its loops use from before them", function()
    local search = "do local m for i = 1, 2 do if i == x then m = i end end x = x + (m or 1) end "
    assert.is_string(explain(search:rep(60)))
  end)

  it("may return from many places in a loop", function()
    assert.is_string(
      explain("for i = 1, 3 do " .. ("x = x + 1 if x == 7 then return i end "):rep(250) .. "end")
    )
  end)

  it("may nest as deeply as its limit on operations allows", function()
    assert.is_string(explain(("x = x * x "):rep(1990) .. "for _ = 1, 2 do x = x + 1 end"))
    assert.is_string(explain(("if x == 7 then return 1 end "):rep(600)))
  end)

  it("is refused if it has too many operations, of whatever kind", function()
    local loops = ("repeat "):rep(60) .. "n = g(n)" .. (" until n"):rep(60)
    local nesting = "do local g = f f = function(n) " .. loops .. " return n end end "
    for _, body in ipairs({
      "for _ = 1, 3 do " .. ("x = x + 1 if x == 7 then break end "):rep(3000) .. "end",
      ("x = x * x "):rep(30000),
      "local y = 0 "
        .. ("if x == 7 then y = 1 end if x == 8 then y = 2 end "):rep(3500)
        .. "if x > 3 then y = x end x = y",
      "local function f(n) return n end " .. nesting:rep(50) .. "x = f(x)",
      ("if x == 7 then x = x + 1 else return x end "):rep(4000) .. "for _ = 1, 2 do x = x + 1 end",
    }) do
      helpers.assert_raises("2000 operations", explain, body)
    end
    local chain = ("do local g = f f = function() return g() + 1 end end "):rep(3000)
    helpers.assert_raises("more than 100 deep", explain, "local function f() end " .. chain .. "x = f()")
  end)
end)
