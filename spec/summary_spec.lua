-- The precompiled passes of describe and plot, and images.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")

local op, _1, _2 = gp.op, gp._1, gp._2
local TYPES = { "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64" }
local ON_CPU = { device = "cpu" }

local function lines(...)
  return table.concat({ ... }, "\n")
end

--- Seeded elements from all over the type's range. They are made on the CPU, so a GPU compiles nothing.
local function random(type, n, device)
  local generator = type == "bool" and gp.random.uniform(n):lt(0.3)
    or type:find("^f") and gp.random.normal(n) * 1000 + 5
    or gp.random.integer(n, -2 ^ 62, 2 ^ 62) * 3
  return gp.range(n, ON_CPU):map(generator):cast(type):to(device)
end

local function shape_of(list, ...)
  return gp.vector("f64", list):reshape(...)
end

helpers.on_each_device("describe", function(it, device)
  it("sums in pairwise order, as a reduction does", function()
    for _, n in ipairs({ 1, 2, 7, 255, 256, 257, 1023, 1024, 1025, 65536, 65536 + 2048 + 263, 1100001 }) do
      local on_cpu = random("f64", n, "cpu")
      local summary = on_cpu:to(device):describe()
      local offsets = on_cpu:map(_1 - on_cpu:min())
      local sd = math.sqrt(offsets:map((_1 - offsets:sum() / n):square()):sum() / n)
      assert.same(
        { on_cpu:min(), on_cpu:max(), on_cpu:sum() / n, sd },
        { summary.min, summary.max, summary.mean, summary.sd }
      )
    end
  end)

  it("finds the range and the mean of every type, in a slice", function()
    for _, type in ipairs(TYPES) do
      local on_cpu = random(type, 3001, "cpu")
      local summary = on_cpu:to(device):slice(2, 3000):describe()
      local numbers = on_cpu:slice(2, 3000):map(type == "bool" and "u8" or type)
      assert.is_true(numbers:min() == summary.min and numbers:max() == summary.max, type)
      assert.equal(numbers:map("f64"):sum() / 2999, summary.mean, type)
    end
  end)

  it("gives for a view in pieces what it gives for the stored elements", function()
    local side = device == "cpu" and 1500 or 8200
    local view = gp.range(side * side):map((_1:f32() / 9e4):sin() + gp.random.uniform(1):f32())
    local stored = view:clone()
    assert.same(stored:describe(), view:describe())
    for _, kind in ipairs({ "line", "histogram" }) do
      assert.equal(stored:plot({ kind = kind }), view:plot({ kind = kind }))
    end
    for _, shape in ipairs({ { 1, side, side }, { 1, 2, side * side / 2 }, { side * side / 400, 20, 20 } }) do
      local a, b, c = shape[1], shape[2], shape[3]
      assert.equal(stored:reshape(a, b, c):plot(), view:reshape(a, b, c):plot())
    end
    stored:free()
  end)

  it("takes smaller pieces of a view when memory is scarce", function()
    local script = [[
      gp.set_device('%s')
      for bits = 18, 23 do
        gp.set_memory_limit(2 ^ bits)
        print(gp.range(1100001):describe())
      end]]
    local output = helpers.run_script(script:format(device))
    assert.equal(6, select(2, output:gsub("max 1100001  mean 550001 ", "")), output)
  end)

  it("shows a shape's axes", function()
    local summary = gp.range(6):reshape(2, 3):describe()
    assert.matches("i64[2 x 3]  min 1  max 6", tostring(summary), 1, true)
    assert.same({ 6, { 2, 3 } }, { summary.count, summary.shape })
    assert.is_nil(gp.range(6):describe().shape)
  end)

  it("names the element of a long view that faults", function()
    local last = device == "cpu" and 2000000 or 40000000
    helpers.assert_raises(tostring(last), gp.describe, gp.range(last):map(op.idiv(1, _1 - last)))
  end)
end)

helpers.on_each_device("plot of a shape", function(it)
  it("draws an image, with a legend", function()
    assert.equal(
      lines(
        "1 ┤  ░░▒▒",
        "2 ┤▓▓████",
        "  └──────",
        "   1    3",
        "0 [ ░▒▓█] 5"
      ),
      shape_of({ 0, 1, 2.5, 3.5, 4.5, 5 }, 2, 3):plot({ width = 6 })
    )
  end)

  it("shows the mean of the elements under each character", function()
    local m = gp.indices(400, 800):map(op.where(_1:le(200), 0, _2 % 2 * 4):i32() + _2:gt(400):i32() * 2)
    assert.equal(
      lines(
        "  1 ┤    ▒▒▒▒",
        "400 ┤▒▒▒▒████",
        "    └────────",
        "     1    800",
        "0 [ ░▒▓█] 4"
      ),
      m:plot({ width = 8, height = 2 })
    )
  end)

  it("marks the places without a finite element", function()
    assert.equal(
      lines(
        "1 ┤  ??",
        "2 ┤??██",
        "  └────",
        "   1  2",
        "1 [ ░▒▓█] 2",
        "(2 not finite)"
      ),
      shape_of({ 1, 0 / 0, 1 / 0, 2 }, 2, 2):plot({ width = 4 })
    )
    assert.equal("nothing to plot\n(4 not finite)", gp.vector("f32", 4, 0 / 0):reshape(2, 2):plot())
    assert.equal("nothing to plot", gp.vector("f32", 0):reshape(0, 3):plot())
  end)

  it("draws constant data, bools and the extremes of floats", function()
    assert.matches(
      "^1 ┤▒▒▒▒\n2 ┤▒▒▒▒\n.*%[▒%] 7$",
      shape_of({ 7, 7, 7, 7 }, 2, 2):plot({ width = 4 })
    )
    local bools = gp.vector("bool", { true, false, false, true }):reshape(2, 2)
    assert.matches("^1 ┤██\n2 ┤  ██\n.*0 %[.*%] 1$", bools:plot({ width = 4 }))
    assert.matches(
      "^1 ┤  ▒▒██\n.*%] 1e%+308$",
      shape_of({ -1e308, 0, 1e308 }, 1, 3):plot({ width = 6 })
    )
  end)

  it("keeps the aspect, within the size, but shows a thin shape as more than a line", function()
    for _, case in ipairs({
      { 300, 300, 20, 40 },
      { 100, 600, 5, 60 },
      { 9, 30000, 4, 60 },
      { 30000, 9, 20, 8 },
    }) do
      local chart = gp.vector("u8", case[1] * case[2]):reshape(case[1], case[2]):plot()
      assert.equal(case[3] + 2, select(2, chart:gsub("\n", "")))
      assert.equal(case[4], select(2, chart:gsub("─", "")))
    end
  end)

  it("averages over the channels of pixels, or else over the leading axes", function()
    local grey = gp.indices(30, 50):map((_1 * _2):i32())
    local colours = gp.indices(30, 50, 3):map((_1 * _2 + gp._3 * 9 - 18):i32())
    local layers = gp.indices(2, 3, 30, 50):map((gp._3 * gp._4 + _2 * 9 - 18):i32())
    assert.equal(grey:plot() .. "\n(the mean of 3 channels)", colours:plot())
    assert.equal(grey:plot() .. "\n(the mean of 6 layers)", layers:plot())
  end)

  it("draws a line or a histogram of the flat elements on request", function()
    local m = gp.range(600):clone():reshape(20, 30)
    for _, kind in ipairs({ "line", "histogram" }) do
      assert.equal(m:flat():plot({ kind = kind }), m:plot({ kind = kind }))
    end
    helpers.assert_raises("expected 'image', 'line' or 'histogram', got", m.plot, m, { kind = "img" })
    helpers.assert_raises("'kind': an image needs a shape", gp.plot, m:flat(), { kind = "image" })
  end)
end)

helpers.on_gpu("describe and plot", function(it, gpu)
  local function looks_at(m)
    return { m:describe(), m:plot(), m:plot({ kind = "line" }), m:plot({ kind = "histogram" }) }
  end

  it("compile nothing for a vector of any type, and give what the CPU gives", function()
    for _, type in ipairs(TYPES) do
      for _, shape in ipairs({ { 1, 3, 5 }, { 3, 301, 1203 }, { 1, 50000, 3 }, { 90, 70, 4 } }) do
        local on_cpu = random(type, shape[1] * shape[2] * shape[3], "cpu")
        if type:find("^f") then
          on_cpu[2] = 0 / 0
        end
        local expected = looks_at(on_cpu:reshape(shape[1], shape[2], shape[3]))
        local grown = helpers.growth(function()
          assert.same(expected, looks_at(on_cpu:to(gpu):reshape(shape[1], shape[2], shape[3])))
        end)
        assert.equal(0, grown.compiles)
      end
    end
  end)
end)
