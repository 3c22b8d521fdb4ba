-- Functions as operators, where they need the syntax or the integer subtype of Lua 5.4 and 5.5.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")

helpers.on_each_device("a function in the syntax of Lua 5.4", function(it)
  local function apply(f, elements)
    return gp.vector("i32", elements):transform(f):totable()
  end

  it("may shift by a constant, also if it is stripped", function()
    local function f(x)
      return x << 3 ~ x >> 1
    end
    assert.same({ 25, 0 }, apply(f, { 3, 0 }))
    assert.same({ 25, 0 }, apply(load(string.dump(f, true)), { 3, 0 }))
  end)

  it("faults in // only where Lua would", function()
    local function guarded(d)
      return d ~= 0 and 8 // d or 0, gp.op.where(d ~= 0, 8 // d, 0)
    end
    local first, second = gp.vector("i32", { 2, 0 }):transform(guarded)
    assert.same({ { 4, 0 }, { 4, 0 } }, { first:totable(), second:totable() })
    helpers.assert_raises("division by zero", apply, function(d)
      return 8 // d
    end, { 2, 0 })
  end)

  it("gives the zero that Lua gives for -0.0 - 0", function()
    local function f(x)
      return x * 0.0 - 0
    end
    helpers.assert_vector("f64", { f(-3), f(0), f(2) }, gp.vector("i64", { -3, 0, 2 }):transform(f))
  end)

  it("is refused if a bitwise operator meets a float", function()
    helpers.assert_raises({ "argument 'op': line", "gp.op.i64(x)" }, gp.explain, function(x)
      return math.sqrt(x) & 1
    end, "i32")
  end)
end)

helpers.on_each_device("a loop in a branch", function(it)
  it(
    "runs only for the elements that take the branch, whatever the others have left in its condition",
    function()
      local function f(x, y)
        if x % 4 >= 2 then
          return 0
        elseif y ~= -1 then
          for a = 3, x % 7 do
            for b = -3, a % 8, 3 do
              if a % 3 == 0 or b % 4 < 2 then
                break
              end
            end
          end
          for _ = math.maxinteger - x % 4, math.maxinteger do -- luacheck: ignore 542
          end
        end
        return x
      end
      for n = 1, 200 do
        local x, expected = gp.range(n):map(gp.random.integer(n, 0, 99)), 0
        for _, own in ipairs(x:totable()) do
          expected = expected + f(own, 1)
        end
        assert.equal(expected, gp.zip(x, gp.range(n)):transform(f):sum())
      end
    end
  )
end)
