-- The sorts along an axis, within segments, and by a comparison.
local cases = require("spec.support.cases")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local numpy = require("spec.support.numpy")
local primitives = require("spec.support.primitives")
local _1, unpack = gp._1, lua_version.unpack
local assert_bytes, assert_raises, assert_vector =
  helpers.assert_bytes, helpers.assert_raises, helpers.assert_vector

local ON_CPU = { device = "cpu" }

-- Zeros and NaNs of both signs, which tie although their bits differ.
local TIES = {
  f32 = "\0\0\0\0\0\0\0\128\0\0\192\127\1\0\128\255\255\255\255\255\255\255\255\127",
  f64 = ("\0"):rep(15) .. "\128\0\0\0\0\0\0\248\127\1\0\0\0\0\0\240\255" .. ("\255"):rep(15) .. "\127",
}

--- A CPU vector with the type's edge cases, and many ties.
local function random_keys(type, length, seed)
  local pool = primitives.joined(model.edges(type), model.random(type, 300, seed))
  local values = gp.frombytes(type, model.pack(type, pool) .. (TIES[type] or ""):rep(4), ON_CPU)
  local picks = gp.range(length, ON_CPU):map((gp.random.uniform(seed) * #values):i64() + 1)
  return values:gather(picks):clone()
end

local function on_device(seq)
  return gp.frombytes(seq:type(), seq:tobytes())
end

--- NumPy's expression for keys that ascend in the wanted order.
local function ascending(type, descending)
  return not descending and "a" or model.is_float(type) and "-a" or "~a"
end

--- Checks all four sorts of `keys` against NumPy's sorted keys, its argsort, and its order of the flat elements.
local function check_sorts(keys, shape, options, answer, label)
  local function shaped(seq)
    return shape and seq:reshape(unpack(shape)) or seq
  end
  local sorted, positions, order = answer[1]:tobytes(), answer[2]:tobytes(), answer[3]
  local v = shaped(on_device(keys))
  assert_bytes(sorted, v:sorted(options):flat(), label .. ", sorted")
  assert_bytes(positions, v:argsort(options):flat(), label .. ", argsort")
  assert_bytes(keys:tobytes(), v:flat(), label .. ", the input")
  assert_bytes(sorted, v:sort(options):flat(), label .. ", sort")
  for _, type in ipairs({ "i32", "i64" }) do
    local same_keys, values = shaped(on_device(keys)), on_device(gp.range(#keys, ON_CPU):cast(type))
    same_keys:sort_by_key(values, options)
    assert_bytes(sorted, same_keys:flat(), label .. ", keys")
    assert_bytes(order:cast(type):tobytes(), values, label .. ", values")
  end
end

--- Each case is a type, an axis and a shape. The direction alternates.
local function check_lines(list)
  local questions = {}
  for k, case in ipairs(list) do
    local length = case[3] * case[4] * (case[5] or 1)
    local order = ('np.argsort(%s, %d, "stable")'):format(ascending(case[1], k % 2 == 0), case[2] - 1)
    local numbers = "np.arange(1, a.size + 1).reshape(a.shape)"
    questions[k] = {
      ("(lambda p: (np.take_along_axis(a, p, %d), p + 1, np.take_along_axis(%s, p, %d)))(%s)"):format(
        case[2] - 1,
        numbers,
        case[2] - 1,
        order
      ),
      a = random_keys(case[1], length, k):reshape(unpack(case, 3)),
    }
  end
  for k, answer in ipairs(numpy.evaluate(questions)) do
    local case = list[k]
    local options = { axis = case[2], descending = k % 2 == 0 }
    answer[3] = answer[3]:flat()
    check_sorts(questions[k].a:flat(), { unpack(case, 3) }, options, answer, table.concat(case, " "))
  end
end

--- Starts from `first` on, whose segments have the given lengths in a random order.
local function random_starts(first, length, lengths, seed)
  local starts = { first }
  for _, step in ipairs(cases.picks(lengths, 5000, seed)) do
    if starts[#starts] + step > length + 1 then
      break
    end
    starts[#starts + 1] = starts[#starts] + step
  end
  return starts
end

local function assert_rows(expected, m)
  assert.same(
    expected,
    model.tabulate(#m, function(y)
      return m[y]:totable()
    end)
  )
end

local function greater(a, b)
  return a > b
end

helpers.on_each_device("a sort along an axis", function(it)
  it("agrees with NumPy for every type", function()
    local list = {}
    for _, type in ipairs(model.types) do
      for _, shape in ipairs({ { 301, 7 }, { 21, 300 }, { 2, 8200 } }) do
        list[#list + 1] = { type, 2, unpack(shape) }
      end
    end
    check_lines(list)
  end)

  it("agrees with NumPy for rows of any length", function()
    local list = {}
    for _, length in ipairs({
      1,
      2,
      3,
      4,
      8,
      9,
      15,
      16,
      17,
      33,
      64,
      129,
      257,
      1025,
      2048,
      2049,
      4097,
      8192,
      40000,
    }) do
      list[#list + 1] = { "f32", 2, math.floor(5000 / length) + 2, length }
      list[#list + 1] = { length % 2 == 0 and "f64" or "i64", 2, math.floor(3000 / length) + 2, length }
    end
    list[#list + 1] = { "f32", 2, 2, 140001 }
    check_lines(list)
  end)

  it("agrees with NumPy along other axes, and for no elements", function()
    check_lines({
      { "f32", 1, 300, 7 },
      { "f32", 1, 5, 1 },
      { "f32", 1, 1, 5 },
      { "f32", 1, 3, 5, 7 },
      { "f32", 2, 3, 50, 7 },
      { "f32", 3, 3, 5, 7 },
      { "f32", 1, 0, 4 },
      { "f32", 2, 0, 4 },
    })
  end)

  it("is right for rows of millions", function()
    local n = 2100001
    local m = gp.range(2 * n):map((_1 * 1234577 % n):i32()):clone():reshape(2, n)
    local ascent = gp.range(0, 2 * n - 1):map(_1 % n)
    assert.is_true(m:flat():gather(m:argsort({ axis = 2 }):flat()):equal(ascent))
    assert.is_true(m:sort({ axis = 2 }):flat():equal(ascent))
  end)

  local function matrix()
    return gp.vector("i32", { 3, -5, 1, -2, 4, 0 }):reshape(2, 3)
  end

  it("keeps the shape", function()
    local m = matrix()
    assert_rows({ { -5, 1, 3 }, { -2, 0, 4 } }, m:sorted({ axis = -1 }))
    assert_rows({ { 2, 1, 2 }, { 1, 2, 1 } }, m:argsort({ axis = 1 }))
    assert_rows({ { -2, 3 }, { -5, 4 }, { 0, 1 } }, m:transposed():sorted({ axis = 2 }))
    assert.equal(m, m:sort({ axis = 1 }))
    assert_rows({ { -2, -5, 0 }, { 3, 4, 1 } }, m)
    assert_vector("i32", { -5, -2, 0, 1, 3, 4 }, matrix():flat():sorted({ axis = 1 }))
  end)

  it("takes `by`, zips and narrow values", function()
    assert_rows({ { 1, 3, -5 }, { 0, -2, 4 } }, matrix():sorted({ axis = 2, by = "abs" }))
    assert_rows({ { 2, 2, 2 }, { 1, 1, 1 } }, matrix():argsort({ axis = 1, by = "abs" }))
    local classes = gp.vector("u8", { 1, 0, 1, 1, 1, 0 }):reshape(2, 3)
    local first, second = gp.zip(classes, matrix()):sorted({ axis = 2 })
    assert_rows({ { 0, 1, 1 }, { 0, 1, 1 } }, first)
    assert_rows({ { -5, 1, 3 }, { 0, -2, 4 } }, second)
    assert_rows({ { 2, 1, 2 }, { 1, 2, 1 } }, gp.zip(classes, matrix()):argsort({ axis = 1 }))
    matrix():sort_by_key(classes, { axis = 1 })
    assert_rows({ { 1, 0, 0 }, { 1, 1, 1 } }, classes)
  end)

  it("writes to `out`, and touches nothing around it", function()
    local out, check = cases.guarded(6)
    assert.equal(out, matrix():sorted({ axis = 2, out = out }))
    assert_vector("i32", { -5, 1, 3, -2, 0, 4 }, out)
    local shaped = out:reshape(2, 3)
    assert.equal(shaped, matrix():argsort({ axis = 1, out = shaped }))
    assert_vector("i32", { 2, 1, 2, 1, 2, 1 }, out)
    check()
    local own = gp.vector("i64", { 9, 7, 8, 1, 3, 2 }):reshape(2, 3)
    assert_rows({ { 2, 3, 1 }, { 1, 3, 2 } }, own:argsort({ axis = 2, out = own }))
  end)

  it("refuses what does not fit", function()
    local other = gp.vector("i32", 6):reshape(3, 2)
    assert_raises({ "'axis'" }, gp.sort, matrix(), { axis = 3 })
    assert_raises({ "'out'", "3 x 2" }, gp.sorted, matrix(), { axis = 1, out = other })
    assert_raises({ "'values'" }, gp.sort_by_key, matrix(), other, { axis = 1 })
    assert_raises({ "'starts'", "'axis'" }, gp.sort, matrix(), { axis = 1, starts = { 1 } })
  end)
end)

helpers.on_each_device("a sort within segments", function(it)
  it("agrees with NumPy", function()
    local list = {
      { "f32", 1, 20000, { 0, 1, 2, 3, 7, 16, 17 } },
      { "f64", 9, 30000, { 0, 5, 100, 300 } },
      { "f32", 5000, 90000, { 0, 0, 1, 40, 900, 4096, 9000 } },
      { "i64", 1, 60000, { 2048, 4096, 8192 } },
      { "f32", 3, 250000, { 3, 500, 70000, 100000 } },
      { "u8", 2, 30000, { 1, 30, 5000 } },
      { "i16", 1, 1, { 1 } },
    }
    local questions = {}
    for k, case in ipairs(list) do
      case.starts = random_starts(case[2], case[3], case[4], k)
      local segments = 'np.searchsorted(s, np.arange(1, a.size + 1), "right")'
      local order = ("np.lexsort((np.where(g > 0, %s, 0), g))"):format(ascending(case[1], k % 2 == 0))
      questions[k] = {
        ("(lambda p: (a[p], p + 1, p + 1))((lambda g: %s)(%s))"):format(order, segments),
        a = random_keys(case[1], case[3], k),
        s = gp.vector("i64", case.starts, ON_CPU),
      }
    end
    for k, answer in ipairs(numpy.evaluate(questions)) do
      local options = { starts = gp.vector("i32", list[k].starts), descending = k % 2 == 0 }
      check_sorts(questions[k].a, nil, options, answer, "case " .. k)
    end
  end)

  local function vector()
    return gp.vector("i32", { 9, 8, 3, -5, 1, 4, -2 })
  end

  it("takes a list, a view, `by` and zips", function()
    assert_vector("i32", { 9, 8, -5, 1, 3, -2, 4 }, vector():sorted({ starts = { 3, 6, 6, 8 } }))
    assert_vector("i32", { 3, 8, 9, -5, 1, 4, -2 }, vector():sort({ starts = gp.range(1, 7, 3) }))
    assert_vector("i32", { 9, 8, 1, 3, -5, -2, 4 }, vector():sort({ starts = { 3, 6 }, by = "abs" }))
    assert_vector("i64", { 1, 2, 7, 6, 4, 5, 3 }, gp.zip(vector() % 2, vector()):argsort({ starts = { 3 } }))
    assert_vector("i32", vector():totable(), vector():sorted({ starts = {} }))
    assert_vector("i32", {}, gp.vector("i32", 0):sorted({ starts = { 1, 1 } }))
  end)

  it("faults on bad starts, and leaves the elements as they were", function()
    for _, starts in ipairs({ { 0 }, { 1, 9 }, { 1, 5, 4 }, { -2 ^ 40, 2 ^ 40 } }) do
      for _, by in ipairs({ false, "abs" }) do
        local v = vector()
        helpers.assert_faults(
          { "the starts fall, or lie outside" },
          gp.sort,
          v,
          { starts = gp.vector("i64", starts), by = by or nil }
        )
        assert_vector("i32", vector():totable(), v)
      end
    end
    assert_raises({ "'starts'", "does not fit i64" }, gp.sort, vector(), { starts = { 1.5 } })
  end)

  it("can be recorded, and waited for on a stream", function()
    local v, starts, out = vector(), gp.vector("i64", { 1, 4 }), gp.vector("i32", 7)
    local m = vector():slice(1, 6):reshape(2, 3)
    local recording = gp.record(function()
      v:sorted({ starts = starts, out = out })
      m:sort({ axis = 2 })
    end)
    starts[2] = 6
    recording:run()
    assert_vector("i32", { -5, 1, 3, 8, 9, -2, 4 }, out)
    assert_rows({ { 3, 8, 9 }, { -5, 1, 4 } }, m)
    local future = gp.async.argsort(v, { starts = starts, stream = gp.stream() })
    assert_vector("i64", { 4, 5, 3, 2, 1, 7, 6 }, future:wait())
    assert.same({ 2, 3 }, { gp.async.sorted(m, { axis = 1 }):wait():shape() })
  end)
end)

helpers.on_each_device("a sort by a comparison", function(it)
  it("is stable, in all four sorts", function()
    local list = cases.runs(5001, 1, 100)
    local order = primitives.argsort(
      "i32",
      model.map(list, function(x)
        return x % 10
      end),
      true
    )
    local function has_greater_digit(a, b)
      return a % 10 > b % 10
    end
    local v, sorted = gp.vector("i32", list), primitives.gather(list, order)
    assert_vector("i32", sorted, v:sorted(has_greater_digit))
    assert_vector("i64", order, v:argsort(has_greater_digit))
    assert_vector("i32", sorted, v:clone():sort(has_greater_digit))
    local values = gp.vector("i32", cases.indices(#list))
    v:sort_by_key(values, has_greater_digit)
    assert_vector("i32", sorted, v)
    assert_vector("i32", order, values)
  end)

  it("gets the left tuple and then the right, or the keys of `by`", function()
    local zip = gp.zip(gp.vector("i32", { 1, 2, 3 }), gp.vector("i32", { 9, 4, 6 }))
    local first, second = zip:sorted(function(a, b, c, d)
      return a * b < c * d
    end)
    assert_vector("i32", { 2, 1, 3 }, first)
    assert_vector("i32", { 4, 9, 6 }, second)
    local v = gp.vector("i32", { 2, -3, 1 })
    assert_vector("i32", { -3, 2, 1 }, v:sorted(greater, { by = "abs" }))
    assert_vector("i32", { -3, 1, 2 }, v:sorted("gt", { descending = true }))
  end)

  it("keeps within lines and segments", function()
    local v = gp.vector("i32", cases.runs(6000, 1, 100))
    local m = v:reshape(40, 150)
    for _, case in ipairs({ { m, "axis", 1 }, { m, "axis", 2 }, { v, "starts", { 7, 7, 100, 4000, 6001 } } }) do
      local seq, within = case[1], { [case[2]] = case[3] }
      local descending = { [case[2]] = case[3], descending = true }
      assert.same(seq:sorted(descending):totable(), seq:sorted(greater, within):totable())
      assert.same(seq:argsort(descending):totable(), seq:argsort(greater, within):totable())
    end
  end)

  it("refuses what is no comparison", function()
    local v = gp.vector("i32", { 2, 1 })
    assert_raises({ "'comparison'", "a function or an operator" }, gp.sort, v, 1)
    assert_raises({ "'comparison'", "one bool" }, gp.sort, v, "add")
  end)

  it("refuses a comparison of tuples that never reads the right one", function()
    local both = gp.zip(gp.vector("i32", { 1, 2 }), gp.vector("i32", { 4, 3 }))
    local expected = { "'comparison'", "2 parts of the left tuple" }
    assert_raises(expected, gp.sort, both, greater)
    assert_raises(expected, gp.is_sorted, both, gp._1:lt(gp._2))
    assert_raises(expected, gp.merge, both, both, greater)
    local order = both:argsort(function(_, b, ...)
      return b < select(2, ...)
    end)
    assert.same({ 2, 1 }, order:totable())
  end)

  it("says how many parts the tuples can have", function()
    local four = gp.zip(gp.range(2), gp.range(2), gp.range(2), gp.range(2))
    local wide = gp.zip(four, four, four, four)
    assert_raises("at most 15 parts, not 16", gp.argsort, wide, gp._1:lt(gp._17))
    assert_raises("at most 14 parts, not 16", gp.argsort, wide, gp._1:lt(gp._17), { starts = { 1 } })
  end)
end)

describe("the CPU's sort", function()
  for _, simd in ipairs({ "baseline", "avx2", "avx512" }) do
    it("orders random, tied and patterned keys with " .. simd .. " instructions", function()
      local output, status = helpers.run_script(
        [[
        local gp = require("gpuprim")
        gp.set_device("cpu")
        local _1, uniform = gp._1, gp.random.uniform(1)
        local patterns = {
          (uniform - 0.5) * 2 ^ 31, (uniform * 3):i32(), -_1, _1 % 9, _1 * 0, _1 % 1000 + _1:eq(5) * 2e9
        }
        for _, type in ipairs({ "i32", "f32", "i64", "f64" }) do
          for _, n in ipairs({ 2, 3, 5, 9, 17, 33, 65, 129, 255, 256, 257, 700, 5000, 150001 }) do
            for _, pattern in ipairs(patterns) do
              local v = gp.range(n):map(pattern):cast(type)
              local order, sorted = v:argsort(), v:sorted()
              assert(gp.zip(sorted, order):is_sorted() and v:gather(order):equal(sorted), type .. n)
              assert(order:sorted():equal(gp.range(n)), type .. n)
            end
          end
        end
        io.write("sorted")]],
        "GPUPRIM_THREADS=3 GPUPRIM_SIMD=" .. simd
      )
      assert.same({ "sorted", 0 }, { output, status })
    end)
  end
end)
