-- mean, variance and sd.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")
local numpy = require("spec.support.numpy")

local _1, assert_raises, unpack = gp._1, helpers.assert_raises, lua_version.unpack
local TYPES = { "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64" }
local IN_NUMPY = {
  mean = "np.mean(a.astype(float)%s)",
  variance = "np.var(a.astype(float)%s)",
  sd = "np.std(a.astype(float)%s)",
}

local function random(type, n, device)
  local generator = type == "bool" and gp.random.uniform(n):lt(0.3)
    or type:find("^f") and gp.random.normal(n) * 1000 + 5
    or gp.random.integer(n, -2 ^ 61, 2 ^ 62) * 3
  return gp.range(n, { device = "cpu" }):map(generator):cast(type):to(device)
end

local function assert_close(expected, found, label)
  assert.equal(#expected, #found, label)
  for k, want in ipairs(expected) do
    local got = found[k]
    local agrees = got == want
      or got ~= got and want ~= want
      or math.abs(got - want) <= 1e-11 * math.abs(want)
    assert(agrees, ("%s: %.17g, not %.17g"):format(label, got, want))
  end
end

--- Each trial is { name, seq, options }.
local function assert_as_numpy(trials)
  local questions = {}
  for k, trial in ipairs(trials) do
    local options = trial[3] or {}
    local extra = (options.axis and ", axis=" .. options.axis - 1 or "")
      .. (options.sample and ", ddof=1" or "")
    questions[k] = { IN_NUMPY[trial[1]]:format(extra), a = trial[2] }
  end
  for k, answer in ipairs(numpy.evaluate(questions)) do
    local found = gp[trials[k][1]](trials[k][2], trials[k][3])
    if type(found) ~= "number" then
      assert.same({ "f64", answer[1]:shape() }, { found:type(), found:shape() })
    end
    local label = questions[k][1] .. " of " .. tostring(trials[k][2])
    assert_close(
      answer[1]:flat():totable(),
      type(found) == "number" and { found } or found:flat():totable(),
      label
    )
  end
end

helpers.on_each_device("mean, variance and sd", function(it, device)
  it("agree with NumPy for every type", function()
    local trials = {}
    for _, type in ipairs(device == "cpu" and TYPES or { "u8", "i64", "f64" }) do
      for _, n in ipairs({ 0, 1, 2, 1001 }) do
        local v = random(type, n, device)
        table.move(
          { { "mean", v }, { "variance", v }, { "sd", v, { sample = true } } },
          1,
          3,
          #trials + 1,
          trials
        )
      end
    end
    for _, list in ipairs({ { 1, 0 / 0, 3 }, { 1, 1 / 0 }, { -1 / 0, 1 / 0 } }) do
      trials[#trials + 1] = { "mean", gp.vector("f64", list) }
      trials[#trials + 1] = { "variance", gp.vector("f64", list) }
    end
    assert_as_numpy(trials)
  end)

  it("agree with NumPy along each axis", function()
    local trials = {}
    local shapes = { { 3, 5, 7 }, { 1, 9 }, { 0, 4 }, { 2, 3, 1, 5 }, { 130, 257 } }
    for _, type in ipairs(device == "cpu" and { "f64", "f32", "u64" } or { "f32" }) do
      for _, shape in ipairs(device == "cpu" and shapes or { shapes[1] }) do
        local m = random(type, gp.vector("i64", shape, { device = "cpu" }):reduce("mul"), device):reshape(
          unpack(shape)
        )
        for axis = 1, #shape do
          trials[#trials + 1] = { "mean", m, { axis = axis } }
          trials[#trials + 1] = { "variance", m, { axis = axis, sample = true } }
        end
      end
    end
    assert_as_numpy(trials)
  end)

  it("give a line the bits that it has alone, and on the CPU", function()
    for _, type in ipairs(device == "cpu" and { "f64", "i64", "f32" } or { "f64" }) do
      local m = random(type, 37 * 1500, device):reshape(37, 1500)
      local turned = m:transposed():clone()
      for _, name in ipairs({ "mean", "sd" }) do
        local of_rows = gp[name](m, { axis = -1 })
        helpers.assert_bytes(of_rows:tobytes(), gp[name](turned, { axis = 1 }), name)
        for _, row in ipairs({ 1, 20, 37 }) do
          assert.equal(gp[name](m[row]), of_rows[row])
          assert.equal(gp[name](m[row]:to("cpu")), of_rows[row])
        end
      end
    end
  end)

  it("lose nothing to a large offset", function()
    assert.equal(1, gp.vector("f64", { 1e15 - 1, 1e15 + 1 }):variance())
    assert.near(2 / 9, gp.vector("f64", { 2 ^ 52, 2 ^ 52, 2 ^ 52 + 1 }):variance(), 1e-16)
    assert.equal(0, gp.vector("f64", 1001, 0.1):variance())
    assert.equal(1, gp.vector("i64", { int64.sub(int64.max, 2), int64.max }):variance())
    assert.equal(2 ^ 126, gp.vector("i64", { int64.max, int64.min }):variance())
  end)

  it("hold for huge and tiny values, line by line", function()
    local units, elements = { 2 ^ 1022, 2 ^ 500, 1, 2 ^ -500, 2 ^ -700, 2 ^ -1074 }, {}
    for _, unit in ipairs(units) do
      table.move({ unit, 3 * unit, 3 * unit, unit }, 1, 4, #elements + 1, elements)
    end
    local m, rows = gp.vector("f64", elements):reshape(#units, 4), { axis = 2 }
    local means, variances, sds = m:mean(rows), m:variance(rows), m:sd(rows)
    for k, unit in ipairs(units) do
      assert.same({ 2 * unit, unit * unit, unit }, { means[k], variances[k], sds[k] })
      assert.same({ 2 * unit, unit * unit, unit }, { m[k]:mean(), m[k]:variance(), m[k]:sd() })
    end
  end)

  it("take views and zips, write to `out`, and run async and in a recording", function()
    local v, out, stream = gp.vector("f64", { 1, 3, 5, 7 }), gp.vector("f64", 1), gp.stream()
    assert.same({ 4, 2.5 }, { gp.zip(v, gp.range(4)):mean() })
    assert.equal(5, gp.async.variance(v, { stream = stream }):wait())
    local recording = gp.record(function()
      assert.equal(out, v:variance({ out = out }))
    end)
    v[1], v[2], v[3], v[4] = 0, 0, 4, 4
    recording:run()
    assert.equal(4, out[1])
    assert.equal(8, v:map(_1 * 4):mean({ axis = 1 }))
  end)

  it("give NaNs that print without a sign", function()
    for name in pairs(IN_NUMPY) do
      assert.equal("nan", tostring(gp[name](gp.vector("f64", 0))))
      assert.equal("nan", tostring(gp[name](gp.vector("f64", { math.huge, -math.huge }))))
    end
  end)

  it("refuse what they cannot take", function()
    local m = gp.range(6):reshape(2, 3)
    assert_raises({ "gpuprim.mean", "'seq'" }, gp.mean, 3)
    assert_raises("'axis'", gp.sd, m, { axis = 3 })
    assert_raises("'out'", gp.variance, m, { axis = 1, out = gp.vector("f64", 2) })
    assert_raises("sample", gp.mean, m, { sample = true })
    assert_raises("division by zero", gp.mean, m:map(gp.op.idiv(1, _1 - 2)))
  end)
end)
