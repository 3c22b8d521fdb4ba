-- scatter chooses among several ways by its operator, types and lengths. Each must give the same bits.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local _1, _2 = gp._1, gp._2
local assert_bytes, assert_vector = helpers.assert_bytes, helpers.assert_vector

local ON_CPU = { device = "cpu" }

-- The numbers of values and of places, on both sides of each threshold.
local SIZES = {
  { 1, 1 },
  { 1000, 7 },
  { 1025, 100000 },
  { 4096, 3000 },
  { 4097, 1 },
  { 4097, 40000 },
  { 70001, 33 },
  { 70001, 30000 },
  { 70001, 560008 },
  { 70001, 560009 },
  { 300001, 1000 },
}

local function noise(type, length, seed)
  local generator = type:find("^f") and gp.random.normal(seed) * gp.op.exp(gp.random.normal(seed + 1))
    or gp.random.integer(seed, -2 ^ 40, 2 ^ 40)
  return gp.vector(type, length):generate(type == "bool" and generator:gt(0) or generator)
end

--- A third of them name one place, and a third are in runs.
local function random_indices(count, places)
  local any, kind = gp.random.integer(5, 1, places), gp.random.integer(6, 1, 3)
  local in_run = gp.op.idiv(_1, 9) * 7919 % places + 1
  return gp.vector("i32", count)
    :generate(gp.op.where(kind:eq(1), places, gp.op.where(kind:eq(2), in_run, any)))
end

local function on_cpu(v)
  return gp.frombytes(v:type(), v:tobytes(), ON_CPU)
end

local function assert_last_wins(count, places)
  local indices, mask = random_indices(count, places), noise("bool", count, 3)
  local expected = gp.vector("i32", places, -1):totable()
  local kept = mask:totable()
  for i, index in ipairs(indices:totable()) do
    expected[index] = kept[i] and i or expected[index]
  end
  local dst = gp.range(count):scatter(indices, gp.vector("i32", places, -1), { mask = mask })
  assert_vector("i32", expected, dst, count .. " into " .. places)
end

--- An operator that is not a name is always sorted.
local function assert_as_sorted(name, values, indices, dst, label)
  local expected = on_cpu(values):scatter(on_cpu(indices), on_cpu(dst), { op = gp.op[name](_1, _2) })
  assert_bytes(expected:tobytes(), values:scatter(indices, dst, { op = name }), label)
end

helpers.on_each_device("scatter's ways", function(it)
  it("let the last win at every size", function()
    for _, size in ipairs(SIZES) do
      assert_last_wins(size[1], size[2])
    end
  end)

  it("let the last win where neither table would fit a GPU's cache", function()
    local count, places = 3200000, 12600000
    local indices = random_indices(count, places)
    local function scattered(at, place)
      return gp.range(count):scatter(at, gp.vector("i8", places, 0, place)):tobytes()
    end
    assert.is_true(scattered(on_cpu(indices), ON_CPU) == scattered(indices))
  end)

  it("let the last win in a zip and through a reversed dst", function()
    for _, size in ipairs({ { 2000, 500 }, { 9000, 500 }, { 9000, 80000 } }) do
      local x, y, indices =
        noise("u8", size[1], 1), noise("f64", size[1], 2), random_indices(size[1], size[2])
      local function scattered(a, b, at, place)
        local p, q = gp.vector("u8", size[2], 0, place), gp.vector("f32", size[2], 0, place)
        gp.zip(a, b):scatter(at, gp.zip(p, q:reversed()))
        return p:tobytes() .. q:tobytes()
      end
      assert.is_true(scattered(on_cpu(x), on_cpu(y), on_cpu(indices), ON_CPU) == scattered(x, y, indices))
    end
  end)

  for _, case in ipairs({
    "add i32",
    "add i64",
    "add u8",
    "add f32",
    "add f64",
    "min i32",
    "min f64",
    "min i16",
    "max u64",
    "max f32",
    "band u32",
    "bor i64",
    "bor bool",
    "bxor i32",
  }) do
    it("give a sort's bits for " .. case, function()
      local name, type = case:match("(%S+) (%S+)")
      for _, size in ipairs(SIZES) do
        local values, dst = noise(type, size[1], 1), noise(type, size[2], 3)
        assert_as_sorted(name, values, random_indices(size[1], size[2]), dst, size[1] .. " into " .. size[2])
      end
    end)
  end

  it("give a sort's bits for sums of floats, wherever a place's values begin and end", function()
    for seed = 1, 12 do
      local count, places = (seed % 3 == 0 and 300 * seed or 140000) + seed, seed * 7
      local skewed = gp.op.min(gp.op.i32(-gp.op.log(gp.random.uniform(seed)) * seed / 2) + 1, places)
      local indices = gp.vector("i32", count):generate(seed % 2 == 0 and skewed or places + 1 - skewed)
      assert_as_sorted("add", noise("f32", count, seed), indices, gp.vector("f32", places), "seed " .. seed)
    end
  end)

  it("give a sort's bits where the values have another type than dst", function()
    for _, case in ipairs({
      "add i64 i32",
      "add bool i64",
      "min i64 i32",
      "add f32 f64",
      "add f64 f32",
      "add i32 bool",
    }) do
      local name, from, to = case:match("(%S+) (%S+) (%S+)")
      assert_as_sorted(name, noise(from, 5000, 1), random_indices(5000, 300), noise(to, 300, 3), case)
    end
  end)

  it("keep the signs of zeros, and let a NaN win", function()
    local zero, nan, indices = -1 / math.huge, 0 / 0, { 1, 1, 2, 2, 3 }
    local values = gp.vector("f64", { 0, zero, nan, 1, zero })
    for name, expected in pairs({
      min = { zero, nan, zero, zero },
      max = { 0, nan, zero, zero },
      add = { 0, nan, zero, zero },
    }) do
      assert_vector("f64", expected, values:scatter(indices, gp.vector("f64", 4, zero), { op = name }), name)
    end
  end)

  it("add floats in any order with `fast`", function()
    local totals =
      gp.scatter(0.5, random_indices(70001, 50), gp.vector("f32", 50), { op = "add", fast = true })
    assert.equal(70001 / 2, totals:sum())
  end)

  it("read all the parts of a zip before they write one", function()
    local x, y = gp.vector("i32", { 1, 2 }), gp.vector("i32", { 2, 1 })
    gp.zip(y, x):scatter(x, gp.zip(x, y), { op = "add" })
    assert.same({ { 3, 3 }, { 3, 3 } }, { x:totable(), y:totable() })
  end)

  it("combine tuples into fewer places than values, and leave a place that no index names", function()
    local sums, flags = gp.vector("f32", { 0, 0, 0, 5 }), gp.vector("bool", { false, false, false, false })
    local values = gp.zip(gp.range(9):map(_1:f32()), gp.range(9):map(_1:eq(3)))
    values:scatter(gp.range(9):map(_1 % 3 + 1), gp.zip(sums, flags), {
      op = function(x, p, y, q)
        return x + y, p or q
      end,
    })
    assert_vector("f32", { 18, 12, 15, 5 }, sums)
    assert_vector("bool", { true, false, false, false }, flags)
  end)

  it("name the first index that is outside, and meet the fault of a value that loses", function()
    for _, size in ipairs({ { 3000, 10 }, { 70001, 10 }, { 70001, 600000 } }) do
      local indices, dst = gp.vector("i32", size[1], 1), gp.vector("i32", size[2])
      helpers.assert_raises("division by zero", function()
        return gp.range(size[1]):map(gp.op.idiv(1, _1 - 2)):scatter(indices, dst)[1]
      end)
      indices[1500], indices[size[1]] = 0, -1
      for _, name in ipairs({ false, "add" }) do
        helpers.assert_raises("index 0, but 'dst' has length " .. size[2] .. " (element 1500)", function()
          return indices:scatter(indices, dst, { op = name or nil })[1]
        end)
      end
    end
  end)

  it("can be recorded", function()
    for _, size in ipairs({ { 1000, 7 }, { 9000, 500 }, { 9000, 80000 } }) do
      local values, indices = noise("i32", size[1], 1), random_indices(size[1], size[2])
      local function frame(dst)
        return values:scatter(indices, values:scatter(indices, dst), { op = "add" })
      end
      local dst = gp.vector("i32", size[2])
      local recording = gp.record(function()
        frame(dst)
      end)
      recording:run()
      gp.copy(values:reversed(), values)
      recording:run()
      assert_bytes(frame(gp.vector("i32", size[2])):tobytes(), dst)
      recording:free()
    end
  end)
end)

helpers.on_gpu("a scatter of more than 2^32 values", function(it)
  it("adds them all", function()
    local indices = gp.range(2 ^ 32 + 3):map(_1:band(1) + 1)
    local totals = gp.scatter(1, indices, gp.vector("i64", 2), { op = "add" })
    assert_vector("i64", { 2 ^ 31 + 1, 2 ^ 31 + 2 }, totals)
  end)
end)

describe("a scatter in gp.precompile", function()
  local with_nvrtc = pcall(gp.precompile, function() end, { arch = 75 }) and it or pending

  with_nvrtc("takes a GPU's ways, and gives the same kernels for all lengths", function()
    gp.set_device("cpu")
    local function count_kernels(...)
      local sizes = { ... }
      return gp.precompile(function()
        for _, size in ipairs(sizes) do
          assert_last_wins(size[1], size[2])
          noise("f32", size[1], 1):scatter(
            random_indices(size[1], size[2]),
            gp.vector("f32", size[2]),
            { op = "add" }
          )
        end
      end, { arch = 75 })
    end
    assert.equal(count_kernels({ 100, 7 }), count_kernels({ 100, 7 }, { 5000, 33 }, { 5000, 70000 }))
  end)
end)
