local Vector = require("spec.game.vector")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local assert_faults, assert_raises = helpers.assert_faults, helpers.assert_raises

helpers.on_each_device("for_each", function(it, device)
  it("calls its function with each element's parts, and returns nothing", function()
    local v = gp.vector("i32", 4)
    local pairs = gp.zip(gp.vector("u8", { 4, 1, 2 }), gp.vector("f32", { 1.5, -2.5, 7 }))
    assert.same({}, { pairs:for_each(function(place, x)
      v[place] = x
      return x
    end) })
    assert.same({ -2, 7, 0, 1 }, v:totable())
  end)

  it("takes a number for a range, of any length", function()
    for _, n in ipairs({ 0, 1, 31, 257, 1025, 300001 }) do
      local v = gp.vector("i64", n + 1)
      gp.for_each(n, function(i)
        v[i] = v[i] + i
      end)
      assert.same({ n * (n + 1) / 2, 0 }, { v:sum(), v[n + 1] })
    end
  end)

  it("lets an element see its own writes, in order", function()
    local v = gp.vector("i32", 3000)
    local alias = v:slice(2)
    gp.for_each(1000, function(i)
      local first = 3 * i - 2
      local before = v[first]
      v[first] = i
      for k = 1, i % 5 do
        v[first + 1] = v[first + 1] + v[first]
        v[first] = k
      end
      v[first + 2] = alias[first] + before + v[first]
    end)
    local found = v:totable()
    for i = 1, 1000 do
      local count = i % 5
      local last, sum = count > 0 and count or i, count > 0 and i + count * (count - 1) / 2 or 0
      assert.same({ last, sum, sum + last }, { found[3 * i - 2], found[3 * i - 1], found[3 * i] })
    end
  end)

  it("writes only on the paths that are taken", function()
    local v = gp.vector("i32", 6)
    gp.for_each(8, function(i)
      if i > #v then
        return
      end
      for k = 1, 10 do
        if k == i then
          break
        end
        v[i] = k
      end
    end)
    assert.same({ 0, 1, 2, 3, 4, 5 }, v:totable())
  end)

  it("writes from both sides of a test for the border", function()
    local W = 300
    local u, v = gp.range(W * W):clone():reshape(W, W), gp.vector("i64", W * W):reshape(W, W)
    gp.indices(W, W):for_each(function(y, x)
      if x == 1 or y == 1 or x == W or y == W then
        v[y][x] = 4 * u[y][x]
      else
        v[y][x] = u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x]
      end
    end)
    assert.is_true(v:equal(u * 4))
  end)

  it("writes to slices, zips and the vector that the data chooses", function()
    local a, b = gp.vector("i32", 6), gp.vector("f32", 3)
    local backwards, both = a:slice(4):reversed(), gp.zip(a:slice(1, 3), b)
    gp.for_each(3, function(i)
      backwards[i] = i
      both[i] = { 10 * i, i / 2 }
    end)
    assert.same({ { 10, 20, 30, 3, 2, 1 }, { 0.5, 1, 1.5 } }, { a:totable(), b:totable() })
    gp.for_each(2, function(i)
      (i == 1 and a or b)[1] = -i
    end)
    assert.same({ -1, -2 }, { a[1], b[1] })
  end)

  it("gives its function the elements as they were before the call", function()
    local v = gp.range(5000):clone()
    gp.zip(v, gp.range(5000)):for_each(function(x, i)
      v[5001 - i] = x
    end)
    assert.is_true(v:equal(gp.range(5000, 1, -1)))
  end)

  it("does so too where its sequence reads them by index", function()
    local N = 150
    local v = gp.vector("i64", N * N)
    local m, backwards = v:reshape(N, N), gp.range(N * N, 1, -1)
    local function mirrored(i)
      return v[#v + 1 - i]
    end
    for _, check in ipairs({ false, true }) do
      for _, view in ipairs({ m:transposed():flat(), v:gather(backwards), gp.range(#v):map(mirrored) }) do
        v:generate(gp._1)
        local expected = view + v
        gp.zip(gp.range(#v), view):for_each(function(i, x)
          v[i] = v[i] + x
        end, { check = check })
        assert.is_true(v:equal(expected))
      end
    end
  end)

  it("pulls on springs with the game's own vector class", function()
    local x, y, z =
      gp.vector("f64", { 0, 3, 3 }), gp.vector("f64", { 0, 4, 4 }), gp.vector("f64", { 0, 0, 2 })
    local from, to, rest =
      gp.vector("i32", { 1, 2 }), gp.vector("i32", { 2, 3 }), gp.vector("f64", { 2.5, 1 })
    local fx, stiffness, vec3 = gp.vector("f64", 3), 10, Vector
    gp.zip(from, to, rest):for_each(function(a, b, length)
      local d = vec3(x[b], y[b], z[b]) - vec3(x[a], y[a], z[a])
      local pull = d * (stiffness * (1 - length / d:len()))
      gp.atomic.add(fx, a, pull.x)
      gp.atomic.add(fx, b, -pull.x)
    end)
    assert.same({ 15, -15, 0 }, fx:totable())
  end)

  it("is queued, and recorded", function()
    local v, total = gp.vector("i32", 100), gp.vector("f32", 1)
    local function step(i)
      v[i] = v[i] + 1
      gp.atomic.add(total, 1, v[i])
    end
    assert.same({}, { gp.async.for_each(100, step, { stream = gp.stream() }):wait() })
    local frame = gp.record(function()
      gp.for_each(100, step)
    end)
    assert.same({ 100, 100 }, { v:sum(), total[1] })
    frame:run()
    frame:run()
    assert.same({ 300, 600 }, { v:sum(), total[1] })
  end)

  it("writes nothing outside a vector, even in a race or with `fast`", function()
    for _, fast in ipairs({ false, true }) do
      for _, write in ipairs({
        function(v, i)
          v[i] = 7
        end,
        function(v, i)
          gp.atomic.add(v, i, 7)
        end,
        function(v, i)
          v[1] = i
          v[gp.op.i64(v[1]) + 1000 * (i % 2)] = 7
        end,
      }) do
        local whole = gp.vector("f32", 3000, 1):cast(fast and "f32" or "i32")
        local inner = whole:slice(1001, 2000)
        local function spill(i)
          write(inner, i)
        end
        assert_faults("an index outside", gp.for_each, gp.range(-999, 2000), spill, { fast = fast })
        assert.same({ 1000, 1000 }, { whole:slice(1, 1000):sum(), whole:slice(2001):sum() })
      end
    end
  end)

  it("reports a fault like any other, and writes nothing after it", function()
    local v, after = gp.vector("i32", 4), gp.vector("i32", 5)
    local texts = { "operator of for_each", "index 5", "'v'", "length 4", "element 5", "line" }
    assert_faults(texts, gp.for_each, 5, function(i)
      v[i] = i
      after[i] = 1
    end)
    assert.equal(0, after[5])
  end)

  it("reports the index that it met, though the element has changed what that came from", function()
    local next_index, v = gp.vector("i32", { 1, 8 }), gp.vector("i32", 2)
    assert_faults({ "index 8", "element 2" }, gp.for_each, 2, function(i)
      local index = next_index[i]
      next_index[i] = 1
      v[index] = 1
    end)
  end)

  it("ends a loop that runs too long", function()
    local v = gp.vector("i32", 1)
    assert_faults("iterations", gp.for_each, 1, function(i)
      while v[i] >= 0 do
        v[i] = 1 - v[i]
      end
    end, { max_iterations = 1000 })
  end)

  it("refuses what cannot be written to", function()
    for problem, target in pairs({
      ["cannot be written to"] = gp.range(3):map(gp._1 + 1),
      ["a row cannot be assigned to"] = gp.vector("i32", 6):reshape(3, 2),
      ["outside it"] = { 1, 2, 3 },
    }) do
      assert_raises(problem, gp.for_each, 3, function(i)
        target[i] = 0
      end)
    end
    assert_raises("argument 'seq'", gp.for_each, -1, print)
    assert_raises("argument 'fn'", gp.for_each, 1, {})
  end)

  it("is the only call whose function may write", function()
    local v = gp.vector("i32", 2, { device = device })
    local function store(i)
      v[i] = 1
      return i
    end
    gp.for_each(2, store)
    assert_raises("for_each", gp.transform, gp.range(2), store)
    assert_raises("for_each", gp.map, gp.range(2), store)
  end)
end)

helpers.on_each_device("for_each with `check`", function(it)
  local function checked(n, f)
    gp.for_each(n, f, { check = true })
    gp.synchronize()
  end

  it("names both elements that write one place", function()
    local v = gp.vector("i32", 5000)
    assert_raises({ "a race", "elements 17 and 4000", "index 17", "'v'" }, checked, 5000, function(i)
      v[i == 4000 and 17 or i] = i
    end)
  end)

  it("names an element that reads what another writes, also through another view", function()
    local v = gp.vector("i32", 5000)
    local shifted = v:slice(101)
    assert_raises({ "a race", "elements 7 and 101" }, checked, 5000, function(i)
      v[i] = i == 7 and shifted[1] or 0
    end)
  end)

  it("allows shared reads, an element's own places, and atomics", function()
    local v, total = gp.vector("i32", 101, 2), gp.vector("f32", 1)
    checked(100, function(i)
      v[i] = v[i] + v[101]
      v[i] = v[i] * 2
      gp.atomic.add(total, 1, v[i])
    end)
    assert.same({ 802, 800 }, { v:sum(), total[1] })
  end)
end)
