-- The kernel of the sorts by a comparison: at the sizes where its passes change, and with bad comparisons.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local _1, _2, op = gp._1, gp._2, gp.op

-- Around a GPU thread's items and its tiles for elements of 4 and 8 bytes, and the CPU's segments.
local LENGTHS = { 0, 1, 2, 3, 16, 17, 18, 255, 256, 257, 513, 2304, 2305, 4352, 4353, 8704, 13057, 70001 }

local function random(type, length, range)
  return gp.vector(type, length):generate(gp.random.integer(length, 0, range))
end

helpers.on_each_device("a sort by a comparison", function(it, device)
  it("gives what the radix sort gives", function()
    for _, length in ipairs(LENGTHS) do
      local v = random("i32", length, 1000000)
      assert.is_true(v:sorted(_1:gt(_2)):equal(v:sorted({ descending = true })), length)
    end
  end)

  it("takes more tiles than one block finds the splits of", function()
    local v = random("i32", device == "cpu" and 200000 or 2500000, 1000000)
    assert.is_true(v:sorted(_1:gt(_2)):equal(v:sorted({ descending = true })))
  end)

  it("is stable", function()
    for _, length in ipairs(LENGTHS) do
      local v = random("i32", length, 20)
      assert.is_true(v:argsort(_1:lt(_2)):equal(v:argsort()), length)
    end
  end)

  it("moves the widest tuples", function()
    local keys, columns = random("u8", 1500, 9), {}
    for k = 1, 16 do
      columns[k] = k == 1 and keys or gp.range(1500):transform(_1 * k):cast(model.types[2 + k % 10])
    end
    local order = keys:argsort()
    for k, sorted in ipairs({ gp.zip(lua_version.unpack(columns)):sorted(_1:lt(gp._17)) }) do
      assert.is_true(sorted:equal(columns[k]:gather(order)))
    end
  end)

  it("gives a permutation if the comparison is inconsistent", function()
    local always, hashed = _1:le(_2):bor(_1:gt(_2)), ((_1 * 40503 + _2 * 9973):shr(7) % 2):eq(0)
    for _, comparison in ipairs({ always, hashed }) do
      for _, length in ipairs(LENGTHS) do
        local v = gp.range(length):cast("i32")
        assert.is_true(v:sorted(comparison):sort():equal(v), length)
      end
    end
  end)

  it("runs a comparison that loops and reads a vector, and only on the elements", function()
    local values = random("i64", 5000, 100000)
    local function digit_sum(n)
      local sum = 0
      while n > 0 do
        sum, n = sum + n % 10, op.idiv(n, 10)
      end
      return sum
    end
    local order = gp.range(#values):sorted(function(a, b)
      return digit_sum(values[a]) < digit_sum(values[b])
    end)
    assert.is_true(order:equal(values:argsort({ by = digit_sum })))
  end)

  it("reports a fault in the comparison, with its details", function()
    local ranks = gp.vector("i32", 9000)
    helpers.assert_faults({ "9001", "9000", "ranks" }, gp.sorted, gp.range(9001), function(a, b)
      return ranks[a] < ranks[b]
    end)
  end)
end)
