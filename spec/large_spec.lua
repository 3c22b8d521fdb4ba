-- Vectors of more than 2^32 elements. Only `make test-large` runs these.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local pow2 = int64.pow2
local _1 = gp._1

helpers.on_each_device("#large vectors", function(it)
  it("are right at both ends and around 2^31 and 2^32", function()
    local n = pow2(32) + 5
    local v = gp.vector("u8", n, gp.uninitialized)
    local function check(expected_at)
      for _, centre in ipairs({ 3, pow2(31), pow2(32), n - 2 }) do
        for i = centre - 2, centre + 2 do
          assert.equal(expected_at(i), v[i], i)
        end
      end
    end
    -- 251 divides no power of two, so an index that wrapped would show.
    local function sum_to(i)
      return math.floor(i / 251) * (251 * 252 / 2) + (i % 251 + 1) * (i % 251 + 2) / 2 - 1
    end
    v:generate(_1 % 251)
    check(function(i)
      return i % 251
    end)
    v:transform(_1 + 1, { out = v })
    check(function(i)
      return i % 251 + 1
    end)
    assert.equal(sum_to(n), v:reduce())
    v:inclusive_scan({ out = v })
    check(function(i)
      return sum_to(i) % 256
    end)
  end)

  it("are scanned in place as out of place, plainly and with keys", function()
    local n = pow2(26)
    for _, keys in ipairs({ false, gp.range(n):map((_1 - 1):idiv(100003)):cast("i32") }) do
      local v = gp.vector("i32", n, 1)
      local apart = v:inclusive_scan({ keys = keys or nil })
      v:inclusive_scan({ keys = keys or nil, out = v })
      assert.is_true(gp.zip(v, apart):all_of("eq"))
      assert.equal(keys and (n - 1) % 100003 + 1 or n, v[n])
    end
  end)

  it("are reduced along an axis", function()
    local rows = pow2(17) + 1
    local m = gp.range(rows * pow2(15)):reshape(rows, pow2(15))
    assert.equal(#m:flat(), m:max({ axis = 2 })[rows])
    assert.equal(#m:flat() - 1, m:max({ axis = 1 })[pow2(15) - 1])
  end)

  it("may be views", function()
    local n = pow2(32) + 5
    assert.equal(n, gp.range(n):reversed():reduce("max"))
  end)

  it("are counted, searched and selected from past 2^32", function()
    local n, step = pow2(32) + 5, pow2(30)
    local v = gp.vector("u8", n)
    for i = 2, n, step do
      v[i] = 1
    end
    v[n] = 2
    assert.same({ n - 6, n }, { v:count(0), v:find(2) })
    local indices = v:indices_if(_1:ne(0), { out = gp.vector("i64", 6) })
    assert.same({ 2, step + 2, 2 * step + 2, 3 * step + 2, 4 * step + 2, n }, indices:totable())
    assert.equal(n - 1, gp.range(n):lower_bound(n - 1))
  end)

  it("are reduced in pairwise order as tuples, which take longer spans", function()
    local v = gp.vector("f32", pow2(27) + 54321, gp.uninitialized):generate(gp.random.uniform(52, 1, 2))
    local total = v:sum()
    assert.same({ total, total }, { gp.zip(v, v):sum() })
    assert.same({ total, #v }, { gp.zip(v, gp.constant(1, #v)):sum() })
    v[#v - 60000], v[#v] = 0, 0
    assert.same({ #v - 60000, 0 }, { v:min_element() })
  end)

  it("are reduced in pairwise order when the blocks' totals fill several spans", function()
    local v = gp.vector("f64", 5 * pow2(27) + 12345, gp.uninitialized):generate(gp.random.uniform(51))
    local total = v:reduce()
    assert.equal(v:inclusive_scan({ out = v })[#v], total)
    assert.near(#v / 2, total, 4e4)
  end)
end)
