-- v[mask] and v[indices], assignments to them, and masks in place of predicates.
local cases = require("spec.support.cases")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local numpy = require("spec.support.numpy")

local _1, assert_raises, unpack = gp._1, helpers.assert_raises, lua_version.unpack

local function get(seq, key)
  local chosen = seq[key]
  return chosen
end

local function set(seq, key, value)
  seq[key] = value
  return seq
end

local function count_of(shape)
  local count = 1
  for _, length in ipairs(shape) do
    count = count * length
  end
  return count
end

local function shaped(element_type, elements, shape)
  local flat = gp.vector(element_type, elements)
  return shape[2] and flat:reshape(unpack(shape)) or flat
end

local function random(element_type, shape, seed)
  return shaped(element_type, model.random(element_type, count_of(shape), seed), shape)
end

--- Masks over the first axes of a shape, and indices into its first, each with its Python.
local function keys_for(shape)
  local keys = {}
  for axes = 1, #shape do
    keys[axes] = { random("bool", { unpack(shape, 1, axes) }, axes), "key" }
  end
  for _, own in ipairs(shape[1] > 0 and { { 0 }, { 1 }, { 40 }, { 2, 3 } } or { { 0 } }) do
    local picks = cases.picks(cases.indices(shape[1]), count_of(own), 7)
    keys[#keys + 1] = { shaped("i32", picks, own), "key - 1" }
  end
  return keys
end

helpers.on_each_device("indexing by a sequence", function(it, device)
  it("reads and assigns as NumPy does", function()
    local asked, found = {}, {}
    for _, element_type in ipairs(device == "cpu" and model.types or { "f32" }) do
      for _, shape in ipairs({ { 0 }, { 1 }, { 1031 }, { 5, 3 }, { 0, 3 }, { 3, 0 }, { 4, 1 }, { 3, 2, 5 } }) do
        for _, pair in ipairs(keys_for(shape)) do
          local a, key, python = random(element_type, shape, 1), pair[1], pair[2]
          local chosen = a[key]
          local b, x = random(element_type, { chosen:shape() }, 2), random(element_type, { 1 }, 3)
          local assigned = "((c := a.copy()).__setitem__(" .. python .. ", %s), c)[1]"
          local expression = ("a[%s], %s, %s"):format(python, assigned:format("b"), assigned:format("x[0]"))
          asked[#asked + 1] = { expression, a = a, key = key, b = b, x = x }
          found[#found + 1] = { chosen, set(a:clone(), key, b), set(a:clone(), key, x[1]) }
        end
      end
    end
    for k, answers in ipairs(numpy.evaluate(asked)) do
      for j, answer in ipairs(answers) do
        assert.same({ answer:type(), answer:shape() }, { found[k][j]:type(), found[k][j]:shape() })
        helpers.assert_bytes(answer:tobytes(), found[k][j], asked[k][1])
      end
    end
  end)

  it("takes Lua lists, and gives a copy", function()
    local v = gp.vector({ 10, 20, 30 })
    local chosen = v[{ 3, 1.0, 3 }]
    v[{ true, false, true }] = { 1, 3 }
    assert.same({ 30, 10, 30 }, chosen:totable())
    assert.same({ 1, 20, 3 }, v:totable())
    assert.same({ "i64", 0 }, { v[{}]:type(), #v[{}] })
    assert.same({ 2, 1 }, { v[{ { 1 }, { 2 } }]:shape() })
    assert.same({ 3, 20 }, v:gather({ 3, 2 }):totable())
    assert.same({ 1, 20, 3 }, set(v, {}, {}):totable())
    local m = gp.vector({ { 1, 2 }, { 3, 4 } })
    assert.same({ 1, 2, 7, 8 }, set(m, { 2 }, { { 7, 8 } }):totable())
    assert.same({ 2, 7 }, m[{ false, true, true, false }]:totable())
  end)

  it("reads the right side and the key before it writes", function()
    local n = 5000
    local v = gp.range(n):clone()
    v[gp.range(n):reversed()] = v
    assert.is_true(v:equal(gp.range(n):reversed()))
    v[v] = gp.range(n) * 2
    assert.is_true(v:equal(gp.range(2 * n, 2, -2)))
    v[v:reversed():map(_1:gt(n))] = n + 1
    assert.same({ 2 * n, n + 1, n / 2 }, { v[1], v[n], v:count(n + 1) })
  end)

  it("works on zips, slices and strides", function()
    local a, b = gp.vector({ 1, 2, 3, 4 }), gp.vector("f64", 4)
    local both = gp.zip(a, b)
    both[{ 1, 2 }] = { { 5, 0.5 }, { 6, 0.25 } }
    both[{ 3 }] = { 0, 9 }
    both[a:eq(4)] = 1
    assert.same({ { 5, 6, 0, 1 }, { 0.5, 0.25, 9, 1 } }, { both:totable() })
    assert.same({ { 5, 6 }, { 0.5, 0.25 } }, { both[a:gt(1)]:totable() })
    assert.same({ 0, 9 }, both:reshape(2, 2)[{ 2 }][1][1])
    a:slice(2)[{ 1 }] = 7
    a:reversed():strided(3)[{ false, true }] = 8
    assert.same({ 8, 7, 0, 1 }, a:totable())
  end)

  it("faults for an index outside, and then has assigned nothing", function()
    local v, m = gp.vector({ 1, 2, 3 }), gp.vector({ { 1, 2 }, { 3, 4 }, { 5, 6 } })
    for _, seq in ipairs({ v, m }) do
      for _, index in ipairs({ 0, -1, 4 }) do
        local detail = ": index " .. index .. ", but the vector has length 3"
        helpers.assert_faults("outside a vector, in v[key]" .. detail, get, seq, { 1, index })
        helpers.assert_faults("outside a vector, in v[key] = x" .. detail, set, seq, { 1, index }, 0)
      end
      assert.is_true(seq:flat():equal(gp.range(#seq:flat())))
    end
    helpers.assert_faults("index 4", set, v, { 1, 4 }, { 7, 8 })
    assert.same({ 1, 2, 3 }, v:totable())
  end)

  it("can be recorded, unless it needs a mask's count", function()
    local v, indices = gp.vector({ 1, 2, 3 }), gp.vector({ 3 })
    local recording = gp.record(function()
      v[{ 1 }] = v[indices] + 1
      v[v:gt(4)] = 0
    end)
    recording:run()
    assert.same({ 4, 2, 3 }, v:totable())
    indices[1] = 1
    recording:run()
    assert.same({ 0, 2, 3 }, v:totable())
    local mask = v:gt(0)
    gp.record(function()
      assert_raises("cannot be waited for while recording; use gp.op.where", get, v, mask)
      assert_raises("cannot be waited for while recording", set, v, mask, { 1, 2 })
    end)
  end)

  it("runs on the sequence's device, and leaves no temporary vector behind", function()
    local v = gp.vector({ { 1, 2 }, { 3, 4 } }, { device = "cpu" })
    cases.assert_no_leak(function()
      v[{ 2 }] = { 5, 6 }
      v[gp.range(2):map(_1:eq(1))] = { 7, 8 }
    end)
    assert.same({ "cpu", { 5, 6, 7, 8 } }, { v[{ 1 }]:device(), v[{ 2, 1 }]:totable() })
    assert.equal("cpu", v:gather({ 1 }):device())
  end)

  it("names what is wrong, at the caller's line, and changes nothing", function()
    local v, m = gp.vector("u8", { 1, 2, 3 }), gp.vector({ { 1, 2, 3 }, { 4, 5, 6 } })
    assert.matches("^spec/indexing_spec.lua:%d+: gpuprim.__index: ", assert_raises("1.5", get, v, { 1.5 }))
    assert_raises("expected integers or bools, got a sequence of f32", get, v, gp.vector("f32", 1))
    assert_raises("the mask's length is 1, but the sequence's is 3", get, v, { true })
    assert_raises(
      "the mask's shape is 3 x 2, but the sequence's is 2 x 3",
      get,
      m,
      gp.vector("bool", 6):reshape(3, 2)
    )
    assert_raises("expected single values", get, v, gp.zip(v, v))
    assert_raises("'index[2]': its length is 2", get, v, { { 1 }, { 1, 2 } })
    assert_raises("write a mask, as in v[v:gt(0)]", get, v, _1:gt(0))
    assert_raises("'value': 300 does not fit u8", set, v, { 1 }, 300)
    assert_raises("'value': 300 at index 2 does not fit u8", set, v, { 1, 2 }, { 0, 300 })
    assert_raises("'value': expected a number or a boolean, got nil", set, v, { 1 })
    assert_raises("'value': its length is 3, but that of the chosen elements is 2", set, v, { 1, 2 }, v)
    assert_raises(
      "its shape is 3 x 2, but that of the chosen elements is 2 x 3",
      set,
      m,
      { 1, 2 },
      m:transposed()
    )
    assert_raises("a list of 2 values for each element", set, gp.zip(m[1], m[2]), { 1 }, { { 1 } })
    assert_raises("cannot be written to", set, gp.range(3), { 1 }, 0)
    assert_raises("== and ~= compare whole vectors", set, v, v == 2, 0)
    assert.same({ { 1, 2, 3 }, { 1, 2, 3, 4, 5, 6 } }, { v:totable(), m:totable() })
  end)
end)

helpers.on_each_device("a mask", function(it)
  local NAMES = "all_of any_of none_of count_if find_if indices_if copy_if remove_if partition replace_if"

  local function outcome(name, seq, pred)
    local results = { gp[name](seq, pred, name == "replace_if" and 0 or nil) }
    for k, result in ipairs(results) do
      results[k] = type(result) == "userdata" and result:totable() or result
    end
    return results
  end

  it("serves wherever a predicate does", function()
    for name in NAMES:gmatch("%S+") do
      for _, v in ipairs({ gp.vector("i64", 0), gp.vector({ 1, 5, 2, 6 }), gp.vector({ { 5, 1 }, { 6, 7 } }) }) do
        for _, bound in ipairs({ 0, 4, 9 }) do
          assert.same(outcome(name, v, _1:gt(bound)), outcome(name, v, v:gt(bound)), name)
        end
      end
      local v = gp.vector({ 1, 5, 2 })
      assert.same(outcome(name, v, _1:gt(4)), outcome(name, v, { false, true, false }), name)
    end
    local v, count = gp.vector({ 1, 5, 6 }), gp.vector("i64", 1)
    assert.equal(2, gp.async.count_if(gp.zip(v, v), v:gt(1), { out = count }):wait()[1])
  end)

  it("must have bools, and the sequence's length and shape", function()
    local v = gp.range(6):clone()
    for name in NAMES:gmatch("%S+") do
      assert_raises("'pred': expected bools, got a sequence of i64", outcome, name, v, v)
      assert_raises("'pred': wrong length: expected 6, got 2", outcome, name, v, gp.vector("bool", 2))
      assert_raises("the shapes differ", outcome, name, v:reshape(2, 3), gp.vector("bool", 6):reshape(3, 2))
    end
  end)
end)
