-- scatter, expand, adjacent_difference and replace_if.
local cases = require("spec.support.cases")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local model = require("spec.support.model")
local primitives = require("spec.support.primitives")
local idiv = gp.op.idiv
local _1, _2 = gp._1, gp._2
local assert_vector, property = helpers.assert_vector, cases.property

local function overwrite(_, value)
  return value
end

local function scattered(values, indices, held, op, mask)
  local result = primitives.joined(held, {})
  for i, index in ipairs(indices) do
    if not mask or mask[i] then
      result[index] = op(result[index], values[i])
    end
  end
  return result
end

--- Seeded indices in 1..most, in short runs.
local function random_indices(n, most)
  return model.map(cases.runs(n, 2, most), function(key)
    return key % most + 1
  end)
end

helpers.on_each_device("scatter", function(it)
  property(it, "lets the last of equal indices win", function(form, list, label)
    local held = cases.picks({ -1 }, math.floor(#list / 2) + 1, 0)
    local indices, dst = random_indices(#list, #held), form.make(held)
    assert.equal(dst, form.make(list):scatter(gp.vector("i32", indices), dst))
    form:check_held(scattered(list, indices, held, overwrite), label, dst)
  end)

  property(it, "permutes with `unique`", function(form, list, label)
    local dst = form.make(cases.indices(#list))
    local order = primitives.argsort("i32", list)
    form.make(list):scatter(gp.vector("i32", order), dst, { unique = true })
    form:check_held(scattered(list, order, list, overwrite), label, dst)
  end)

  it("combines with what `dst` holds", function()
    for _, size in ipairs({ { 0, 3 }, { 1, 1 }, { 8193, 20000 }, { 65537, 300 }, { 140001, 1 } }) do
      local values, held = model.random("i32", size[1], 1), model.random("i32", size[2], 2)
      local indices, dst = random_indices(#values, #held), gp.vector("i32", held)
      gp.scatter(gp.vector("i32", values), gp.vector("i32", indices), dst, { op = "add" })
      assert_vector("i32", scattered(values, indices, held, model.adder("i32")), dst)
    end
  end)

  it("folds the values of an index in order", function()
    local function last_not_zero(a, b)
      return b ~= 0 and b or a
    end
    local values, held = cases.picks({ 0, 0, 0, 0, 1, 2, 3 }, 20001, 1), cases.indices(5000)
    local indices, dst = random_indices(#values, #held), gp.vector("i32", held)
    gp.scatter(gp.vector("i32", values), gp.vector("i32", indices), dst, { op = last_not_zero })
    assert_vector("i32", scattered(values, indices, held, last_not_zero), dst)
  end)

  it("adds floats as the CPU does", function()
    local values, indices = model.random("f32", 70001, 1), random_indices(70001, 40)
    local function totals(place)
      local v, dst = gp.vector("f32", values, place), gp.vector("f32", 40, 0.1, place)
      return v:scatter(gp.vector("i32", indices, place), dst, { op = "add" })
    end
    local found = totals({})
    assert_vector("f32", totals({ device = "cpu" }):totable(), found)
    for k, total in ipairs(scattered(values, indices, cases.picks({ 0.1 }, 40, 0), model.adder("f64"))) do
      assert.near(total, found[k], 1e-3)
    end
  end)

  it("takes any op with `unique`, and applies a named one to each part", function()
    local x, y = gp.vector("i32", { 10, 20, 30 }), gp.vector("f32", { 1, 2, 3 })
    local values = gp.zip(gp.vector("i32", { 1, 2 }), gp.vector("f32", { 0.5, 0.25 }))
    values:scatter(gp.vector("i32", { 3, 1 }), gp.zip(x, y), { op = "sub", unique = true })
    assert.same({ { 8, 20, 29 }, { 0.75, 2, 2.5 } }, { x:totable(), y:totable() })
  end)

  it("skips what the mask leaves out, whatever its index", function()
    local mask, values, held =
      model.random("bool", 9001, 1), cases.indices(9001), cases.picks({ -1 }, 3000, 0)
    local indices = model.map(random_indices(#mask, #held), function(index, i)
      return mask[i] and index or (i % 3 - 1) * (#held + 1)
    end)
    for _, op in ipairs({ false, "add" }) do
      local dst, check_guards = cases.guarded(#held)
      local options = { mask = gp.vector("bool", mask), op = op or nil }
      gp.scatter(gp.vector("i32", values), gp.vector("i32", indices), gp.copy(held, dst), options)
      assert_vector(
        "i32",
        scattered(values, indices, held, op and model.adder("i32") or overwrite, mask),
        dst
      )
      check_guards()
    end
  end)

  it("does not combine what the mask leaves out, where that would fault", function()
    local dst, mask = gp.vector("i32", 2, 4), gp.vector("bool", { false, true, false })
    gp.scatter(
      gp.vector("i32", { 0, 1, 0 }),
      gp.vector("i32", 3, 2),
      dst,
      { mask = mask, op = _2 + 0 * idiv(1, _2) }
    )
    assert_vector("i32", { 4, 1 }, dst)
  end)

  it("takes one Lua value, which adapts to `dst`", function()
    local indices = gp.vector("i32", { 3, 1, 3 })
    assert_vector("bool", { true, false, true }, gp.scatter(true, indices, gp.vector("bool", 3)))
    assert_vector("u64", { 6, 5, 7 }, gp.scatter(1, indices, gp.vector("u64", 3, 5), { op = "add" }))
    local x, y = gp.vector("i32", 3), gp.vector("f32", 3)
    gp.scatter({ 7, 0.5 }, indices:slice(1, 2), gp.zip(x, y), { unique = true })
    assert.same({ { 7, 0, 7 }, { 0.5, 0, 0.5 } }, { x:totable(), y:totable() })
  end)

  it("combines in a type that holds both the values and `dst`", function()
    local totals = gp.vector("i32", { 2e9, 2e9 })
      :scatter(gp.constant(1, 2), gp.vector("f64", 1), { op = "add" })
    assert_vector("f64", { 4e9 }, totals)
    local options = { op = _1 + _2:floor(), unique = true }
    local odd = gp.vector("f32", { 0 }):scatter(gp.range(1), gp.vector("i32", { 16777217 }), options)
    assert_vector("i32", { 16777217 }, odd)
  end)

  it("takes Lua lists as values and as the mask, and whole floats as indices", function()
    local dst = gp.vector("u8", 3)
    gp.scatter({ 7, 8, 9 }, { 3.0, 2, 1 }, dst, { mask = { true, false, true } })
    assert.same({ 9, 0, 7 }, dst:totable())
    assert.same({ 8, 0, 7 }, gp.scatter({ -3, 2 }, { 1, 1 }, dst, { op = "add" }):totable())
    helpers.assert_raises("'values': 300 at index 2 does not fit u8", gp.scatter, { 1, 300 }, { 1, 2 }, dst)
    helpers.assert_raises("'mask': wrong length", gp.scatter, 1, { 1, 2 }, dst, { mask = { true } })
    local other = gp.vector("f64", 3)
    gp.scatter({ 5, 0.5 }, { 1, 2 }, gp.zip(dst, other))
    assert.same({ { 5, 5, 7 }, { 0.5, 0.5, 0 } }, { dst:totable(), other:totable() })
  end)

  it("takes a Lua list of indices", function()
    assert_vector("i32", { 2, 0, 1 }, gp.range(2):scatter({ 3, 1 }, gp.vector("i32", 3)))
    assert_vector("i32", { 4 }, gp.scatter(7, {}, gp.vector("i32", 1, 4)))
    helpers.assert_raises("does not fit i64", gp.scatter, 7, { 1.5 }, gp.vector("i32", 1))
  end)

  it("casts, and discards", function()
    local values, dst = gp.vector("f32", { 300, -1.5 }), gp.vector("u8", 3, 9)
    gp.zip(values, values):scatter(gp.range(2, 3), gp.zip(gp.discard, dst), { unique = true })
    assert_vector("u8", { 9, 255, 0 }, dst)
  end)

  it("reads its values and indices before it writes over them", function()
    local order = primitives.argsort("i32", cases.runs(70001, 1, 9000))
    for _, unique in ipairs({ false, true }) do
      local v = gp.vector("i32", order)
      assert.equal(v, gp.async.scatter(v, v, v, { unique = unique, stream = gp.stream() }):wait())
      assert_vector("i32", cases.indices(#order), v)
    end
  end)
end)

helpers.on_each_device("expand", function(it)
  property(it, "repeats each value", function(form, list, label)
    local counts = cases.picks({ 0, 0, 0, 1, 1, 4 }, #list, #list)
    form:check(primitives.expand(list, counts), label, form.make(list):expand(gp.vector("i32", counts)))
  end)

  it("takes one long count among many zeros, and only zeros", function()
    local values, counts = gp.vector("i32", cases.indices(70000)), gp.vector("i32", 70000)
    assert_vector("i32", {}, values:expand(counts))
    counts[66000] = 140001
    assert_vector("i32", cases.picks({ 66000 }, 140001, 0), values:expand(counts))
  end)

  it("takes a Lua list of counts", function()
    assert.same({ 1, 1, 2 }, gp.range(2):expand({ 4 / 2, 1 }):totable())
    assert_vector("i32", { 7, 7, 9 }, gp.vector("i32", { 7, 8, 9 }):expand({ 2, 0, 1 }))
  end)

  it("undoes run_length_encode", function()
    local list = cases.runs(9001, 20, 3)
    assert_vector("i32", list, gp.expand(gp.vector("i32", list):run_length_encode()))
  end)

  it("writes only the front of `out`", function()
    local values, counts, count =
      gp.vector("i32", { 7, 8, 9 }), gp.vector("i32", { 2, 0, 1 }), gp.vector("i64", 1)
    local out = gp.vector("i32", 5, -1)
    assert_vector("i32", { 7, 7, 9 }, values:expand(counts, { out = out }))
    assert_vector("i32", { 7, 7, 9, -1, -1 }, out)
    for n, expected in pairs({ [0] = { -1, -1, -1, -1, -1 }, [3] = { 7, 7, 9, -1, -1 } }) do
      local options = { out = out:fill(-1), count = count:fill(99), stream = gp.stream() }
      assert.equal(out, gp.async.expand(values:slice(1, n), counts:slice(1, n), options):wait())
      assert_vector("i32", expected, out)
      assert.equal(n, count[1])
    end
    values:expand(counts:fill(100), { out = gp.discard, count = count })
    assert.equal(300, count[1])
  end)

  it("computes no value for the room that is left", function()
    local values, options =
      gp.vector("i32", { 0, 2 }):map(idiv(8, _1)), { out = gp.vector("i32", 3), count = gp.vector("i32", 1) }
    assert_vector("i32", { 4, 4, 0 }, values:expand(gp.vector("i32", { 0, 2 }), options))
  end)

  it("may write over its inputs", function()
    local v = gp.vector("i32", { 2, 0, 1 })
    assert_vector("i32", { 2, 2, 1 }, v:expand(v, { out = v }))
    local values, out = gp.vector("i32", { 7, 8 }), gp.vector("i32", 3)
    values:expand(v:slice(2), { out = out, count = values:slice(1, 1) })
    assert.same({ { 7, 7, 8 }, { 3, 8 } }, { out:totable(), values:totable() })
  end)
end)

helpers.on_each_device("adjacent_difference", function(it)
  property(it, "subtracts from each part the one before", function(form, list, label)
    for part, result in ipairs({ form.make(list):adjacent_difference() }) do
      local column = form:column(list, part)
      local expected = model.map(column, function(value, i)
        return value - (column[i - 1] or 0)
      end)
      assert_vector(model.widened(form.types[part]), expected, result, label)
    end
  end)

  it("undoes a scan, in place", function()
    local list = model.random("i32", 140001, 1)
    local v = gp.vector("i32", list):inclusive_scan()
    assert_vector("i32", list, v:adjacent_difference({ out = v }))
  end)

  it("gives op the later element first, and never the first twice", function()
    assert_vector("i32", { 2, 10, -20 }, gp.vector("i32", { 2, 4, 3 }):adjacent_difference(idiv(20, _1 - _2)))
  end)
end)

helpers.on_each_device("replace_if", function(it)
  property(it, "replaces where pred holds", function(form, list, label)
    local expected = model.map(list, function(value)
      return value > 5 and -7 or value
    end)
    form:check(expected, label, form.make(list):replace_if(form.whole:gt(5), form:element(-7)))
  end)

  it("keeps the type, and works in place", function()
    local v = gp.vector("f32", { 0 / 0, -0.0, 1 })
    assert.equal(v, v:replace_if("isnan", 0.1, { out = v }))
    assert_vector("f32", { 0.1, -0.0, 1 }, v)
    assert_vector("u64", { -1, 5 }, gp.vector("u64", { 0, 5 }):replace_if(_1:eq(0), -1))
  end)
end)
