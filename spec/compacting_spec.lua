-- The algorithms whose result's length depends on the data: copy_if and its relatives, runs, and reduce_by_key.
local cases = require("spec.support.cases")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local primitives = require("spec.support.primitives")
local idiv, unpack = gp.op.idiv, lua_version.unpack
local _1, _2 = gp._1, gp._2
local assert_vector, property = helpers.assert_vector, cases.property
local copy_if, gather, run_starts = primitives.copy_if, primitives.gather, primitives.run_starts

local NAN = 0 / 0
local add = model.adder("i32")

local function is_kept(value)
  return value % 3 == 0
end

local function is_dropped(value)
  return not is_kept(value)
end

local function keeps(form)
  return (form.whole % 3):eq(0)
end

local KEEPS = keeps(cases.vector)

local function run_lengths(starts, n)
  return model.map(starts, function(start, k)
    return (starts[k + 1] or n + 1) - start
  end)
end

helpers.on_each_device("selecting by a predicate", function(it)
  property(it, "keeps the order", function(form, list, label)
    local seq, kept, dropped = form.make(list), copy_if(list, is_kept), copy_if(list, is_dropped)
    form:check(kept, label, seq:copy_if(keeps(form)))
    form:check(dropped, label, seq:remove_if(keeps(form)))
    form:check(dropped, label, form:check(kept, label, seq:partition(keeps(form))))
    assert_vector("i64", primitives.indices_if(list, is_kept), seq:indices_if(keeps(form)), label)
  end)

  it("takes bools without one, and a plain function", function()
    assert_vector("i64", { 2, 3 }, gp.vector("bool", { false, true, true, false }):indices_if())
    assert_vector("i64", { 3, 6, 9 }, gp.range(10):copy_if(is_kept))
  end)

  it("takes a mask in its place", function()
    local v, mask = gp.vector("i32", { 3, 1, 4, 1 }), gp.vector("bool", { true, false, false, true })
    assert_vector("i32", { 3, 1 }, v:copy_if(mask))
    assert_vector("i32", { 1, 4 }, v:remove_if(mask))
    assert_vector("i32", { 0, 1, 4, 0 }, v:replace_if(mask, 0))
    helpers.assert_raises("argument 'pred': wrong length: expected 4, got 3", function()
      v:partition(mask:slice(2))
    end)
    helpers.assert_raises("argument 'pred': expected bools, got a sequence of i32", function()
      v:copy_if(v)
    end)
  end)

  it("keeps the bits of elements of each size", function()
    local flags = model.random("bool", 9001, 1)
    local parts = model.map({ "i8", "u16", "f32", "f64" }, function(type)
      return cases.picks(model.edges(type), #flags, 2)
    end)
    local zip = gp.zip(
      gp.vector("bool", flags),
      gp.vector("i8", parts[1]),
      gp.vector("u16", parts[2]),
      gp.vector("f32", parts[3]),
      gp.vector("f64", parts[4])
    )
    local indices = primitives.indices_if(flags, function(flag)
      return flag
    end)
    for k, result in ipairs({ select(2, zip:copy_if(_1)) }) do
      helpers.assert_bytes(model.pack(result:type(), gather(parts[k], indices)), result)
    end
  end)

  it("is right for millions of elements", function()
    local n = 3000001
    local v = gp.range(n):cast("i32")
    local kept = v:copy_if(KEEPS)
    assert.is_true(kept:equal(gp.range(3, n, 3)))
  end)
end)

helpers.on_each_device("runs", function(it)
  property(it, "give their first element, length and sum", function(form, list, label)
    local keys, starts, values = form.make(list), run_starts(list), model.random("i32", #list, 1)
    local v, firsts = gp.vector("i32", values), gather(list, starts)
    form:check(firsts, label, keys:unique())
    assert_vector("i32", gather(values, starts), form:check(firsts, label, keys:unique_by_key(v)), label)
    assert_vector(
      "i64",
      run_lengths(starts, #list),
      form:check(firsts, label, keys:run_length_encode()),
      label
    )
    local sums = primitives.reduce_segments(values, starts, model.adder("i64"))
    assert_vector("i64", sums, form:check(firsts, label, keys:reduce_by_key(v)), label)
  end)

  it("are of neighbours that are equal by ==", function()
    local v = gp.vector("f64", { NAN, NAN, -0.0, 0.0, 0.0, math.huge, math.huge, NAN })
    local values, lengths = v:run_length_encode()
    assert_vector("f64", { NAN, NAN, -0.0, math.huge, NAN }, values)
    assert_vector("i64", { 1, 1, 3, 2, 1 }, lengths)
    local least, most = model.limits("i64")
    assert_vector("i64", { least, 0, most, -1 }, gp.vector("i64", { least, 0, 0, most, most, -1 }):unique())
  end)

  it("are counted over millions of elements", function()
    local n, length = 3000001, 100003
    local keys = gp.range(0, n - 1):map(_1:idiv(length)):cast("i32")
    local lengths = select(2, keys:run_length_encode()):totable()
    assert.same(
      primitives.joined(cases.picks({ length }, math.floor(n / length), 0), { n % length }),
      lengths
    )
  end)
end)

helpers.on_each_device("reduce_by_key", function(it)
  it("has the bits of the scan with keys", function()
    for _, case in ipairs(cases.vector.lists) do
      local n, label = #case[2], case[1]
      local keys, v = gp.vector("i32", case[2]), gp.vector("f32", model.random("f32", n, 3))
      local ends = model.map(primitives.joined(run_starts(case[2]), { n + 1 }), function(start)
        return start - 1
      end)
      table.remove(ends, 1)
      for _, options in ipairs({ {}, { init = 0.1 } }) do
        local totals = select(2, keys:reduce_by_key(v, options))
        local prefixes = v:inclusive_scan({ keys = keys, init = options.init })
        assert_vector("f32", gather(prefixes:totable(), ends), totals, label)
      end
    end
  end)

  it("folds tuples in order", function()
    local function affine(a1, b1, a2, b2)
      return a1 * a2, b1 * a2 + b2
    end
    local keys, a, b = cases.runs(30001, 2000, 9), cases.picks({ 3, 5, -7 }, 30001, 1), cases.indices(30001)
    local steps = model.map(a, function(factor, i)
      return { factor, b[i] }
    end)
    local expected = primitives.reduce_segments(steps, run_starts(keys), function(left, right)
      return { int64.mul(left[1], right[1]), int64.add(int64.mul(left[2], right[1]), right[2]) }
    end)
    local _, factors, offsets =
      gp.reduce_by_key(gp.vector("i32", keys), gp.zip(gp.vector("i64", a), gp.range(#b)), affine)
    assert.same(
      expected,
      model.tabulate(#factors, function(k)
        return { factors[k], offsets[k] }
      end)
    )
  end)

  it("applies a named op to each part, and takes `type`", function()
    local keys, v = gp.vector("u8", { 1, 1, 2 }), gp.vector("u8", { 200, 100, 7 })
    local _, largest, last = keys:reduce_by_key(gp.zip(v, gp.range(3)), "max")
    assert_vector("u8", { 200, 7 }, largest)
    assert_vector("i64", { 2, 3 }, last)
    assert_vector("f64", { 300, 7 }, select(2, keys:reduce_by_key(v, { type = "f64" })))
  end)

  it("runs an operator's loop over more tiles than a GPU holds at once", function()
    local keys = gp.range(5000003):map(_1:idiv(5)):cast("i32")
    local distinct, divisors = keys:reduce_by_key((keys + 1):cast("i64"), function(a, b)
      while b ~= 0 do
        a, b = b, a % b
      end
      return a
    end)
    assert.equal(1000001, #distinct)
    assert.is_true(divisors:equal(distinct + 1))
  end)

  it("does not combine across a boundary, where that would fault", function()
    local keys, v = gp.vector("i32", { 1, 1, 2, 2 }), gp.vector("i32", { 4, 2, 0, 3 })
    assert_vector("i32", { 2, 3 }, select(2, keys:reduce_by_key(v, _2 + 0 * idiv(1, _2))))
  end)
end)

helpers.on_each_device("a selection's `out`", function(it)
  local list = cases.runs(140001, 3, 50)
  local kept, dropped, starts = copy_if(list, is_kept), copy_if(list, is_dropped), run_starts(list)

  it("gives its front as a slice, and the rest stays", function()
    for _, spare in ipairs({ 0, 64 }) do
      local out, check_guards = cases.guarded(#kept)
      local room, whole = helpers.at_offset("i32", cases.picks({ -1 }, #kept + spare, 0), 3)
      assert_vector("i32", kept, gp.vector("i32", list):copy_if(KEEPS, { out = out }))
      check_guards()
      gp.vector("i32", list):copy_if(KEEPS, { out = room })
      assert_vector("i32", primitives.joined(kept, cases.picks({ -1 }, spare, 0)), whole:slice(4, -4))
    end
  end)

  it("needs no memory with `count`", function()
    local v, count = gp.vector("i32", list), gp.vector("i64", 1)
    local first, second = gp.vector("i32", #list), gp.vector("i32", #list)
    local both = gp.zip(first, second)
    local function check(expected, out)
      assert_vector("i32", expected, out:slice(1, count[1]))
    end
    cases.within_memory(0, function()
      assert.equal(first, v:copy_if(KEEPS, { out = first, count = count }))
      check(kept, first)
      check(gather(list, starts), v:unique({ out = first, count = count }))
      assert.equal(both, v:reduce_by_key(v, { out = both, count = count }))
      check(primitives.reduce_segments(list, starts, add), second)
      v:partition(KEEPS, { out = both, count = count })
      check(kept, first)
      assert_vector("i32", dropped, second:slice(1, #dropped))
    end)
  end)

  it("may be the input, without a copy", function()
    local count = gp.vector("i64", 1)
    local function in_place(name, ...)
      local keys, values = gp.vector("i32", list), gp.vector("i32", cases.indices(#list))
      local is_by_key = name:find("by_key")
      local options = { out = is_by_key and gp.zip(keys, values) or keys, count = count }
      local arguments = primitives.joined(is_by_key and { values } or { ... }, { options })
      cases.within_memory(0, function()
        gp[name](keys, unpack(arguments))
      end)
      return keys:slice(1, count[1]), values:slice(1, count[1])
    end
    local form, firsts = cases.vector, gather(list, starts)
    form:check(kept, "copy_if", in_place("copy_if", KEEPS))
    form:check(firsts, "unique", in_place("unique"))
    form:check(starts, "values", form:check(firsts, "keys", in_place("unique_by_key")))
    local sums = primitives.reduce_segments(cases.indices(#list), starts, add)
    form:check(sums, "sums", form:check(firsts, "keys", in_place("reduce_by_key")))
  end)

  it("may be the vector whose front is the input, without a copy", function()
    local v, count = gp.range(20000):cast("i32"), gp.vector("i32", 1)
    cases.within_memory(0, function()
      v:slice(1, 15000):copy_if(KEEPS, { out = v, count = count })
    end)
    assert.is_true(v:slice(1, count[1]):equal(gp.range(3, 15000, 3)))
  end)

  it("may be one gp.discard for all results", function()
    local v, options = gp.vector("i32", { 3, 3, 4, 6 }), { out = gp.discard, count = gp.vector("i32", 1) }
    v:run_length_encode(options)
    assert.equal(3, options.count[1])
    v:slice(2):partition(KEEPS, options)
    assert.equal(2, options.count[1])
  end)

  it("may be the input for either half of a partition", function()
    for side = 1, 2 do
      local halves = { gp.vector("i32", list), gp.vector("i32", list) }
      local accepted, rejected = halves[side]:partition(KEEPS, { out = gp.zip(unpack(halves)) })
      assert_vector("i32", kept, accepted)
      assert_vector("i32", dropped, rejected)
    end
  end)

  it("may lie further on in the input's vector", function()
    local v = gp.vector("i32", list):resize(#list + 8192)
    assert_vector("i32", kept, v:slice(1, #list):copy_if(KEEPS, { out = v:slice(8193) }))
  end)

  it("may be strided, of another type, or discarded", function()
    local v, out = gp.vector("i32", { 3, 3, 4, 6, 6, 6 }), gp.vector("f64", 7, -1)
    local front = v:run_length_encode({ out = gp.zip(gp.discard, out:strided(2)) })
    assert.equal(3, #front)
    assert_vector("f64", { 2, -1, 1, -1, 3, -1, -1 }, out)
    local count = gp.vector("u8", 1)
    v:copy_if(KEEPS, { out = gp.discard, count = count })
    assert.equal(5, count[1])
  end)
end)

helpers.on_each_device("a selection's new vectors", function(it)
  it("have at most four times the capacity that they need", function()
    local few = gp.vector("i32", 100000, 1):append({ 3, 6 }):copy_if(KEEPS)
    assert_vector("i32", { 3, 6 }, few)
    assert.is_true(few:capacity() <= 8)
  end)

  it("need no room for the longest result", function()
    local v = gp.vector("i32", 100000, 1):append({ 3, 6 })
    cases.within_memory(4096, function()
      assert_vector("i32", { 3, 6 }, v:copy_if(KEEPS))
    end)
  end)

  it("come from a future, on any stream", function()
    local v = gp.vector("i32", { 3, 3, 4, 6 })
    local halves = gp.async.partition(v, KEEPS, { stream = gp.stream() })
    local runs = gp.async.run_length_encode(v, { stream = gp.stream(), after = halves })
    v:fill(0)
    cases.vector:check({ 4 }, "rejected", cases.vector:check({ 3, 3, 6 }, "accepted", halves:wait()))
    assert_vector("i64", { 2, 1, 1 }, cases.vector:check({ 3, 4, 6 }, "values", runs:wait()))
  end)
end)

helpers.on_each_device("partition into { kept, rest }", function(it)
  local FEW = (gp._1 % 7):eq(0)

  it("fills outputs that are just long enough, whichever is the longer", function()
    local v = gp.vector("i32", 70001):generate(gp._1)
    for _, pred in ipairs({ FEW, FEW:lnot() }) do
      local expected_kept, expected_rest = v:partition(pred)
      local kept, check_kept = cases.guarded(#expected_kept)
      local rest, check_rest = cases.guarded(#expected_rest)
      local first, second = v:partition(pred, { out = { kept, rest } })
      assert.is_true(kept:equal(expected_kept) and rest:equal(expected_rest))
      assert.is_true(first:equal(kept) and second:equal(rest))
      check_kept()
      check_rest()
    end
  end)

  it("returns the filled fronts, or with `count` both outputs", function()
    local v, count = gp.vector("i32", { 7, 1, 2 }), gp.vector("i32", 1)
    local kept, rest = gp.vector("i32", 2), gp.vector("f32", 4)
    local first, second = v:partition(FEW, { out = { kept, rest } })
    assert.same({ { 7 }, { 1, 2 } }, { first:totable(), second:totable() })
    local options = { out = { kept:fill(0), rest:fill(0) }, count = count, stream = gp.stream() }
    first, second = gp.async.partition(v, FEW, options):wait()
    assert.same({ { 7, 0 }, { 1, 2, 0, 0 }, 1 }, { first:totable(), second:totable(), count[1] })
  end)

  it("discards a half of a zip", function()
    local v, x, y = gp.vector("i32", { 7, 1, 2 }), gp.vector("i32", 2), gp.vector("i32", 2)
    gp.zip(v, gp.range(3)):partition(v:map(FEW), { out = { gp.discard, gp.zip(x, y) } })
    assert.same({ { 1, 2 }, { 2, 3 } }, { x:totable(), y:totable() })
  end)

  it("faults if either is too short, and writes nothing beyond it", function()
    local v = gp.vector("i32", 7000):generate(gp._1)
    for _, lengths in ipairs({ { 999, 7000 }, { 7000, 5999 } }) do
      local kept, check_kept = cases.guarded(lengths[1])
      local rest, check_rest = cases.guarded(lengths[2])
      helpers.assert_raises("too short", gp.partition, v, FEW, { out = { kept, rest } })
      check_kept()
      check_rest()
    end
  end)

  it("refuses any other list, and halves that overlap", function()
    local v, out = gp.vector("i32", 3), gp.vector("i32", 5)
    for _, list in ipairs({ {}, { out }, { out, v, v } }) do
      helpers.assert_raises("expected { kept, rest }", gp.partition, v, FEW, { out = list })
    end
    helpers.assert_raises("argument 'out'", gp.partition, v, FEW, { out = { out, 5 } })
    helpers.assert_raises("overlap", gp.partition, v, FEW, { out = { out:slice(1, 3), out:slice(3, 5) } })
  end)
end)

helpers.on_each_device("indices_if", function(it)
  it("takes a mask in place of a predicate", function()
    local mask = gp.vector("bool", { false, true, true })
    helpers.assert_vector("i64", { 2, 3 }, gp.vector("f32", 3):indices_if(mask))
  end)
end)
