-- The memory limit, how gpuprim runs Lua's collector, and the GPU's memory pool.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local _1 = gp._1
local assert_raises = helpers.assert_raises

-- LuaJIT's collector is always incremental.
local MODES = lua_version.is_luajit and { "incremental" } or { "generational", "incremental" }

local function set_mode(mode)
  return lua_version.is_luajit or collectgarbage(mode)
end

--- The start of a script that runs in that mode.
local function in_mode(mode)
  return lua_version.is_luajit and "" or ("collectgarbage(%q) "):format(mode)
end

helpers.on_each_device("memory", function(it, device)
  local MIB = 1024 * 1024
  local function limit_to(spare)
    lua_version.collect()
    gp.set_memory_limit(gp.stats().bytes_in_use + spare)
  end
  after_each(function()
    gp.set_memory_limit(nil)
  end)

  it("that runs out is an error, after which nothing is lost", function()
    local v = gp.vector("u8", MIB, 1)
    limit_to(1.5 * MIB)
    assert.equal(
      0,
      helpers.growth(function()
        assert_raises("out of memory", gp.inclusive_scan, v)
        assert_raises("out of memory", gp.transform, v, gp.tuple(_1, _1))
        assert_raises("out of memory", v.resize, v, 2 * MIB)
        assert_raises("out of memory", v.append, v, v)
      end).bytes_in_use
    )
    assert.equal(MIB + 1, v:append(1):reduce())
  end)

  it("is not needed to compute with Lua numbers", function()
    limit_to(0)
    assert.equal(10, (_1 * _1 + 1)(3))
  end)

  it("held by garbage is collected before an allocation fails", function()
    limit_to(3 * MIB)
    collectgarbage("stop")
    local succeeded, message = pcall(function()
      for _ = 1, 20 do
        gp.vector("u8", MIB)
      end
    end)
    collectgarbage("restart")
    assert.is_true(succeeded, message)
  end)

  for _, mode in ipairs(MODES) do
    --- Checks that `make` is never left holding more than twice what is live, and the allowance.
    local function assert_bounded(rounds, size, make)
      collectgarbage()
      gp.trim()
      local before = set_mode(mode)
      local bound, most = 2 * gp.stats().bytes_in_use + 256 * MIB + 5 * size, 0
      for round = 1, rounds do
        make(round)
        most = math.max(most, gp.stats().bytes_in_use)
      end
      set_mode(before)
      assert.is_true(most < bound, most)
    end

    it("held by garbage stays bounded in " .. mode .. " mode", function()
      local size = device == "cpu" and 64 * MIB or 2 ^ 30
      assert_bounded(100, size, function()
        gp.vector("u8", size, device == "cpu" and gp.uninitialized or 0)
      end)
    end)

    it("held by old garbage, recordings and futures stays bounded in " .. mode .. " mode", function()
      local size, kept = 16 * MIB, nil
      assert_bounded(100, size, function()
        kept = gp.vector("u8", size, gp.uninitialized)
        for _ = 1, mode == "generational" and 3 or 0 do
          collectgarbage("step")
        end
      end)
      assert_bounded(100, size, function()
        gp.record(function()
          kept:clone()
        end)
      end)
      assert_bounded(40, size, function()
        gp.async.tobytes(kept)
      end)
    end)
  end

  it("that each frame frees again soon causes no collections", function()
    local script = [[heap = {} -- large, so that Lua's own garbage causes none
      for k = 1, 2 ^ 21 do heap[k] = k end
      local function frame(count)
        local vectors = {}
        for k = 1, count do vectors[k] = gp.vector("u8", 100 * 2 ^ 20, gp.uninitialized) end
        for k = 1, count do vectors[k]:free() end
      end
      for _, count in ipairs({ 3, 12 }) do
        for _ = 1, 5 do frame(count) end
        collectgarbage()
        local witness = setmetatable({ {} }, { __mode = "v" })
        for _ = 1, 8 do frame(count) end
        io.write(#witness)
      end]]
    for _, mode in ipairs(MODES) do
      assert.equal("11", (helpers.run_script(in_mode(mode) .. script, "GPUPRIM_DEVICE=" .. device)))
    end
  end)

  it("of recordings counts against the limit", function()
    local v = gp.vector("u8", 1)
    local recording = gp.record(function()
      v:fill(1)
    end)
    limit_to(MIB)
    assert_raises("would pass the limit", function()
      for _ = 1, 16 do
        recording = gp.record(function()
          recording:run():run()
        end)
      end
    end)
    recording:free()
  end)

  it("is collected in steps, before a full collection is due", function()
    local script = [[local most = 0
      heap = {}
      for k = 1, 2e5 do heap[k] = {} end
      collectgarbage()
      for _ = 1, 2000 do
        gp.vector("u8", 2 ^ 20, gp.uninitialized)
        most = math.max(most, gp.stats().bytes_in_use)
      end
      io.write(most / 2 ^ 20)]]
    local output = helpers.run_script(in_mode("incremental") .. script, "GPUPRIM_DEVICE=" .. device)
    assert.is_true(tonumber(output) < 200, output)
  end)

  it("of a download counts against the limit", function()
    local v = gp.vector("u8", MIB)
    limit_to(1.5 * MIB)
    local future = gp.async.tobytes(v)
    assert_raises("would pass the limit", gp.async.tobytes, v)
    assert.equal(MIB, #future:wait())
    assert.equal(MIB, #gp.async.tobytes(v):wait())
  end)

  it("may be freed by a finalizer in the middle of a call", function()
    limit_to(1.5 * MIB)
    local v = gp.vector("u8", MIB)
    lua_version.with_finalizer(function()
      v:free()
    end)
    assert_raises("freed", gp.transform, v, "identity")
  end)
end)

helpers.on_gpu("the pool", function(it, device)
  it("keeps freed memory until it is trimmed", function()
    collectgarbage()
    gp.vector("u8", 2 ^ 30, gp.uninitialized):free()
    gp.synchronize()
    assert.is_true(gp.stats().bytes_pooled >= 2 ^ 30)
    gp.trim()
    assert.is_true(gp.stats().bytes_pooled < 2 ^ 29)
  end)

  it("gives each small vector memory of its own, whatever was freed before it", function()
    local kept = {}
    for k = 1, 6000 do -- more than a stream keeps for itself
      kept[k] = gp.vector("i32", 1 + k % 7 * 900, -1)
    end
    for _, v in ipairs(kept) do
      v:free()
    end
    for k = 1, #kept do
      kept[k] = gp.vector("i32", 1 + k % 5 * 900, k)
    end
    for k, v in ipairs(kept) do
      assert.equal(k * #v, v:reduce())
      v:free()
    end
  end)

  it("leaves all to the driver once everything is freed and trimmed", function()
    local script = [[local v = gp.vector("f32", 2 ^ 26, 1)
      local recording = gp.record(function() v:inclusive_scan() end):run()
      gp.async.tobytes(v:inclusive_scan({ out = v, stream = gp.stream() })):wait()
      v:reduce()
      v:free()
      gp.vector("f32", 100):free()
      recording:free()
      collectgarbage()
      local pooled = gp.stats().bytes_pooled
      gp.trim()
      local after = gp.stats()
      print(pooled > 0, after.bytes_in_use, after.bytes_scratch, after.bytes_pooled)]]
    assert.equal("true\t0\t0\t0\n", (helpers.run_script(script, "GPUPRIM_DEVICE=" .. device)))
  end)

  it("gives way to a vector that needs the memory of garbage", function()
    local third = math.floor(tonumber(gp.info():match("(%d+) MiB")) * 2 ^ 20 / 3)
    collectgarbage("stop")
    local succeeded, message = pcall(function()
      for k = 1, 6 do
        gp.vector("u8", third + k, gp.uninitialized)
      end
    end)
    collectgarbage("restart")
    collectgarbage()
    gp.trim()
    assert.is_true(succeeded, message)
  end)
end)

describe("a module that is loaded again and again, as by a game that reloads its scripts", function()
  it("leaves nothing behind", function()
    local output, status = helpers.run_script(
      [[
        if jit then jit.off() end -- its traces would count
        local function heap_kib_after(count)
          for _ = 1, count do
            package.loaded.gpuprim = nil
            local fresh = require("gpuprim")
            assert(#fresh.range(9):copy_if(function(x) return x > fresh.random.integer(1, 7, 7)(x) end) == 2)
          end
          for _ = 1, 4 do collectgarbage() end
          return collectgarbage("count")
        end
        local before = heap_kib_after(20)
        print(heap_kib_after(100) - before)
      ]],
      "GPUPRIM_DEVICE=cpu"
    )
    assert.equal(0, status, output)
    assert.is_true(tonumber(output) < 150, output)
  end)
end)
