-- Scans and reductions of every element type, compared with the model in plain Lua.
local helpers = require("spec.support.helpers")
local model = require("spec.support.model")
local assert_vector = helpers.assert_vector

local function casts(to, from, values)
  return model.map(values, function(value)
    return model.cast(to, from, value)
  end)
end

helpers.on_each_device("scans and reductions", function(it)
  for _, type in ipairs(model.types) do
    local function check(offset)
      local values = model.random(type, 2 * 16384 + 777, 21)
      local v, wide = helpers.at_offset(type, values, offset), model.widened(type)
      assert_vector(wide, model.scan(casts(wide, type, values), model.adder(wide)), v:inclusive_scan())

      local total = (model.is_float(type) or type == "u64") and type or "i64"
      assert.equal(model.pairwise(casts(total, type, values), #values, model.adder(total)), v:reduce())

      local function max(a, b)
        return model.max(type, a, b)
      end
      local out = helpers.at_offset(type, values, offset)
      assert_vector(
        type,
        model.exclusive_scan(values, max, (model.limits(type))),
        v:exclusive_scan("max", { out = out })
      )
      assert.equal(model.pairwise(values, #values, max), v:reduce("max"))
    end

    it("match the model for " .. type, function()
      check(0)
    end)

    it("match the model for unaligned " .. type, function()
      check(3)
    end)
  end
end)
