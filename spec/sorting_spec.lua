-- The sorts and shuffle.
local cases = require("spec.support.cases")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local primitives = require("spec.support.primitives")
local idiv, pow2, shl, unpack = int64.idiv, int64.pow2, int64.shl, lua_version.unpack
local _1, _2 = gp._1, gp._2
local assert_bytes, assert_vector, property = helpers.assert_bytes, helpers.assert_vector, cases.property
local argsort, gather = primitives.argsort, primitives.gather

local INFINITY = shl(0x7ff, 52)

-- Both zeros and infinities, the least and the greatest NaN of each sign, the usual NaNs, and their neighbours.
local FLOAT_BITS = {
  f32 = { 0, 1, 0x3f800000, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc00000, 0x7fffffff },
  f64 = { 0, 1, shl(0x3ff, 52), INFINITY - 1, INFINITY, INFINITY + 1, shl(0xfff, 51), int64.max },
}

helpers.on_each_device("sorting", function(it)
  property(it, "is stable", function(form, list, label)
    local order = argsort("i32", list)
    local sorted, seq = gather(list, order), form.make(list)
    form:check(sorted, label, seq:sorted())
    assert_vector("i64", order, seq:argsort(), label)
    assert.equal(seq, seq:sort())
    form:check_held(sorted, label, seq)
    local keys, values = form.make(list), gp.vector("i32", cases.indices(#list))
    local same_keys, same_values = keys:sort_by_key(values)
    assert.is_true(same_keys == keys and same_values == values)
    form:check_held(sorted, label, keys)
    assert_vector("i32", order, values, label)
  end)

  for _, type in ipairs(model.types) do
    it("orders " .. type .. " keys stably in both directions", function()
      for seed, n in ipairs({ 33, 13001 }) do
        local pool = primitives.joined(model.edges(type), model.random(type, idiv(n, 8), seed))
        local list = primitives.joined(cases.picks(pool, n, seed), model.edges(type))
        for _, descending in ipairs({ false, true }) do
          local order, options = argsort(type, list, descending), { descending = descending }
          local sorted = gather(list, order)
          assert_vector(type, sorted, gp.vector(type, list):sorted(options), "sorted")
          assert_vector("i64", order, gp.vector(type, list):argsort(options), "argsort")
          assert_vector(type, sorted, helpers.at_offset(type, list, 1):sort(options), "sort")
          for _, value_type in ipairs({ "u32", "f64" }) do
            local keys, values =
              gp.vector(type, list), helpers.at_offset(value_type, cases.indices(#list), seed)
            gp.sort_by_key(keys, values, options)
            assert_vector(type, sorted, keys, "keys")
            assert_vector(value_type, order, values, "values")
          end
        end
      end
    end)
  end

  for type, magnitudes in pairs(FLOAT_BITS) do
    it("puts " .. type .. " NaNs of both signs last, and keeps the bits of NaNs and zeros", function()
      local unsigned = type:gsub("f", "u")
      local negated = model.map(magnitudes, function(bits)
        return model.wrap(unsigned, int64.bor(bits, pow2(8 * model.size(type) - 1)))
      end)
      for _, n in ipairs({ 100, 70001 }) do
        local bits = cases.picks(primitives.joined(magnitudes, negated), n, 1)
        local bytes = model.pack(unsigned, bits)
        for _, descending in ipairs({ false, true }) do
          local v, options = gp.frombytes(type, bytes), { descending = descending }
          local order = argsort(type, v:totable(), descending)
          local expected = model.pack(unsigned, gather(bits, order))
          assert_bytes(expected, v:sorted(options), "sorted")
          assert_vector("i64", order, v:argsort(options), "argsort")
          assert_bytes(expected, v:sort(options), "sort")
          assert_bytes(
            expected,
            gp.sort_by_key(gp.frombytes(type, bytes), gp.vector("i32", n), options),
            "keys"
          )
        end
      end
    end)
  end

  it("carries narrow values, and zips", function()
    local list = cases.runs(9001, 1, 100)
    local order = argsort("i32", list, true)
    for _, types in ipairs({ { "u8" }, { "i16" }, { "f32", "bool", "u64" } }) do
      local columns = model.map(types, function(type)
        return model.random(type, #list, 1)
      end)
      local vectors = model.map(types, function(type, k)
        return gp.vector(type, columns[k])
      end)
      local values = #types == 1 and vectors[1] or gp.zip(unpack(vectors))
      gp.sort_by_key(gp.vector("i32", list), values, { descending = true })
      for k, type in ipairs(types) do
        assert_vector(type, gather(columns[k], order), vectors[k])
      end
    end
  end)

  it("reverses the order of every part of a zip, except for NaNs", function()
    local nan = 0 / 0
    local zip = gp.zip(gp.vector("f32", { nan, 1, 2, nan, 1, 2 }), gp.vector("u8", { 0, 1, 5, 3, 2, 5 }))
    assert_vector("i64", { 3, 6, 5, 2, 4, 1 }, zip:argsort({ descending = true }))
  end)

  it("goes by the results of `by`", function()
    local list = cases.runs(9001, 1, 100)
    local order = argsort("i32", model.map(list, math.abs))
    local v, values = gp.vector("i32", list), gp.vector("i32", cases.indices(#list))
    assert_vector("i32", gather(list, order), v:sorted({ by = "abs" }))
    assert_vector("i64", order, v:argsort({ by = "abs" }))
    assert_vector("i32", gather(list, order), v:clone():sort({ by = "abs" }))
    gp.sort_by_key(v, values, { by = "abs" })
    cases.vector:check(order, "values", cases.vector:check(gather(list, order), "keys", v, values))
    local small = gp.vector("i32", { 3, 4, 1, 2 })
    assert_vector("i32", { 2, 4, 1, 3 }, small:sort({ by = gp.tuple(_1 % 2, _1) }))
  end)

  it("is right for millions of elements", function()
    local n = 2000003
    local keys = gp.range(n):map((_1 * 1234577 % n):idiv(2)):cast("i32")
    local values = gp.range(n):cast("i32")
    gp.sort_by_key(keys, values)
    local is_in_place = _1:eq((gp._3 - 1):idiv(2)):band(_1:eq((_2:i64() * 1234577 % n):idiv(2)))
    assert.is_true(gp.zip(keys, values, gp.range(n)):all_of(is_in_place))
    assert.is_true(gp.zip(keys, values):is_sorted())
    assert.equal(n * (n + 1) / 2, values:sum())
  end)

  it("touches nothing around a slice", function()
    local keys, check_keys = cases.guarded(9001)
    local values, check_values = cases.guarded(9001)
    gp.sort_by_key(gp.copy(cases.runs(9001, 1, 1000), keys), values:fill(5))
    assert.is_true(keys:is_sorted())
    check_keys()
    check_values()
  end)

  it("writes to any `out`", function()
    local v = gp.vector("i32", { 300, -1, 2, 0, 0 })
    assert_vector("u8", { 255, 2, 44 }, v:slice(1, 3):sorted({ out = gp.vector("u8", 3) }))
    assert_vector("i32", { 2, 3, 1 }, v:slice(1, 3):argsort({ out = gp.vector("i32", 3) }))
    v:slice(1, 3):sorted({ out = v:slice(2, 4) })
    assert_vector("i32", { 300, -1, 2, 300, 0 }, v)
    v:slice(1, 3):sorted({ out = v:strided(2) })
    assert_vector("i32", { -1, -1, 2, 300, 300 }, v)
    assert_vector("i32", { 300, 300, 2, -1, -1 }, v:sorted({ out = v, descending = true }))
    assert_vector("i32", { 4, 5, 3, 1, 2 }, v:argsort({ out = v }))
    local wide = v:cast("i64")
    assert_vector("i64", { 2, 1, 3, 5, 4 }, wide:map("neg"):argsort({ out = wide }))
    assert_vector("i64", { 4, 5, 3, 1, 2 }, wide:argsort({ out = wide, by = "neg" }))
    assert_vector("i64", { 4, 5, 3, 1, 2 }, wide:argsort({ out = wide }))
    assert_vector("i64", { 1, 2, 3, 4, 5 }, gp.range(5):argsort({ out = wide }))
  end)

  it("keeps its place among the calls on other streams", function()
    local list = cases.runs(70001, 1, 1000)
    local v = gp.vector("i32", list, { stream = gp.stream() })
    local order = gp.async.argsort(v, { stream = gp.stream() })
    local sorting = gp.async.sort(v, { stream = gp.stream() })
    local copy = v:clone({ stream = gp.stream() })
    assert.equal(v, sorting:wait())
    assert_vector("i64", argsort("i32", list), order:wait())
    assert_vector("i32", primitives.sorted("i32", list), copy)
  end)
end)

helpers.on_each_device("shuffle", function(it)
  local function shuffled(n, seed)
    return gp.vector("i32", cases.indices(n)):shuffle(seed):totable()
  end

  property(it, "permutes as it does the indices", function(form, list, label)
    local seq, order = form.make(list), shuffled(#list, 7)
    assert.equal(seq, seq:shuffle(7))
    form:check_held(gather(list, order), label, seq)
    assert_vector("i32", cases.indices(#list), gp.vector("i32", order):sort(), label)
  end)

  it("gives the order that the CPU gives", function()
    local on_cpu = gp.vector("i32", cases.indices(9001), { device = "cpu" }):shuffle(-5)
    assert_vector("i32", shuffled(9001, -5), on_cpu)
  end)

  it("gives each order about equally often", function()
    local counts, orders = {}, 0
    for seed = 1, 600 do
      local order = table.concat(shuffled(3, seed))
      counts[order] = (counts[order] or 0) + 1
    end
    for _, count in pairs(counts) do
      assert.near(100, count, 40)
      orders = orders + 1
    end
    assert.equal(6, orders)
  end)
end)
