-- top_k, median and quantile, against NumPy and against the sorts.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")
local numpy = require("spec.support.numpy")

local _1, _2, op, unpack = gp._1, gp._2, gp.op, lua_version.unpack
local CPU, NAN = { device = "cpu" }, 0 / 0
local TYPES = { "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64" }

--- The elements, computed on the CPU so that a GPU compiles no kernel for them, on the current device.
local function made(seq)
  return gp.frombytes(seq:type(), seq:to("cpu"):tobytes())
end

local function uniform(length, seed)
  return gp.range(length):map(gp.random.uniform(seed, { type = "f64" }))
end

--- Seeded elements from all over the type's range, and for floats of many sizes.
local function noise(type, length, seed)
  local centred, bits = _1 * 2 - 1, tonumber(type:match("%d+"))
  local spread = type == "bool" and _1:gt(0.5)
    or type:find("^f") and centred * centred * centred * 1000
    or type:find("^i") and centred * 2 ^ (bits - 1)
    or _1 * 2 ^ bits
  return made(uniform(length, seed):map(op[type](spread)))
end

--- Inputs on which a search has few digits to go by, or many ties.
local function patterns(type, length)
  local views = {
    rising = gp.range(length),
    falling = gp.range(length):map(-_1),
    constant = gp.constant(7, length),
    halves = gp.range(length):map(op.where(_1:gt(length / 2), 1000000, -3)),
    few_valued = uniform(length, 5):map(op.trunc(_1 * 5) - 2),
    close = uniform(length, 6):map(op.where(_1:lt(0.001), -1e9, 2 ^ 23 + op.trunc(_1 * 3000))),
  }
  for name, view in pairs(views) do
    views[name] = made(view:map(type))
  end
  return views
end

local function assert_same(expected, found, label)
  assert.same({ expected:type(), expected:shape() }, { found:type(), found:shape() }, label)
  helpers.assert_bytes(expected:tobytes(), found:flat(), label)
end

--- As assert_same for f64, but any NaN is as good as another, and the two zeros are equal.
local function assert_values(expected, found, label)
  assert.same({ expected:shape() }, { found:shape() }, label)
  helpers.assert_vector("f64", expected:flat():map(_1 + 0):totable(), found:flat(), label)
end

--- Checks top_k against the start of the CPU's stable sort.
local function check_top_k(seq, counts, options, label)
  options = options or {}
  local columns = { seq:to("cpu") }
  local order = gp.zip(unpack(columns)):argsort({ by = options.by, descending = not options.least })
  for _, k in ipairs(counts) do
    local results, indices = { seq:top_k(k, options) }, order:slice(1, k)
    local name = ("%s, %d of %d"):format(label, k, #seq)
    assert.equal(#columns + 1, #results)
    assert_same(indices, results[#results], name)
    for part, column in ipairs(columns) do
      assert_same(column:gather(indices):clone(), results[part], name)
    end
  end
end

--- Each case is one for numpy.evaluate, and then a list of our results.
local function check_with_numpy(cases, compare)
  local questions = {}
  for k, case in ipairs(cases) do
    questions[k] = case[1]
  end
  for k, answers in ipairs(numpy.evaluate(questions)) do
    local label = ("%s of %s, case %d"):format(questions[k][1], questions[k].a:type(), k)
    assert.equal(#cases[k][2], #answers)
    for j, answer in ipairs(answers) do
      local ours = cases[k][2][j]
      compare(answer, type(ours) == "number" and gp.vector("f64", { ours }, CPU) or ours, label)
    end
  end
end

local function quantile_case(a, q, axis)
  local arguments = ("a.astype('f8'), axis=%s"):format(axis and axis - 1 or "None")
  local listed = type(q) == "table" and "[" .. table.concat(q, ", ") .. "]" or q
  return {
    { ("np.median(%s), np.quantile(%s, q=%s)"):format(arguments, arguments, listed), a = a },
    { a:median({ axis = axis }), a:quantile(q, { axis = axis }) },
  }
end

-- With lines that are sorted, that one block or thread takes, and that are shared out.
local SHAPES =
  { { 1, 1 }, { 7, 3 }, { 300, 17 }, { 3, 1100, 2 }, { 2, 3, 4, 5 }, { 3, 20001 }, { 270001, 2 } }

local function shaped_noise(type, shape)
  local length = 1
  for _, extent in ipairs(shape) do
    length = length * extent
  end
  return noise(type, length, length):reshape(unpack(shape))
end

helpers.on_each_device("top_k", function(it)
  it("gives the greatest or least in order, and of equals the first", function()
    local v = gp.vector("i32", { 5, 8, 2, 8, 5, 2 })
    local values, indices = v:top_k(3)
    helpers.assert_vector("i32", { 8, 8, 5 }, values)
    helpers.assert_vector("i64", { 2, 4, 1 }, indices)
    values, indices = gp.top_k(v, 3, { least = true })
    helpers.assert_vector("i32", { 2, 2, 5 }, values)
    helpers.assert_vector("i64", { 3, 6, 1 }, indices)
    helpers.assert_vector("i32", { 5, 8, 2, 8, 5, 2 }, v)
  end)

  it("is the start of a sort, for every type", function()
    for _, type in ipairs(TYPES) do
      for _, length in ipairs({ 1, 1000, 70001 }) do
        for _, least in ipairs({ false, true }) do
          local counts = length == 1 and { 0, 1 } or { 1, 10, 999, length }
          check_top_k(noise(type, length, length), counts, { least = least }, type)
        end
      end
    end
  end)

  it("is right for lengths at the ends of tiles and shares, at any offset", function()
    local whole = noise("f32", 140000, 1)
    for _, length in ipairs(helpers.sizes_around_powers(5, 17)) do
      whole[length + 1] = 2000 + length -- the best is the last
      check_top_k(whole:slice(2, length + 1), { 1, 3, 31 }, nil, "a slice")
    end
  end)

  it("is right for sorted, constant and few-valued data", function()
    for _, type in ipairs({ "f32", "i64" }) do
      for name, v in pairs(patterns(type, 300001)) do
        check_top_k(v, { 1, 100, 150001 }, nil, name)
      end
    end
  end)

  it("takes NaNs last, and ties the two zeros", function()
    for _, least in ipairs({ false, true }) do
      local v = gp.vector("f32", { NAN, 0, -math.huge, -1 / math.huge, NAN, math.huge, 0, 1 })
      check_top_k(v, { 1, 3, 4, 7, 8 }, { least = least }, "specials")
      local mostly_nan = made(gp.range(70001):map(op.where((_1 % 30000):eq(0), _1, NAN)))
      check_top_k(mostly_nan, { 2, 5 }, { least = least }, "mostly NaN")
    end
  end)

  it("takes views, and the option by", function()
    local v = noise("i32", 5000, 2)
    check_top_k(v:map(_1 % 100), { 70 }, nil, "a view")
    check_top_k(v, { 70 }, { by = _1 % 100 }, "by")
    check_top_k(gp.zip(v, noise("u8", 5000, 3)), { 70 }, { by = _2, least = true }, "a zip by a part")
  end)

  it("compares a zip part by part", function()
    local edges =
      op.where(_1:lt(0.2), NAN, op.where(_1:lt(0.4), math.huge, op.where(_1:lt(0.6), -math.huge, 1)))
    local zip = gp.zip(noise("bool", 3000, 1), made(uniform(3000, 2):map(edges)), noise("i8", 3000, 3))
    for _, least in ipairs({ false, true }) do
      check_top_k(zip, { 1, 2, 400, 1400, 1700, 2999, 3000 }, { least = least }, "a zip")
    end
  end)

  it("agrees with NumPy along each axis", function()
    local cases = {}
    for _, shape in ipairs(SHAPES) do
      local m = shaped_noise("i16", shape)
      for axis, length in ipairs(shape) do
        local k = math.min(length, 3)
        local order = ("np.argsort(~a, axis=%d, kind='stable').take(range(%d), axis=%d)"):format(
          axis - 1,
          k,
          axis - 1
        )
        local expression = ("np.take_along_axis(a, %s, %d), %s + 1"):format(order, axis - 1, order)
        cases[#cases + 1] = { { expression, a = m }, { m:top_k(k, { axis = axis }) } }
      end
    end
    check_with_numpy(cases, assert_same)
  end)

  it("takes a zip along an axis", function()
    local a, b = gp.vector("i32", { 1, 4, 2, 4, 2, 3 }), gp.vector("f32", { 9, 5, 6, 5, 7, 9 })
    local firsts, seconds, indices = gp.zip(a, b):reshape(3, 2):top_k(2, { axis = 1 })
    assert.same({ 2, 2 }, { indices:shape() })
    helpers.assert_vector("i32", { 2, 4, 2, 4 }, firsts:flat())
    helpers.assert_vector("f32", { 7, 5, 6, 5 }, seconds:flat())
    helpers.assert_vector("i64", { 3, 1, 2, 2 }, indices:flat())
  end)

  it("gives empty results for k = 0, and for no lines", function()
    local values, indices = gp.vector("f32", 0):top_k(0)
    helpers.assert_vector("f32", {}, values)
    helpers.assert_vector("i64", {}, indices)
    assert.same({ 0, 2 }, { gp.vector("f32", 0):reshape(0, 5):top_k(2, { axis = 2 }):shape() })
  end)

  it("writes to out, even over its input", function()
    local v, indices = gp.vector("i32", { 5, 8, 2, 9 }), gp.vector("u8", 2)
    local out = gp.zip(v:slice(1, 2), indices)
    assert.equal(out, v:top_k(2, { out = out }))
    helpers.assert_vector("i32", { 9, 8, 2, 9 }, v)
    helpers.assert_vector("u8", { 4, 2 }, indices)
    v:top_k(2, { out = gp.zip(gp.discard, indices) })
    helpers.assert_vector("u8", { 1, 4 }, indices)
  end)

  it("refuses a bad k or out", function()
    local v = gp.vector("i32", 6)
    helpers.assert_raises({ "top_k", "'k'", "0 to 6", "got 7" }, gp.top_k, v, 7)
    helpers.assert_raises({ "'k'", "got -1" }, gp.top_k, v, -1)
    helpers.assert_raises({ "'k'", "an integer" }, gp.top_k, v, 1.5)
    helpers.assert_raises({ "'k'", "an integer" }, gp.top_k, v)
    helpers.assert_raises({ "'k'", "0 to 2", "a line" }, gp.top_k, v:reshape(2, 3), 3, { axis = 1 })
    helpers.assert_raises("'out'", gp.top_k, v, 2, { out = gp.vector("i32", 2) })
    helpers.assert_raises("'out'", gp.top_k, v, 2, { out = gp.zip(gp.vector("i32", 3), gp.discard) })
  end)
end)

helpers.on_each_device("median and quantile", function(it)
  it("have NumPy's bits, for every type", function()
    local cases = {}
    for _, type in ipairs(TYPES) do
      for _, length in ipairs({ 1, 2, 5, 1000, 70002 }) do
        cases[#cases + 1] = quantile_case(noise(type, length, length), { 0, 0.1, 0.5, 0.77, 1 })
      end
    end
    check_with_numpy(cases, assert_values)
  end)

  it("have NumPy's bits for sorted, constant and few-valued data", function()
    local cases = {}
    for _, type in ipairs({ "f32", "f64" }) do
      for _, length in ipairs({ 3000, 300000 }) do
        for _, v in pairs(patterns(type, length)) do
          cases[#cases + 1] = quantile_case(v, { 0.001, 0.4, 0.999 })
        end
      end
    end
    check_with_numpy(cases, assert_values)
  end)

  it("have NumPy's bits and shapes along each axis, for few or many fractions", function()
    local cases = {}
    for _, shape in ipairs(SHAPES) do
      local m = shaped_noise("f32", shape)
      m:flat()[math.min(#m:flat(), 5)] = NAN
      for axis, length in ipairs(shape) do
        local is_small = #m:flat() / length < 1000
        for _, q in
          ipairs(is_small and { 0.3, { 0.9, 0.2 }, { 0, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 1 } } or { 0.3 })
        do
          cases[#cases + 1] = quantile_case(m, q, axis)
        end
      end
    end
    check_with_numpy(cases, assert_values)
  end)

  it("find every element and its successor", function()
    local v = noise("f64", 20001, 1)
    local sorted = v:to("cpu"):sort()
    for position = 0, 19999, 97 do
      local a, b = sorted[position + 1], sorted[position + 2]
      assert.near((a + b) / 2, v:quantile((position + 0.5) / 20000), (b - a) / 1000)
    end
  end)

  it("give NaN for an empty input, or one with a NaN", function()
    local long = noise("f64", 70001, 1)
    long[69000] = NAN
    for _, v in ipairs({ gp.vector("f32", 0), gp.vector("f32", { 1, NAN, 2, 3 }), long }) do
      helpers.assert_vector("f64", { NAN, NAN }, gp.vector("f64", { v:median(), v:quantile(0) }))
    end
    helpers.assert_vector("f64", { NAN, NAN }, gp.vector("i32", 0):reshape(2, 0):median({ axis = 2 }))
    helpers.assert_vector("f64", {}, gp.vector("i32", 0):reshape(2, 0):median({ axis = 1 }))
    helpers.assert_vector("f64", {}, long:quantile({}))
  end)

  it("keep infinities, and do not overflow", function()
    local huge, great = math.huge, 2 ^ 1023
    local v = gp.vector("f64", { huge, 1, -huge, huge, 3 })
    helpers.assert_vector(
      "f64",
      { -huge, -huge, 3, huge, huge, huge },
      v:quantile({ 0, 0.2, 0.5, 0.6, 0.9, 1 })
    )
    assert.equal(great * 1.25, gp.vector("f64", { great, great * 1.5 }):median())
    assert.equal(great / 2, gp.vector("f64", { -great, great }):quantile(0.75))
  end)

  it("give +0 for either zero, whether they search or sort", function()
    local v = gp.vector("f32", { -1 / math.huge, -1 / math.huge })
    assert.equal(math.huge, 1 / v:median())
    assert.equal(math.huge, 1 / v:quantile({ 0, 0, 0, 0, 0, 0, 0, 0 })[1])
  end)

  it("take views, a sequence of fractions and out, and ignore float", function()
    assert.equal(50.5, gp.range(100):median())
    helpers.assert_vector("f64", { 26, 101 }, gp.range(101):quantile(gp.vector("f32", { 0.25, 1 })))
    local v = gp.vector("i32", { 1, 20000000, 10 })
    assert.equal(v:quantile(0.7), v:quantile(0.7, { float = "f32" }))
    local out = v:slice(1, 1)
    assert.equal(out, v:median({ out = out }))
    helpers.assert_vector("i32", { 10, 20000000, 10 }, v)
  end)

  it("refuse zips, and fractions outside 0 to 1", function()
    local v = gp.vector("f32", 4)
    helpers.assert_raises({ "median", "'seq'" }, gp.median, gp.zip(v, v))
    for _, q in ipairs({ -0.1, 50, NAN, "0.5", { 0.5, 2 }, { 0.5, "x" }, { { 0.5 } } }) do
      helpers.assert_raises({ "quantile", "'q'", "from 0 to 1" }, gp.quantile, v, q)
    end
    helpers.assert_raises("'q'", gp.quantile, v)
    helpers.assert_faults({ "quantile", "from 0 to 1" }, gp.quantile, v, gp.vector("f32", { 0.5, -7 }))
    helpers.assert_raises("'out'", gp.quantile, v, { 0, 1 }, { out = v })
  end)
end)

describe("the CPU's radix select", function()
  it("gives the same results with any instructions and number of threads", function()
    local script = [[
      for type in ("i8 u16 f32 i64 f64"):gmatch("%S+") do
        local v = gp.vector(type, 300001):generate(gp.random.normal(1, 0, 30))
        print(select(2, v:top_k(50)):sum(), ("%.17g"):format(v:quantile(0.3)))
      end
    ]]
    local usual, status = helpers.run_script(script, "GPUPRIM_DEVICE=cpu")
    assert.equal(0, status, usual)
    for _, variables in ipairs({
      "GPUPRIM_SIMD=baseline GPUPRIM_THREADS=1",
      "GPUPRIM_SIMD=avx2 GPUPRIM_THREADS=4",
    }) do
      assert.equal(usual, (helpers.run_script(script, "GPUPRIM_DEVICE=cpu " .. variables)))
    end
  end)
end)

helpers.on_each_device("#large radix select", function(it)
  it("counts and finds keys past 2^32", function()
    local length = int64.pow2(32) + 5
    local v = gp.vector("u8", length, 1)
    v[2], v[length - 1], v[length] = 0, 9, 7
    helpers.assert_vector("i64", { length - 1, length, 1 }, select(2, v:top_k(3)))
    helpers.assert_vector("f64", { 1, 9 }, v:quantile({ 0.5, 1 }))
    local many = int64.pow2(27) -- too many for the short cut through tiles
    local _, indices = v:top_k(many)
    assert.same({ length - 1, length, 1, many - 1 }, { indices[1], indices[2], indices[3], indices[many] })
  end)
end)

helpers.on_each_device("order statistics", function(it)
  it("have async forms, and take a stream", function()
    local v, options = made(gp.range(70001):map("f32")), { stream = gp.stream() }
    local top, median = gp.async.top_k(v, 2, options), gp.async.median(v, options)
    helpers.assert_vector("i64", { 70001, 70000 }, select(2, top:wait()))
    assert.equal(35001, median:wait())
    helpers.assert_vector("f64", { 1, 70001 }, gp.async.quantile(v, { 0, 1 }, options):wait())
  end)

  it("name the element that faults, also along columns", function()
    local m = gp.range(6):map(op.idiv(1, _1 - 3)):reshape(2, 3)
    helpers.assert_faults("element 3", gp.median, m, { axis = 1 })
    helpers.assert_faults("element 3", gp.top_k, m, 1, { axis = 1 })
  end)

  it("give NaNs that print without a sign", function()
    for _, elements in ipairs({ {}, { 1, NAN }, { math.huge, -math.huge } }) do
      assert.equal("nan", tostring(gp.vector("f64", elements):median()))
    end
  end)

  it("refuse a zip that leaves top_k no part for the indices", function()
    local four = gp.zip(gp.range(2), gp.range(2), gp.range(2), gp.range(2))
    helpers.assert_raises("at most 15 parts, got 16", gp.top_k, gp.zip(four, four, four, four), 1)
  end)

  it("can be recorded", function()
    local v = made(gp.range(70001):map("f32"))
    local indices, median, ends = gp.vector("i64", 2), gp.vector("f64", 1), gp.vector("f64", 2)
    local recording = gp.record(function()
      v:top_k(2, { out = gp.zip(gp.discard, indices) })
      v:median({ out = median })
      v:quantile({ 0, 1 }, { out = ends })
    end)
    for turn = 1, 2 do
      v[turn] = 100000 * turn
      recording:run()
      helpers.assert_vector("i64", turn == 1 and { 1, 70001 } or { 2, 1 }, indices)
      helpers.assert_vector("f64", { 35001 + turn }, median)
      helpers.assert_vector("f64", { 1 + turn, 100000 * turn }, ends)
    end
  end)
end)
