-- Asserts that a function of two floats, from -2 to 2, gives as an operator what it gives in Lua.
local assert = require("luassert")
local gp = require("gpuprim")

local xs, ys = { 0, 1, -2, 0.5 }, { 0, 1, 2, -0.25 }
for k = 5, 200 do
  xs[k], ys[k] = k * 0.6180339887 % 4 - 2, k * k * 0.0137 % 4 - 2
end
for k = 1, 4 do
  xs[k], ys[k] = xs[k] + 0.0, ys[k] + 0.0
end

-- The tolerance is for library functions, whose last bits are not the C library's.
return function(f, tolerance)
  local outputs, varies = { gp.zip(gp.vector("f64", xs), gp.vector("f64", ys)):transform(f) }, false
  for part, output in ipairs(outputs) do
    local found = output:totable()
    for k = 1, #xs do
      local expected = { f(xs[k], ys[k]) }
      local label = ("result %d of (%s, %s)"):format(part, xs[k], ys[k])
      assert.equal(#expected, #outputs, label)
      if tolerance and type(found[k]) == "number" then
        assert.near(expected[part], found[k], tolerance, label)
      else
        assert.equal(expected[part], found[k], label)
      end
      varies = varies or found[k] ~= found[1]
    end
  end
  assert.is_true(varies, "the results are all the same")
end
