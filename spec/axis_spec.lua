-- Scans and reductions along an axis. Each line must get the bits that it would get alone.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local numpy = require("spec.support.numpy")
local _1, _2, _3, _4, op, unpack = gp._1, gp._2, gp._3, gp._4, gp.op, lua_version.unpack
local assert_raises, assert_faults, assert_vector =
  helpers.assert_raises, helpers.assert_faults, helpers.assert_vector

-- Outer blocks, length and inner lines. They lie around the sizes of runs, steps, tiles and pieces.
local LAYOUTS = {}
for _, length in ipairs({ 1, 2, 3, 7, 8, 9, 16, 17, 33, 100, 128, 129, 256, 511, 512, 513, 1024, 1025, 3000 }) do
  table.move({ { 37, length, 1 }, { 2, length, 3 }, { 1, length, 40 } }, 1, 3, #LAYOUTS + 1, LAYOUTS)
end
for _, layout in ipairs({
  { 1, 5, 1030 },
  { 700, 6, 1 },
  { 1, 300, 600 },
  { 5, 4096, 1 },
  { 5, 7001, 1 },
  { 1, 2048, 33 },
  { 9, 700, 2 },
  { 2, 1500, 16 },
  { 1, 17001, 17 },
  { 3, 65536, 1 },
  { 1, 150001, 1 },
  { 1, 65536, 3 },
  { 3, 20011, 5 },
}) do
  LAYOUTS[#LAYOUTS + 1] = layout
end

local function random(type, length, seed)
  local generator = model.is_float(type) and gp.random.normal(seed) or gp.random.integer(seed, -100, 100)
  return gp.vector(type, length, { device = "cpu" }):generate(generator)
end

local function zip(columns)
  return #columns > 1 and gp.zip(unpack(columns)) or columns[1]
end

local function with(options, more)
  for name, value in pairs(options or {}) do
    more[name] = value
  end
  return more
end

--- The flat results of `fold` on the CPU, for one line at a time.
local function line_by_line(columns, layout, fold, combine, options, types)
  local outer, length, inner = unpack(layout)
  local reduces = fold == gp.reduce
  local results = model.map(types, function(type)
    return gp.vector(type, reduces and outer * inner or #columns[1], { device = "cpu" })
  end)
  local function line(all, first, count)
    return zip(all):slice(first, first + (count - 1) * inner):strided(inner)
  end
  for o = 0, outer - 1 do
    for i = 1, inner do
      local first = o * length * inner + i
      local out = reduces and line(results, o * inner + i, 1) or line(results, first, length)
      fold(line(columns, first, length), combine, with(options, { out = out }))
    end
  end
  return results
end

local function assert_as_alone(device, types, fold, combine, options)
  for seed, layout in ipairs(LAYOUTS) do
    local columns, copies = {}, {}
    for k, type in ipairs(types) do
      columns[k] = random(type, layout[1] * layout[2] * layout[3], 100 * seed + k)
      copies[k] = columns[k]:to(device)
    end
    local found = { fold(zip(copies):reshape(unpack(layout)), combine, with(options, { axis = 2 })) }
    local expected = line_by_line(columns, layout, fold, combine, options, { zip(found):type() })
    for k, result in ipairs(found) do
      assert.same(fold == gp.reduce and { layout[1], layout[3] } or layout, { result:shape() })
      helpers.assert_bytes(expected[k]:tobytes(), result:flat(), table.concat(layout, " x "))
    end
  end
end

local COMPOSE = gp.tuple((_1 * _3):bor(1), _2 * _3 + _4)
local AFFINE = gp.tuple(_1 * _3, _2 * _3 + _4)

local function greatest_divisor(a, b)
  a, b = math.abs(a), math.abs(b)
  while b ~= 0 do
    a, b = b, a % b
  end
  return a
end

helpers.on_each_device("a line", function(it, device)
  it("of floats is summed as it would be alone", function()
    assert_as_alone(device, { "f32" }, gp.reduce, "add")
    assert_as_alone(device, { "f64" }, gp.reduce, "add", { init = 0.1 })
  end)

  it("of floats is scanned as it would be alone", function()
    assert_as_alone(device, { "f32" }, gp.inclusive_scan, "add")
    assert_as_alone(device, { "f32" }, gp.exclusive_scan, "add", { init = 0.1, reverse = true })
  end)

  it("of tuples keeps the order of its operands", function()
    assert_as_alone(device, { "i64", "i64" }, gp.reduce, AFFINE)
    assert_as_alone(device, { "u32", "u32" }, gp.inclusive_scan, AFFINE, { init = { 3, 5 } })
  end)

  it("has the tree of pairwise order, which an operator that is not associative shows", function()
    local options = { assume_associative = true, type = { "i32", "i32" } }
    assert_as_alone(device, { "i32", "i32" }, gp.reduce, COMPOSE, options)
    assert_as_alone(device, { "i32", "i32" }, gp.inclusive_scan, COMPOSE, options)
  end)

  it("is folded by an operator with a loop", function()
    assert_as_alone(device, { "i16" }, gp.reduce, greatest_divisor, { assume_associative = true })
    assert_as_alone(device, { "i16" }, gp.inclusive_scan, greatest_divisor, { assume_associative = true })
  end)

  it("may be one of millions", function()
    for _, layout in ipairs({ { 1100003, 3, 1 }, { 530001, 17, 1 }, { 1, 3, 1100003 }, { 400001, 2, 3 } }) do
      local m = random("f32", layout[1] * layout[2] * layout[3], 1):floor():to(device):reshape(unpack(layout))
      local sums = gp.indices(unpack(layout)):flat():transform(function(o, last, i)
        local sum = m[o][1][i]
        for k = 2, last do
          sum = sum + m[o][k][i]
        end
        return sum
      end)
      assert.is_true(m:inclusive_scan({ axis = 2 }):equal(sums))
      local ends = sums:reshape(unpack(layout)):transposed(1, 2)[layout[2]]
      assert.is_true(m:sum({ axis = 2 }):equal(ends))
    end
  end)

  it("may be longer than a piece, and be computed", function()
    local length = 3 * 2 ^ 20 + 5
    local ones = gp.constant(1, 2 * length)
    assert_vector("i64", { length, length }, ones:reshape(2, length):sum({ axis = 2 }))
    local scanned = ones:reshape(length, 2):inclusive_scan({ axis = 1 })
    assert.is_true(scanned:equal(gp.indices(length, 2):map(_1)))
  end)
end)

helpers.on_each_device("the option axis", function(it, device)
  local function matrix()
    return gp.vector("i32", { 5, 1, 3, 2, 8, 2 }):reshape(2, 3)
  end

  it("agrees with NumPy", function()
    local cases, found = {}, {}
    local function add(expression, m, ...)
      cases[#cases + 1], found[#found + 1] = { expression, a = m }, { ... }
    end
    for seed, type in ipairs(model.types) do
      local values = model.random(type, 5 * 9 * 3, seed)
      values[20], values[21], values[50] = values[2], values[3], model.is_float(type) and 0 / 0 or values[5]
      local m, axis = gp.vector(type, values):reshape(5, 9, 3), 1 + seed % 3
      local along = (", axis=%d)"):format(axis - 1)
      add("np.max(a" .. along, m, m:max({ axis = axis }))
      add("np.argmin(a" .. along .. " + 1, np.min(a" .. along, m, m:min_element({ axis = axis }))
      if not model.is_float(type) then
        add("np.sum(a" .. along .. (type == "u64" and "" or ".astype('i8')"), m, m:sum({ axis = axis }))
      end
    end
    local m = random("i64", 2 * 3 * 4 * 5, 1):to(device):reshape(2, 3, 4, 5)
    for axis = -4, -1 do
      local along, options = (", axis=%d)"):format(axis), { axis = axis }
      add("np.cumsum(a" .. along, m, m:inclusive_scan(options))
      add("np.sum(a * a" .. along, m, m:inner_product(m, options))
      add("np.count_nonzero(a > 50" .. along, m, m:count_if(_1:gt(50), options))
      add("np.all(a > -70" .. along, m, m:all_of(_1:gt(-70), options))
    end
    for k, expected in ipairs(numpy.evaluate(cases)) do
      for j, own in ipairs(found[k]) do
        assert.same({ expected[j]:shape() }, { own:shape() }, cases[k][1])
        assert_vector(expected[j]:type(), expected[j]:flat():totable(), own:flat(), cases[k][1])
      end
    end
  end)

  it("gives indices within the line, and 0 for none", function()
    local m, rows, columns = matrix(), { axis = 2 }, { axis = 1 }
    assert_vector("i64", { 0, 1 }, m:find(2, rows))
    assert_vector("i64", { 1, 2, 0 }, m:find_if(_1:gt(4), columns))
    assert_vector("i64", { 0, 2 }, m:count(2, rows))
    local other = gp.vector("i32", { 5, 1, 3, 2, 8, 0 })
    assert_vector("i64", { 0, 3 }, m:mismatch(other, rows))
    assert_vector("i64", { 35, 68 }, other:inner_product(m, rows))
    assert_vector("bool", { true, true, false }, m:equal(other, columns))
    assert_vector("bool", { false, true, false }, m:is_sorted(columns))
    assert_vector("bool", { true, false, true }, m:is_sorted("gt", columns))
  end)

  it("leaves a plain sequence's one axis as it is", function()
    assert.equal(21, matrix():flat():sum({ axis = 1 }))
    assert.equal(8, matrix():flat():reduce("max", { axis = -1 }))
  end)

  it("takes empty lines, and no lines", function()
    local empty = gp.vector("i32", 0)
    assert_vector("i64", { 0, 0, 0 }, empty:reshape(3, 0):sum({ axis = 2 }))
    assert_vector(
      "i64",
      model.tabulate(2000, math.abs),
      gp.range(2000) * empty:reshape(0, 2000):reduce("mul", { axis = 1 })
    )
    assert_vector("i64", {}, empty:reshape(0, 3):sum({ axis = 2 }))
    assert_vector("i32", {}, empty:reshape(0, 3):max({ axis = 2 }))
    assert.same({ 3, 0 }, { empty:reshape(3, 0):inclusive_scan({ axis = 2 }):shape() })
    assert_raises("its lines have no minimum", gp.min, empty:reshape(3, 0), { axis = 2 })
    assert_raises("'init' is required", gp.reduce, empty:reshape(3, 0), _1 + _2, { axis = 2 })
  end)

  it("writes to out, which may be part of the input", function()
    local m = matrix()
    assert.equal(m, m:inclusive_scan({ axis = 1, out = m }))
    assert_vector("i32", { 5, 1, 3, 7, 9, 5 }, m:flat())
    local wide = gp.vector("i32", 3000 * 3, 1):reshape(3000, 3)
    local ends = wide:flat():slice(6001, 9000)
    assert.equal(ends, wide:sum({ axis = 2, out = ends }))
    assert.equal(3000, ends:count(3))
  end)

  it("works in gp.async and in a recording", function()
    local m, sums = matrix(), gp.vector("i64", 2)
    assert_vector("i64", { 7, 9, 5 }, gp.async.sum(m, { axis = 1 }):wait())
    assert_vector("i32", { 1, 2 }, gp.async.reduce(m, "min", { axis = 2 }):wait())
    local long = gp.vector("i32", 2 * 200000, 1):reshape(2, 200000)
    local recording = gp.record(function()
      long:sum({ axis = 2, out = sums })
    end)
    long[2]:fill(2)
    recording:run()
    assert_vector("i64", { 200000, 400000 }, sums)
  end)

  it("reports a fault in an element, and one in the operator", function()
    local m = gp.vector("i32", 40 * 50, 1)
    m[777] = 0
    for axis = 1, 2 do
      local shaped, options = m:reshape(40, 50), { axis = axis }
      assert_faults(
        { "division by zero", "element 777" },
        gp.transform_reduce,
        shaped,
        op.idiv(6, _1),
        options
      )
      assert_faults("too small", gp.inclusive_scan, shaped, function(a, b)
        if a < 1 or b < 1 then
          error("too small")
        end
        return math.min(a, b)
      end, { axis = axis, assume_associative = true })
    end
  end)

  it("checks a doubtful operator against the plain loop of each line", function()
    local function lesser(a, b)
      return a < b and a or b
    end
    local m = gp.vector("f64", { 3, 1, 2, 5, 4, 0, 7, 6 })
    assert_vector("f64", { 1, 0 }, m:reshape(2, 4):reduce(lesser, { axis = 2 }))
    assert_vector(
      "f64",
      { 3, 1, 2, 1, 2, 0, 2, 0 },
      m:reshape(4, 2):inclusive_scan(lesser, { axis = 1 }):flat()
    )
    m = gp.vector("f64", { 1, 2, 0 / 0, 4 })
    assert_faults("associative", gp.reduce, m:reshape(1, 4), lesser, { axis = 2 })
    assert_faults(
      "associative",
      gp.reduce,
      m:gather(gp.indices(4, 2):map(_1)):reshape(4, 2),
      lesser,
      { axis = 1 }
    )
  end)

  it("refuses what it cannot mean", function()
    local m = matrix()
    assert_raises("the shape has the axes 1 to 2, or -2 to -1 from the end, not 0", gp.sum, m, { axis = 0 })
    assert_raises({ "'axis'", "not 3" }, gp.inclusive_scan, m, { axis = 3 })
    assert_raises("only the axis 1, not 2", gp.reduce, m:flat(), { axis = 2 })
    assert_raises("'axis'", gp.max, m, { axis = "rows" })
    assert_raises("give only one", gp.inclusive_scan, m, { axis = 1, keys = m })
    assert_raises({ "'out'", "length" }, gp.sum, m, { axis = 1, out = gp.vector("i64", 2) })
    assert_raises(
      { "'out'", "3 x 2" },
      gp.inclusive_scan,
      m,
      { axis = 1, out = gp.vector("i32", 6):reshape(3, 2) }
    )
    assert_raises({ "'b'", "3 x 2" }, gp.inner_product, m, m:reshape(3, 2), { axis = 1 })
    assert_raises("at most 2^40", gp.sum, gp.constant(1, 2 ^ 42):reshape(2, 2 ^ 41), { axis = 2 })
  end)
end)

describe("a CPU that shows a GPU's kernels", function()
  it("cuts long columns into a GPU's pieces, which take two kernels", function()
    helpers.in_folder(function(folder)
      local code = "gp.constant(1, 20000 * 40):reshape(20000, 40):sum({ axis = 1 })"
      assert.same({ "", 0 }, { helpers.run_script(code, "GPUPRIM_DEVICE=cpu GPUPRIM_DUMP_DIR=" .. folder) })
      assert.equal("2\n", (helpers.shell("ls " .. folder .. " | grep -c reduce_columns")))
    end)
  end)
end)

helpers.on_each_device("the option starts of a scan", function(it)
  it("starts again at each index, also after empty segments", function()
    local v = gp.range(7)
    assert_vector("i64", { 1, 3, 3, 7, 12, 6, 13 }, v:inclusive_scan({ starts = { 1, 3, 3, 6, 8 } }))
    assert_vector(
      "i64",
      { 9, 10, 9, 12, 16, 9, 15 },
      v:exclusive_scan({ starts = gp.vector("u8", { 3, 6 }), init = 9 })
    )
    assert_vector("i64", { 3, 2, 12, 9, 5, 13, 7 }, v:inclusive_scan({ starts = { 3, 6 }, reverse = true }))
    assert_vector("i64", { 1, 3, 6 }, gp.range(3):inclusive_scan({ starts = {} }))
    assert_vector("i64", {}, gp.range(0):inclusive_scan({ starts = { 1 } }))
  end)

  it("gives the bits of the same segments by keys", function()
    local v = gp.vector("f32", 100000):generate(gp.random.normal(1))
    local starts = gp.range(316):map(_1 * _1)
    local keys = gp.range(#v):map(_1:sqrt():floor())
    helpers.assert_bytes(v:inclusive_scan({ keys = keys }):tobytes(), v:inclusive_scan({ starts = starts }))
  end)

  it("refuses starts that are not rising indices", function()
    for _, starts in ipairs({ { 0 }, { 3, 2 }, { 1, 9 } }) do
      assert_faults("the starts fall, or lie outside", gp.inclusive_scan, gp.range(7), { starts = starts })
    end
    assert_raises(
      { "'starts'", "expected integers" },
      gp.inclusive_scan,
      gp.range(7),
      { starts = gp.vector("f32", 1, 1) }
    )
    assert_raises("'starts'", gp.inclusive_scan, gp.range(7), { starts = 3 })
  end)
end)

helpers.on_each_device("a named operator", function(it)
  it("applies to each part of a zip", function()
    local points = gp.zip(gp.vector("f32", { 3, 1, 2 }), gp.vector("i32", { 4, 6, 5 }))
    assert.same({ 1, 4 }, { points:reduce("min") })
    assert.same({ 6, 15 }, { points:reduce() })
    local x, y = points:exclusive_scan("mul")
    assert_vector("f32", { 1, 3, 3 }, x)
    assert_vector("i32", { 1, 4, 24 }, y)
    assert.same({ 9, 36 }, { points:transform_reduce(gp.tuple(_1 * _1, _2 * _2), "max") })
  end)
end)
