-- A GPU computes independent roots together, and those of a loop ahead of time, by steps of its own. They must have
-- the bits of a root that stands alone.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")

local sqrt, COUNT = math.sqrt, 2 ^ 24

--- Each f32 from 1 to 4, which is each significand with an even and an odd exponent.
local function significands()
  return gp.range(0, COUNT - 1):map(function(i)
    return gp.op.f32(i < COUNT / 2 and 1 + 2 * i / COUNT or 4 * i / COUNT)
  end)
end

--- Some floats of every exponent, and the special ones.
local function of_all_sizes()
  local sizes = gp.range(100000):map(gp.op.exp2(gp.random.uniform(1, -151, 129))):cast("f32")
  return sizes:append({ 0, 1 / -math.huge, -1, 0 / 0, -math.huge, 2 ^ -101, 2 ^ -102, 2 ^ 128 - 2 ^ 104 })
end

local function count_differences(found, expected)
  return gp.zip(found, expected):count_if(function(a, b)
    return not (a == b and 1 / a == 1 / b or a ~= a and b ~= b)
  end)
end

helpers.on_each_device("the square root of an f32", function(it)
  it("is the same beside another", function()
    for _, x in ipairs({ significands(), significands():map(gp._1 * 2 ^ -101), of_all_sizes() }) do
      local first, second = gp.zip(x, x:reversed()):transform(function(a, b)
        return sqrt(a), sqrt(b)
      end)
      local alone = x:transform("sqrt")
      assert.same({ 0, 0 }, { count_differences(first, alone), count_differences(second:reversed(), alone) })
    end
  end)

  it("is the same in a loop", function()
    local x = of_all_sizes():shuffle(2)
    local roots, length = x:transform("sqrt"), 16
    local wrong = gp.range(#x - length):count_if(function(first)
      local is_wrong = false
      for k = 1, length do
        local root, expected = sqrt(x[first + k]), roots[first + k]
        is_wrong = is_wrong ~= (root ~= expected and expected == expected)
      end
      return is_wrong
    end)
    assert.equal(0, wrong)
  end)
end)
