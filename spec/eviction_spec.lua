-- A state keeps a bounded number of kernels in memory, and frees them when it closes.
local assert = require("luassert")
local closure = require("spec.host.closure")
local cuda = require("spec.host.cuda")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local host = require("spec.host.host")
local hosted = require("spec.host.hosted")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")

--- A different program for each k >= 1, which multiplies natural numbers by k.
local function times(k)
  local op = gp.op.max(gp._1, 0)
  for bit = math.floor(math.log(k, 2)) - 1, 0, -1 do
    op = math.floor(k / 2 ^ bit) % 2 == 0 and op + op or op + op + gp._1
  end
  return op
end

--- How many kernels an action compiles or reads from the disk.
local function loads_in(action)
  local before = gp.stats()
  action()
  local after = gp.stats()
  return after.compiles + after.cache_loads - before.compiles - before.cache_loads
end

--- Runs and checks the program for each of the numbers, and gives how many of them had to be loaded.
local function use(...)
  local factors, v = { ... }, gp.vector("i64", { 1, 2 })
  return loads_in(function()
    for _, k in ipairs(factors) do
      assert.same({ k, 2 * k }, v:transform(times(k)):totable())
    end
  end)
end

hosted.on_each_device("a state's kernels", function(it)
  it("are evicted at their bound, the least recently used first", function()
    assert.equal(4, use(1, 2, 3, 4))
    assert.equal(0, use(4, 3, 2, 1))
    assert.equal(1, use(5))
    assert.equal(0, use(1, 2, 3, 5))
    assert.equal(1, use(4))
  end, "GPUPRIM_MAX_KERNELS=4")

  it("serve a recording that has more of them than the bound", function()
    local v = gp.vector("i64", { 1, 2 })
    local recording = gp.record(function()
      for _, k in ipairs({ 2, 3, 2 }) do
        v:transform(times(k), { out = v })
      end
    end):run()
    assert.equal(2, use(4, 5))
    recording:run():free()
    use(4, 5, 2, 3)
    assert.same({ 144, 288 }, v:totable())
    assert.equal(1, use(2))
  end, "GPUPRIM_MAX_KERNELS=1")

  it("are freed when it closes, and those of other states are not", function()
    use(2)
    for _ = 1, 2 do
      assert.equal(
        1,
        host.in_new_state(function()
          use(2)
          return use(3)
        end)
      )
    end
    assert.equal(0, use(2))
  end)

  it("are evicted while states on other threads run the same ones", function()
    use(1, 2, 3) -- fills the disk cache
    host.start_threads(model.tabulate(4, function(first)
      return function()
        for k = first, first + 20 do
          use(k % 3 + 1)
        end
      end
    end))()
  end, "GPUPRIM_MAX_KERNELS=2")
end)

hosted.on_gpu("a state's kernels", function(it, device)
  it("are shared with other states", function()
    use(2)
    assert.equal(
      0,
      host.in_new_state(function()
        return use(2)
      end)
    )
  end)

  it("stay loaded for a recording until that is freed", function()
    local v = gp.vector("i64", { 1, 2 })
    local recording = gp.record(function()
      v:transform(times(2), { out = v })
    end)
    use(3, 4)
    assert.equal(0, use(2))
    recording:free()
    use(3, 4)
    assert.equal(1, use(2))
  end, "GPUPRIM_MAX_KERNELS=1")

  it("are evicted only after their queued launches have run", function()
    local stream, other = host.give_stream(device), host.new_state()
    -- The next kernel needs no loading, which might wait by itself.
    host.run_source(
      other,
      closure.source(function()
        use(3)
      end)
    )
    local v, w = gp.vector("i64", { 1, 2 }), gp.vector("i64", { 1, 2 })
    v:transform(times(2), { out = v })
    cuda.delay(stream)
    v:transform(times(2), { out = v })
    w:transform(times(3), { out = w })
    assert.is_false(cuda.let_go())
    assert.same({ 4, 8 }, v:totable())
    host.close_state(other)
  end, cuda.MAY_STALL .. " GPUPRIM_MAX_KERNELS=1")
end)

hosted.on_cpu("a state's programs", function(it)
  -- A sanitizer hides the heap, and looks for leaks itself.
  it("take no more memory after thousands of operators, and none after it closes", function()
    local function use_many()
      local function heap_after(first, last)
        for k = first, last do
          use(k)
        end
        lua_version.collect()
        return host.heap_bytes()
      end
      local full = heap_after(1, 1024)
      assert(heap_after(1025, 4096) - full < 2 * 2 ^ 20, "the heap grows")
    end
    host.in_new_state(function()
      use(1)
    end)
    local before = host.heap_bytes()
    host.in_new_state(use_many)
    assert(host.heap_bytes() - before < 256 * 2 ^ 10, "lua_close leaves memory")
  end, "GPUPRIM_DUMP_DIR=") -- tools/check-kernels would compile each of them

  it("are evicted sooner if they are large", function()
    local v = gp.vector("i64", { 1, 2 })
    local function use_large(k)
      local op = times(k)
      for _ = 1, 1900 do
        op = -op
      end
      return loads_in(function()
        assert.same({ k, 2 * k }, v:transform(op):totable())
      end)
    end
    assert.same({ 1, 0, 1, 1, 1, 1 }, model.map({ 1, 1, 2, 3, 4, 1 }, use_large))
  end, "GPUPRIM_MAX_KERNELS=4")
end)

describe("GPUPRIM_MAX_KERNELS", function()
  it("must be a whole number", function()
    for _, value in ipairs({ "0", "-1", "1.5", "lots", "99999999999999999999" }) do
      local output =
        helpers.run_script("print(-gp.vector('i32', 2))", "GPUPRIM_DEVICE=cpu GPUPRIM_MAX_KERNELS=" .. value)
      assert.matches("GPUPRIM_MAX_KERNELS must be a whole number from 1 to", output)
    end
  end)
end)
