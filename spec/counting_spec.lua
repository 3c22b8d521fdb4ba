-- bincount, and the histograms that give their edges. grouping_spec.lua has the histogram over a given range.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local numpy = require("spec.support.numpy")

local _1, assert_raises, assert_faults = gp._1, helpers.assert_raises, helpers.assert_faults
local assert_vector, assert_bytes = helpers.assert_vector, helpers.assert_bytes
local INTEGERS = { "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64" }
local ON_CPU = { device = "cpu" }

local function random(type, n, generator, device)
  return gp.range(n, ON_CPU):map(generator):cast(type):to(device)
end

--- Each trial is a question for NumPy, with our results in `ours`. They must have NumPy's very values.
local function assert_as_numpy(trials)
  local ours = {}
  for k, trial in ipairs(trials) do
    ours[k], trial.ours = trial.ours, nil
  end
  for k, answer in ipairs(numpy.evaluate(trials)) do
    for part, expected in ipairs(answer) do
      assert.same(
        expected:totable(),
        ours[k][part]:totable(),
        trials[k][1] .. " of " .. tostring(trials[k].a)
      )
    end
  end
end

helpers.on_each_device("bincount", function(it, device)
  it("counts and weighs as NumPy does", function()
    local trials = {}
    for _, type in ipairs(device == "cpu" and INTEGERS or { "i32" }) do
      for _, case in ipairs({
        { 0, 3 },
        { 1, 1 },
        { 150001, 100 },
        { 5000, type:find("[38]2?$") and 127 or 30000 },
      }) do
        local n, groups = case[1], case[2]
        local a = random(type, n, gp.random.integer(n, 1, groups), device)
        local w = random("f64", n, gp.random.integer(7, -99, 99) / 8, device)
        local question = "np.bincount(a.astype(int) - 1, %s, " .. groups .. ")"
        trials[#trials + 1] = { question:format("None"), a = a, ours = { a:bincount(groups) } }
        trials[#trials + 1] =
          { question:format("w"), a = a, w = w, ours = { a:bincount(groups, { weights = w }) } }
      end
    end
    assert_as_numpy(trials)
  end)

  it("sums weights as gp.atomic.add does, in the type that sum gives", function()
    local indices = random("i32", 20000, gp.random.integer(1, 1, 7), device)
    local weights, expected = random("f32", 20000, gp.random.normal(2):exp(), device), gp.vector("f32", 7)
    gp.zip(indices, weights):for_each(function(i, w)
      gp.atomic.add(expected, i, w)
    end)
    assert_vector("f32", expected:totable(), indices:bincount(7, { weights = weights }))
    assert_vector("i64", { 400, 0 }, gp.bincount({ 1, 1 }, 2, { weights = gp.vector("u8", 2, 200) }))
    local fine = { weights = gp.vector("f32", { 1, 2 ^ -40 }), out = gp.vector("f64", 1, 9) }
    assert_vector("f64", { 1 + 2 ^ -40 }, gp.bincount({ 1, 1 }, 1, fine))
  end)

  it("takes lists, views and shapes, and may write over its input", function()
    assert_vector("i64", { 1, 0, 2 }, gp.bincount({ 3, 1, 3 }, 3))
    assert_vector("f64", { 2, 0, 4.5 }, gp.bincount({ 3, 1, 3 }, 3, { weights = { 1.5, 2, 3 } }))
    assert_vector("i64", {}, gp.bincount({}, 0))
    assert_vector("i64", { 3, 3 }, gp.range(6):map(_1 % 2 + 1):reshape(2, 3):bincount(2))
    local v = gp.vector("i64", { 3, 1, 3 })
    assert_vector("i64", { 1, 0, 2 }, v:bincount(3, { out = v }))
  end)

  it("runs async and in a recording", function()
    local v, out = gp.vector("i64", { 2, 2, 1 }), gp.vector("f64", 2)
    local options = { weights = gp.vector("f64", { 1, 2, 4 }), out = out }
    assert_vector("i64", { 1, 2 }, gp.async.bincount(v, 2, { stream = gp.stream() }):wait())
    local recording = gp.record(function()
      v:bincount(2, options)
    end)
    v[1] = 1
    recording:run()
    recording:run()
    assert_vector("f64", { 5, 2 }, out)
  end)

  it("refuses an index outside, and bad arguments", function()
    for _, index in ipairs({ 0, 4, -1, int64.min, 2 ^ 32 + 1 }) do
      local v = gp.vector("i64", { 1, index })
      assert_faults({ "bincount", "an index is outside 1..n" }, gp.bincount, v, 3)
      assert_faults("an index is outside 1..n", gp.bincount, v, 3, { weights = { 1.5, 2 } })
    end
    local named = { "index 0, but indices count from 1, and n is 3", "element 2" }
    assert_faults(named, gp.bincount, { 1, 0 }, 3)
    assert_faults(named, gp.bincount, { 1, 0 }, 3, { weights = { 1.5, 2 } })
    assert_raises("'indices': 1.5 at index 1 does not fit i64", gp.bincount, { 1.5 }, 3)
    assert_raises("'n': expected an integer from 0 to", gp.bincount, { 1 }, -1)
    assert_raises("'n': expected an integer from 0 to", gp.bincount, { 1 })
    assert_raises("'weights'", gp.bincount, { 1 }, 1, { weights = { 1, 2 } })
    assert_raises("'weights'", gp.bincount, { 1 }, 1, { weights = 2 })
    assert_raises("'out'", gp.bincount, { 1 }, 2, { out = gp.vector("i64", 3) })
  end)
end)

helpers.on_each_device("histogram with edges", function(it, device)
  it("counts and weighs as NumPy does", function()
    local trials, edges = {}, gp.vector("f64", { -50, 0, 0, 0.5, 3, 40, 100 })
    for _, type in
      ipairs(device == "cpu" and { "f32", "f64", "bool", "i8", "u16", "u32", "i64" } or { "f32" })
    do
      for _, n in ipairs({ 0, 1, 70001 }) do
        local a = random(
          type,
          n,
          type:find("^f") and gp.random.normal(n) * 40 or gp.random.integer(n, 0, 120),
          device
        )
        local w = random("f64", n, gp.random.integer(7, -99, 99) / 8, device)
        for _, bins in ipairs({ 1, 12, 1000, edges }) do
          local question = "np.histogram(a.astype(float), "
            .. (bins == edges and "e" or bins)
            .. ", weights=%s)"
          trials[#trials + 1] = { question:format("None"), a = a, e = edges, ours = { a:histogram(bins) } }
          local weighed = { a:histogram(bins, { weights = w }) }
          trials[#trials + 1] = { question:format("w"), a = a, e = edges, w = w, ours = weighed }
        end
      end
    end
    assert_as_numpy(trials)
  end)

  it("puts the elements on and beside each edge where the edges say", function()
    local most = 1.7976931348623157e308
    local ranges = { { 0.1, 0.7 }, { -1e-3, 1e5 }, { 1e15, 1e15 + 900 }, { -most, most }, { 1e-300, 3e-300 } }
    for _, range in ipairs(ranges) do
      for _, bins in ipairs({ 1, 7, 300 }) do
        local _, edges = gp.vector("f64", range):histogram(bins)
        local elements, expected = { range[1], range[2] }, { 2 }
        for k = 2, bins do
          local step = math.max(math.abs(edges[k]) * 2 ^ -52, 2 ^ -1074)
          table.move({ edges[k] - step, edges[k], edges[k] + step }, 1, 3, #elements + 1, elements)
          expected[k] = 3
        end
        local v = gp.vector("f64", elements)
        assert_vector("i64", expected, (v:histogram(bins)))
        assert_vector("i64", expected, (v:histogram(edges)))
      end
    end
  end)

  it("widens a range that is too narrow for its edges, and loses no element", function()
    local most = 1.7976931348623157e308
    local vectors = { gp.vector("i64", { int64.sub(int64.max, 700), int64.sub(int64.max, 600) }) }
    vectors[2] = gp.vector("i64", { int64.add(int64.pow2(53), 3), int64.add(int64.pow2(62), 1) })
    for _, list in ipairs({ { 1, 1 + 2 ^ -52 }, { 1e300, 1e300 }, { most, most }, { 0, 2 ^ -1074 } }) do
      vectors[#vectors + 1] = gp.vector("f64", list)
    end
    for _, v in ipairs(vectors) do
      local counts, edges = v:histogram(50)
      assert.equal(2, counts:sum())
      assert_bytes(counts:tobytes(), (v:histogram(edges)))
      for k = 1, 50 do
        assert.is_true(edges[k] < edges[k + 1] and edges[k + 1] <= most)
      end
    end
  end)

  it("compares 64-bit integers exactly with float edges", function()
    local large = int64.pow2(60)
    local v = gp.vector(
      "i64",
      { int64.sub(large, 1), large, int64.add(large, large), int64.add(large, int64.add(large, 1)) }
    )
    assert_vector("i64", { 1, 2 }, (v:histogram(gp.vector("f64", { 0, 2 ^ 60, 2 ^ 61 }))))
    local counts, edges = gp.vector("i64", { -2 ^ 60, 2 ^ 60, -1, 0 }):histogram(2)
    assert.same({ { 2, 2 }, 0 }, { counts:totable(), edges[2] })
  end)

  it("leaves NaNs out, and infinities unless an edge is one", function()
    local v = gp.vector("f64", { 0 / 0, 1, 1 / 0, 3, -1 / 0 })
    local counts, edges = v:histogram(2)
    assert.same({ { 1, 1 }, { 1, 2, 3 } }, { counts:totable(), edges:totable() })
    assert_vector("i64", { 2, 2 }, (v:histogram({ -1 / 0, 2, 1 / 0 })))
  end)

  it("weighs over a given range too", function()
    assert_vector("i64", { 30, 70 }, gp.range(5):histogram(2, 1, 5, { weights = { 10, 20, 30, 40, 50 } }))
  end)

  it("writes the counts to `out`, async and in a recording", function()
    local v, out = gp.vector("f64", { 0, 1, 4 }), gp.vector("i64", 2)
    local counts, edges = gp.async.histogram(v, 2, { out = out, stream = gp.stream() }):wait()
    assert.same({ true, { 2, 1 }, { 0, 2, 4 } }, { rawequal(out, counts), out:totable(), edges:totable() })
    local recording = gp.record(function()
      edges = select(2, v:histogram(2, { out = out }))
    end)
    v[1] = -4
    recording:run()
    assert.same({ { 1, 2 }, { -4, 0, 4 } }, { out:totable(), edges:totable() })
  end)

  it("refuses bad edges and arguments", function()
    local v = gp.vector("f64", 3)
    assert_faults("the edges fall, or one is a NaN", gp.histogram, v, { 0.5, 2, 1 })
    assert_faults("the edges fall, or one is a NaN", gp.histogram, v, { 0 / 0, 2 })
    assert_raises("'bins': expected from 2 to", gp.histogram, v, { 1 })
    assert_raises("'bins': expected an integer from 1 to", gp.histogram, v, 0)
    assert_raises("'hi': expected a finite number", gp.histogram, v, 3, 0)
    assert_raises("'weights'", gp.histogram, v, 3, { weights = gp.range(2) })
    assert_raises("'out'", gp.histogram, v, { 0, 1 }, { out = gp.vector("i64", 2) })
  end)
end)
