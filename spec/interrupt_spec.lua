-- Hooks and the host's time limit end long calls and waits. No spec reads a clock: each call would take minutes
-- or years, so it fails by the timeout of its process if nothing ends it. bench/interrupts.lua has the times.
local cuda = require("spec.host.cuda")
local gp = require("gpuprim")
local host = require("spec.host.host")
local hosted = require("spec.host.hosted")
local int64 = require("spec.support.int64")
local long_calls = require("spec.support.long_calls")
local lua_version = require("spec.support.lua_version")

local function assert_works_on()
  assert.equal(500000500000, gp.range(1e6):sum())
  assert.equal(5000000, gp.range(1e7):map(gp._1 % 2):inclusive_scan()[10000000])
  local counted = gp.range(100):transform(function(x)
    for _ = 1, 20000 do
      x = x * 3 % 1000
    end
    return x
  end)
  assert.equal(5050, counted:sum()) -- 3^100 is 1, modulo 1000
  gp.synchronize()
end

--- Calls `action` in protected mode, under a hook that calls `react` whenever a long call runs it.
local function with_hook(react, action, ...)
  local calls = 0
  debug.sethook(function()
    if debug.getinfo(2, "S").source == "=gpuprim" then
      calls = calls + 1
      react(calls)
    end
  end, "", 1000)
  local outcome = lua_version.pack(pcall(action, ...))
  debug.sethook()
  return lua_version.unpack(outcome, 1, outcome.n)
end

local function assert_interrupted(action, ...)
  local raised = {}
  local succeeded, failure = with_hook(function(calls)
    assert(calls < 2, raised)
  end, action, ...)
  assert.is_false(succeeded)
  assert.equal(raised, failure)
end

local function endless_vector(length)
  return gp.range(length):transform(long_calls.endless, long_calls.FOREVER)
end

hosted.on_each_device("a hook that raises", function(it)
  for threads = 1, 4, 3 do
    it(("ends any long call on %d threads, and the state works on"):format(threads), function()
      for _, call in ipairs(long_calls.prepare()) do
        assert_interrupted(call.run)
        assert_works_on()
      end
      lua_version.collect()
      assert.equal(0, gp.stats().bytes_in_use)
    end, "GPUPRIM_THREADS=" .. threads)
  end

  it("ends a call in a coroutine, though it was set on the main thread", function()
    local sum = coroutine.wrap(function()
      if not lua_version.is_luajit then -- whose threads share one hook
        debug.sethook()
      end
      return gp.range(1e13):sum()
    end)
    assert_interrupted(sum)
    assert_works_on()
  end)

  it("gives the caller any value, as it was raised", function()
    for _, raised in ipairs({ "interrupted!", false, 7 }) do
      local outcome = { with_hook(function()
        error(raised, 0)
      end, gp.sum, gp.range(1e13)) }
      assert.same({ false, raised }, outcome)
    end
  end)
end)

hosted.on_cpu("a hook in the middle of a call", function(it)
  --- The work goes on until the hook has run three times.
  local function assert_undisturbed_by(react)
    local length, most = 2 ^ 20, 0
    repeat
      local v = gp.range(length):map(gp._1 % 3)
      local succeeded, sum = with_hook(function(calls)
        most = calls
        react(v)
      end, gp.sum, v)
      assert.same({ true, length - length % 3 + 1 }, { succeeded, sum })
      length = length * 4
    until most >= 3
  end

  it("cannot use the library, which does not end the call", function()
    local kept, refusal = gp.vector("i32", { 1, 2, 3 }), nil
    assert_undisturbed_by(function(v)
      refusal = select(2, pcall(kept.free, kept))
      v:free()
    end)
    assert.matches("a hook cannot use gpuprim in the middle of another call", refusal, 1, true)
    assert.equal(6, kept:sum())
  end)

  it("may run the collector, which frees the library's garbage later", function()
    local garbage =
      { gp.vector("u8", 1000), gp.stream(), gp.async.vector("u8", 10), gp.record(function() end) }
    assert_undisturbed_by(function()
      garbage = nil
      collectgarbage()
    end)
    assert.is_nil(garbage)
    assert.is_true(collectgarbage("isrunning"))
    lua_version.collect()
    collectgarbage()
    assert.equal(0, gp.stats().bytes_in_use)
  end)

  it("ends a sort, a merge, a radix select, a copy and a table's conversion", function()
    local keys = gp.vector("i64", 2 ^ 24):generate(gp.random.integer(1, 0, int64.pow2(62)))
    local sorted = gp.range(2 ^ 24):cast("i64")
    assert_interrupted(gp.sorted, keys)
    assert_interrupted(gp.argsort, keys)
    assert_interrupted(gp.sorted, keys:reshape(4096, 4096), { axis = 2 })
    assert_interrupted(gp.merge, sorted, sorted)
    assert_interrupted(gp.top_k, keys, 2 ^ 22)
    assert_interrupted(gp.quantile, keys, { 0.1, 0.3, 0.5, 0.7, 0.9 })
    assert_interrupted(gp.vector, "u8", 2 ^ 30)
    assert_interrupted(keys.totable, keys)
    assert.is_true(keys:slice(1, 100000):sorted():is_sorted())
  end, "GPUPRIM_THREADS=1")
end)

hosted.on_each_device("the host's time limit", function(it)
  it("ends any long call, and the state works on", function()
    for _, call in ipairs(long_calls.prepare()) do
      host.settimelimit(0.02)
      host.assert_raises("the call took longer than the host's time limit of 0.02 s", call.run)
      host.settimelimit(0)
      assert_works_on()
    end
  end)

  it("names the user's call and line, and outlasts a new copy of the module", function()
    host.settimelimit(0.01)
    package.loaded.gpuprim = nil
    local message = host.assert_raises("time limit", function()
      require("gpuprim").range(1e13):sum()
    end)
    assert.matches("interrupt_spec.lua:%d+: gpuprim.sum: the call took longer", message)
  end)

  it("belongs to one state, and must not be negative", function()
    host.assert_refused("0 or more seconds, not -1", host.settimelimit, -1)
    host.assert_refused("0 or more seconds", host.settimelimit, 0 / 0)
    host.settimelimit(1e-9)
    host.in_new_state(assert_works_on)
    host.settimelimit(math.huge)
    assert_works_on()
  end)
end)

hosted.on_gpu("an interrupted wait", function(it, device)
  it("makes the futures fail whose work it has spoilt, and no others", function()
    long_calls.prepare()
    local before = gp.async.sum(gp.range(10))
    local stopped = gp.async.transform(gp.range(1000), long_calls.endless, long_calls.FOREVER)
    local after = gp.async.sum(gp.range(10))
    assert_interrupted(gp.synchronize)
    assert_works_on()
    endless_vector(1000)
    assert_interrupted(gp.synchronize) -- a second interrupt changes none of this
    assert_works_on()
    assert.equal(55, before:wait())
    for _, future in ipairs({ stopped, after, stopped }) do
      host.assert_raises("an interrupt stopped this work", future.wait, future)
    end
    assert.equal(55, gp.async.sum(gp.range(10)):wait())
  end)

  it("keeps the fault of an earlier call", function()
    long_calls.prepare()
    local quotients = gp.range(0, 3):transform(gp.op.idiv(1, gp._1))
    local v = endless_vector(1000)
    assert_interrupted(v.totable, v)
    host.assert_raises("division by zero", quotients.totable, quotients)
    assert_works_on()
  end)

  it("is also one for a kernel to be compiled, which a second call takes up", function()
    local function square_roots()
      return gp.range(4, 4):transform(gp._1:sqrt() + 1)[1]
    end
    host.setcache(nil)
    local attempts = 0
    host.settimelimit(0.005)
    repeat
      attempts = attempts + 1
    until pcall(square_roots)
    host.settimelimit(0)
    assert.is_true(attempts > 1)
    assert.same({ 3, 1 }, { square_roots(), gp.stats().compiles })
  end)

  it("is also one for a kernel to be loaded, which the driver holds up behind running ones", function()
    host.in_new_state(function()
      gp.vector("i64", 1000):transform(gp._1:bxor(5)) -- fills the disk cache
    end)
    assert_interrupted(gp.transform, endless_vector(1000), gp._1:bxor(5))
    assert_works_on()
  end)

  it("stops the queued kernels also if it was for the compiler", function()
    host.setcache(nil)
    assert_interrupted(gp.transform, endless_vector(1000), gp._1:bxor(5))
    assert_works_on()
  end)

  it("spoils no future if no kernel had to stop", function()
    local stream = host.give_stream(device)
    gp.async.sum(gp.range(10)):wait()
    collectgarbage()
    cuda.hold(stream, 8000)
    local sum = gp.async.sum(gp.range(10))
    assert_interrupted(sum.wait, sum)
    cuda.let_go()
    assert.equal(55, sum:wait())
  end, cuda.MAY_STALL)

  it("ends the wait of lua_close, if there is a time limit", function()
    host.in_new_state(function()
      endless_vector(1000)
      host.settimelimit(0.02)
    end)
    assert_works_on()
  end)
end)
