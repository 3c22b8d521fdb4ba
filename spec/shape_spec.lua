local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local assert_raises, _1 = helpers.assert_raises, gp._1

local function counting(rows, columns, options)
  return gp.range(rows * columns):cast("i32"):reshape(rows, columns, options)
end

helpers.on_each_device("a shape", function(it)
  it("has rows, which share the vector's elements", function()
    local v = gp.vector("i32", { 1, 2, 3, 4, 5, 6 })
    local m = v:reshape(2, 3)
    assert.same({ 2, 3, 2, 3, 6 }, { #m, #m[1], m[1][2], m[1][3], m[2][3] })
    assert.same({ { 2, 3 }, { 6 } }, { { m:shape() }, { v:shape() } })
    assert.same({}, { m[0], m[3], m[1][4] })
    m[2][1] = 40
    m[1]:fill(7)
    assert.same({ 7, 7, 7, 40, 5, 6 }, v:totable())
    assert.same({ 6, 40 }, { #m:flat(), m:flat()[4] })
  end)

  it("has up to four axes, the last running fastest", function()
    local m = gp.range(120):reshape(2, 3, 4, 5)
    assert.same({ { 3, 4, 5 }, 60 + 40 + 5 + 4 }, { { m[2]:shape() }, m[2][3][2][4] })
    local read = gp.indices(2, 3, 4, 5):transform(function(a, b, c, d)
      return m[a][b][c][d]
    end)
    assert.same({ 2, 3, 4, 5 }, { read:shape() })
    assert.same(gp.range(120):totable(), read:totable())
  end)

  it("prints its rows", function()
    assert.matches("^i32%[2 x 3%].*{\n  {1, 2, 3},\n  {4, 5, 6}\n}$", tostring(counting(2, 3)))
    assert.is_true(#tostring(counting(1000, 1000)) < 2000)
  end)

  it("is transposed by a view", function()
    local m = counting(2, 3)
    local t = m:transposed()
    assert.same({ { 3, 2 }, { 1, 4, 2, 5, 3, 6 }, 6 }, { { t:shape() }, t:totable(), t[3][2] })
    assert.same(m:totable(), t:transposed():totable())
    local cube = gp.range(24):reshape(2, 3, 4)
    assert.same(
      { { 2, 4, 3 }, { 4, 3, 2 } },
      { { cube:transposed():shape() }, { cube:transposed(1, 3):shape() } }
    )
    assert.equal(cube[2][1][3], cube:transposed(1, 3)[3][1][2])
    t[1][2] = 40
    gp.for_each(2, function(x)
      t[3][x] = -t[2][x]
    end)
    assert.same({ 1, 2, -2, 40, 5, -5 }, m:totable())
  end)

  it("is kept by elementwise calls", function()
    local m = counting(2, 3)
    for k, result in ipairs({
      m + m,
      m * 2,
      m:map(_1 + 1),
      m:transform(_1 + 1),
      m:cast("f32"),
      m:clone(),
      m:to("cpu"),
      m:replace_if(_1:gt(2), 0),
      gp.zip(m, m),
      m + gp.range(6),
      gp.async.transform(m, _1 + 1):wait(),
      m:clone():fill(0),
    }) do
      assert.same({ 2, 3 }, { result:shape() }, k)
    end
  end)

  it("is refused beside another that differs", function()
    local m, other = counting(2, 3), counting(3, 2)
    for _, call in ipairs({
      function()
        return m + other
      end,
      function()
        return gp.zip(m, other)
      end,
      function()
        return m:transform(_1, { out = other })
      end,
      function()
        return gp.copy(m, other)
      end,
      function()
        return m:swap_ranges(other)
      end,
    }) do
      assert_raises({ "2 x 3", "3 x 2" }, call)
    end
  end)

  it("is its flat elements to other calls", function()
    local m = counting(2, 3)
    assert.same({ 21, 6, 3 }, { m:sum(), m:max(), m:count_if(_1:gt(3)) })
    assert.same({ 1, 3, 6, 10, 15, 21 }, m:inclusive_scan():totable())
    assert.same({ 4, 5, 6 }, m:copy_if(_1:gt(3)):totable())
    assert.same({ 1, 5, 7, 12, 15, 21 }, m:transposed():inclusive_scan():totable())
    m:sort({ descending = true })
    assert.same({ 6, 5, 4 }, m[1]:totable())
  end)

  it("may be empty", function()
    local m = gp.vector("f32", 0):reshape(3, 0, { border = "wrap" })
    assert.same({ 3, 0, 0 }, { #m, #m[1], #gp.indices(0, 5):transform(_1):flat() })
    helpers.assert_faults("index", gp.transform, gp.range(1), function(i)
      return m[i][i]
    end)
    local none = gp.vector("f32", 0)
    local defaults = gp.indices(2, 2):transform(function(y, x)
      return none[y] or x
    end)
    assert.same({ 1, 2, 1, 2 }, defaults:totable())
  end)

  it("refuses bad lengths and borders", function()
    local v = gp.vector("u8", 6)
    assert_raises("the shape 2 x 2 has 4 elements, not 6", v.reshape, v, 2, 2)
    assert_raises("argument 'columns'", v.reshape, v, 6)
    assert_raises("argument 'rows'", v.reshape, v, -2, -3)
    assert_raises("at most 4 axes", v.reshape, v, 1, 1, 1, 2, 3)
    assert_raises("a shape has at most", gp.indices, 2 ^ 40, 2 ^ 40)
    assert_raises("'clamp', 'wrap' or a number", v.reshape, v, 2, 3, { border = "mirror" })
    assert_raises("border", v.reshape, v, 2, 3, { border = 256 })
    assert_raises("it has no shape", v.transposed, v)
    assert_raises("the axes 1 to 2, not 3", v.transposed, v:reshape(2, 3), 1, 3)
  end)

  it("is an error once its vector is too short or freed", function()
    local v = gp.vector("i32", 6)
    local m = v:reshape(2, 3)
    local function corner(i)
      return m[2][i + 2]
    end
    v:resize(4)
    assert.has_error(function()
      gp.range(1):transform(corner)
    end)
    v:free()
    assert_raises("freed", m.sum, m)
  end)
end)

helpers.on_each_device("a shape in an operator", function(it)
  local function around(m)
    return gp.indices(4, 5):transform(function(y, x)
      return m[y - 1][x - 1]
    end)
  end

  it("has the border that was asked for", function()
    assert.same(
      { 1, 1, 2, 3, 3, 1, 1, 2, 3, 3, 4, 4, 5, 6, 6, 4, 4, 5, 6, 6 },
      around(counting(2, 3, { border = "clamp" })):totable()
    )
    assert.same(
      { 6, 4, 5, 6, 4, 3, 1, 2, 3, 1, 6, 4, 5, 6, 4, 3, 1, 2, 3, 1 },
      around(counting(2, 3, { border = "wrap" })):totable()
    )
    assert.same(
      { 9, 9, 9, 9, 9, 9, 1, 2, 3, 9, 9, 4, 5, 6, 9, 9, 9, 9, 9, 9 },
      around(counting(2, 3, { border = 9 })):totable()
    )
  end)

  it("clamps and wraps indices that are far outside", function()
    local far = gp.vector("i64", { -2 ^ 52, -7, 2 ^ 31 + 1, 2 ^ 32 + 2, 2 ^ 52 })
    for border, expected in pairs({ clamp = { 1, 1, 6, 6, 6 }, wrap = { 5, 2, 3, 6, 4 } }) do
      local m = counting(2, 3, { border = border })
      local function diagonal(i)
        return m[i][i]
      end
      assert.same(expected, far:transform(diagonal):totable(), border)
    end
  end)

  it("faults outside along either axis, if it has no border", function()
    local m = counting(2, 3)
    helpers.assert_faults({ "index 4", "axis 2", "'m'" }, gp.transform, gp.range(4), function(x)
      return m[1][x]
    end)
    helpers.assert_faults({ "index 3", "axis 1" }, gp.transform, gp.range(3), function(y)
      return m[y][1]
    end)
  end)

  it("faults at a write outside, whatever its border", function()
    local m = counting(2, 3, { border = "clamp" })
    helpers.assert_faults("index 4", gp.for_each, 1, function()
      m[1][4] = 0
    end)
    assert.same({ 1, 2, 3, 4, 5, 6 }, m:totable())
  end)

  it("has lengths, and rows that are values", function()
    local m = counting(2, 3)
    local sums = gp.range(2):transform(function(y)
      local rows, columns = m:shape()
      local row, sum = m[y], 0
      for _, x in ipairs(row) do
        sum = sum + x
      end
      return sum + 100 * #row + 1000 * (#m + rows + columns)
    end)
    assert.same({ 7306, 7315 }, sums:totable())
  end)

  it("needs no new kernel for other lengths", function()
    local function run(rows, columns)
      local m = counting(rows, columns, { border = "clamp" })
      return helpers.growth(function()
        gp.indices(rows, columns):transform(function(y, x)
          return m[y + 1][x]
        end)
      end)
    end
    run(30, 50)
    local growth = run(37, 41)
    assert.equal(0, growth.compiles + growth.cache_loads)
  end)
end)

helpers.on_each_device("gp.indices", function(it)
  it("gives each tuple once and in its place, whatever the tiles", function()
    for _, size in ipairs({
      { 1, 1 },
      { 1, 5000 },
      { 5000, 1 },
      { 3, 1025 },
      { 65, 63 },
      { 17, 129 },
      { 700, 3 },
    }) do
      local rows, columns = size[1], size[2]
      local m, visits = counting(rows, columns), gp.vector("i32", rows * columns):reshape(rows, columns)
      local function looping(y, x)
        local flat = x
        for _ = 2, math.min(y, 3) do
          flat = flat + columns
        end
        return flat + math.max(y - 3, 0) * columns
      end
      local function reading(y, x)
        return m[y][x]
      end
      gp.indices(rows, columns):for_each(function(y, x)
        visits[y][x] = visits[y][x] + (y - 1) * columns + x
      end)
      for _, found in ipairs({
        visits,
        gp.indices(rows, columns):transform(looping),
        gp.indices(rows, columns):transform(reading),
      }) do
        assert.is_true(found:equal(m), rows .. " x " .. columns)
      end
    end
  end)

  it("is a sequence like any other", function()
    local grid = gp.indices(2, 3)
    assert.same({ 2, 3 }, grid[2][3])
    assert.equal(18, grid:transform_reduce(_1 * gp._2))
    assert.same({ { 1, 2 }, { 3, 1 } }, { grid:flat():slice(3, 4):totable() })
  end)

  it("runs the heat equation as Lua does", function()
    local H, W, k = 9, 70, 0.125
    local field = gp.vector("f64", H * W):generate(gp.random.uniform(3))
    local cells, spare = field:totable(), gp.vector("f64", H * W)
    local u, next_u = field:reshape(H, W, { border = "clamp" }), spare:reshape(H, W)
    gp.indices(H, W):for_each(function(y, x)
      next_u[y][x] = u[y][x] + k * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] - 4 * u[y][x])
    end)
    local function at(y, x)
      return cells[(math.min(math.max(y, 1), H) - 1) * W + math.min(math.max(x, 1), W)]
    end
    local expected = {}
    for y = 1, H do
      for x = 1, W do
        local around = at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1)
        expected[#expected + 1] = at(y, x) + k * (around - 4 * at(y, x))
      end
    end
    helpers.assert_vector("f64", expected, spare)
  end)
end)
