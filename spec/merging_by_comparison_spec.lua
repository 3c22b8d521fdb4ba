-- Searches, merges and set operations in the order of a user's comparison.
local cases = require("spec.support.cases")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local model = require("spec.support.model")
local primitives = require("spec.support.primitives")
local assert_vector, assert_raises = helpers.assert_vector, helpers.assert_raises
local gather, joined = primitives.gather, primitives.joined

local function ints(list)
  return gp.vector("i32", list)
end

--- Its ties are between elements that differ, which shows which of them a result has.
local function is_nearer(a, b)
  return math.abs(a) < math.abs(b)
end

local function by_distance(list)
  return gather(list, primitives.argsort("i32", model.map(list, math.abs)))
end

local function for_each_pair(check)
  for _, lengths in ipairs({ { 0, 0 }, { 0, 3 }, { 1, 0 }, { 31, 33 }, { 3000, 2001 }, { 7, 900 } }) do
    for _, spread in ipairs({ 1, 40, 3000 }) do
      local a, b = cases.runs(lengths[1], 1, spread, 1), cases.runs(lengths[2], 1, spread, 2)
      check(by_distance(a), by_distance(b), table.concat(lengths, " and ") .. ", spread " .. spread)
    end
  end
end

helpers.on_each_device("a comparison", function(it)
  it("orders a search", function()
    for_each_pair(function(list, needles, label)
      local lower = primitives.bounds(list, needles, is_nearer)
      local upper = primitives.bounds(list, needles, is_nearer, true)
      local is_present = model.map(lower, function(first, k)
        return first < upper[k]
      end)
      assert_vector("i64", lower, ints(list):lower_bound(ints(needles), is_nearer), label)
      assert_vector("i64", upper, ints(list):upper_bound(ints(needles), is_nearer), label)
      assert_vector("bool", is_present, ints(list):binary_search(ints(needles), is_nearer), label)
    end)
    assert.equal(2, ints({ 1, -2, 2, 3 }):lower_bound(2, is_nearer))
    assert.equal(4, ints({ 3, -2, 2, 1 }):upper_bound(-2, is_nearer, { descending = true }))
  end)

  it("orders a merge, which stays stable", function()
    for_each_pair(function(a, b, label)
      local both = joined(a, b)
      local order = primitives.argsort("i32", model.map(both, math.abs))
      assert_vector("i32", gather(both, order), ints(a):merge(ints(b), is_nearer), label)
      local indices = ints(cases.indices(#both))
      local _, values =
        gp.merge_by_key(ints(a), ints(b), indices:slice(1, #a), indices:slice(#a + 1), is_nearer)
      assert_vector("i32", order, values, label)
    end)
  end)

  it("orders a set operation, and decides which elements match", function()
    for_each_pair(function(a, b, label)
      for _, name in ipairs(primitives.set_operations) do
        local expected = primitives.set_operation(name, a, b, is_nearer)
        assert_vector("i32", expected, gp[name](ints(a), ints(b), is_nearer), name .. ", " .. label)
      end
    end)
  end)

  it("gets a zip's left tuple, then its right", function()
    local function by_second(_, a, _, b)
      return a < b
    end
    local a, b = gp.zip(ints({ 9, 8 }), ints({ 1, 3 })), gp.zip(ints({ 7, 6 }), ints({ 2, 3 }))
    assert_vector("i32", { 9, 7, 8, 6 }, (a:merge(b, by_second)))
    assert_vector("i32", { 9, 7, 8 }, (a:set_union(b, by_second)))
    assert.equal(2, a:lower_bound({ 0, 3 }, by_second))
  end)

  it("does not make an intersection round its elements", function()
    local function never(a, b)
      return a < b and b < a
    end
    assert_vector(
      "f64",
      { 2 ^ 24 + 1 },
      ints({ 2 ^ 24 + 1 }):set_intersection(gp.vector("f32", { 0.5 }), never)
    )
  end)

  it("works in a future, and in a recording", function()
    local a, b, out, count = ints({ 1, -3 }), ints({ -2, 3 }), gp.vector("i32", 4), gp.vector("i64", 1)
    assert_vector("i32", { 1, -2, -3, 3 }, gp.async.merge(a, b, is_nearer, { stream = gp.stream() }):wait())
    local recording = gp.record(function()
      a:set_union(b, is_nearer, { out = out, count = count })
    end)
    b[2] = 4
    recording:run()
    assert_vector("i32", { 1, -2, -3, 4 }, out:slice(1, count[1]))
  end)

  it("finds unsorted input, and has its own faults", function()
    local good, bad = ints({ 1, -2, 3 }), ints({ 1, -3, 2 })
    local function divides(a, b)
      return gp.op.idiv(6, a) > gp.op.idiv(6, b)
    end
    for _, name in ipairs({ "merge", "set_union" }) do
      assert_raises("element 3 of the second input", function()
        return gp[name](good, bad, is_nearer)[1]
      end)
    end
    assert_raises("division by zero", function()
      return ints({ 0 }):merge(good:slice(1, 1), divides)[1]
    end)
    assert_raises("division by zero", gp.lower_bound, ints({ 0 }), 1, divides)
  end)

  it("must be an operator of two elements that gives a bool", function()
    for _, name in ipairs({ "merge", "set_difference", "lower_bound" }) do
      for _, comparison in ipairs({ 5, true, "add", "no_such", ints({ 1 }) }) do
        assert_raises("'comparison'", gp[name], ints({ 1 }), ints({ 2 }), comparison)
      end
    end
  end)

  it("gives a permutation or a fault if it is inconsistent", function()
    -- Neighbours always seem in order, but other pairs compare at random.
    local function erratic(a, b)
      return a ~= b + 1 and (a * 7919 + b * 104729) % 13 < 6
    end
    local outcomes = {}
    for _, n in ipairs({ 5, 16, 17, 40, 1000 }) do
      local a, b = gp.range(n):clone(), gp.range(n + 1, 2 * n):clone()
      local succeeded, result = pcall(function()
        return a:merge(b, erratic):totable()
      end)
      outcomes[succeeded] = true
      if succeeded then
        assert.same(cases.indices(2 * n), primitives.sorted("i32", result))
      else
        assert.matches("not sorted", result)
      end
      succeeded, result = pcall(gp.set_union, a, b, erratic)
      assert.is_true(succeeded and #result <= 2 * n or result:find("not sorted") ~= nil)
      local places = a:lower_bound(b, erratic)
      assert.is_true(places:min() >= 1 and places:max() <= n + 1)
    end
    assert.same({ [true] = true, [false] = true }, outcomes)
  end)
end)
