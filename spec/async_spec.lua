local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local _1 = gp._1
local assert_raises = helpers.assert_raises

helpers.on_each_device("a future", function(it)
  it("gives what the plain function gives, each time it is asked", function()
    local v = gp.vector("i32", { 1, 2, 3 })
    local scan, total = gp.async.inclusive_scan(v), gp.async.reduce(v)
    assert.same({ 1, 3, 6 }, scan:wait():totable())
    assert.same({ 6, 6, true }, { total:wait(), total:wait(), total:ready() })
    assert.equal(scan:wait(), scan:wait())
    assert.equal(2, select("#", gp.async.transform(v, gp.tuple(_1, _1)):wait()))
    assert.is_false(gp.async.all_of(v, _1:gt(1)):wait())
    assert.is_nil(gp.async.reduce(v:slice(1, 0), _1 + gp._2):wait())
    assert.equal(3, gp.async.generate_n(v, 2, 0):wait())
  end)

  it("becomes ready without being waited for", function()
    local future, deadline = gp.async.inclusive_scan(gp.vector("i32", 1 << 22, 1)), os.time() + 60
    repeat
      assert.is_true(os.time() < deadline)
    until future:ready()
    assert.equal(1 << 22, future:wait()[1 << 22])
  end)

  it("is awaited in a coroutine", function()
    local v = gp.vector("i32", 1 << 22, 1)
    local task = coroutine.wrap(function()
      return gp.async.reduce(v):await()
    end)
    local total
    repeat
      total = task()
    until total
    assert.equal(1 << 22, total)
  end)

  it("downloads the elements as they were at the call", function()
    local v = gp.vector("u8", { 65, 66 })
    local elements, bytes = gp.async.totable(v), gp.async.tobytes(v)
    v:fill(0)
    assert.same({ { 65, 66 }, "AB" }, { elements:wait(), bytes:wait() })
  end)

  it("is right though its input is dropped and the memory reused", function()
    local n = 1 << 22
    local future = gp.async.inclusive_scan(gp.vector("i32", n, 1), { stream = gp.stream() })
    collectgarbage()
    collectgarbage()
    gp.vector("i32", n, -5)
    assert.equal(n * (n + 1) // 2, future:wait():reduce())
  end)

  it("raises its fault by the time it is waited for", function()
    assert_raises("division by zero", function()
      gp.async.transform(gp.vector("i32", 3), 1 // _1):wait()
    end)
    assert.equal(3, gp.async.reduce(gp.vector("i32", 3, 1)):wait())
  end)
end)

helpers.on_each_device("streams", function(it)
  it("keep the order of the calls on one vector", function()
    local n, streams = 1 << 22, { gp.stream(), gp.stream(), gp.stream() }
    local v, copies = gp.vector("i32", n, { stream = streams[1] }), {}
    for k = 1, 12 do
      v:transform(_1 * 2 + k % 2, { out = v, stream = streams[k % 3 + 1] })
      copies[k] = v:clone({ stream = streams[(k + 1) % 3 + 1] })
    end
    for k, copy in ipairs(copies) do
      assert.equal((0xAAA >> (12 - k)) * n, copy:reduce())
    end
  end)

  it("run work after the futures that it names", function()
    local v = gp.vector("f32", 1 << 23, 1)
    local slow = gp.async.transform(v, _1:f64():sin():cos():tan(), { stream = gp.stream() })
    for _, after in ipairs({ slow, { slow, slow } }) do
      gp.async.fill(gp.vector("i32", 1), 0, { stream = gp.stream(), after = after }):wait()
      assert.is_true(slow:ready())
    end
    assert_raises("expected a future", gp.async.fill, v, 0, { after = { 1 } })
    assert_raises("unknown option 'after'", gp.fill, v, 0, { after = slow })
  end)

  it("are all waited for by synchronize", function()
    local future = gp.async.inclusive_scan(gp.vector("f32", 1 << 23), { stream = gp.stream() })
    gp.synchronize()
    assert.is_true(future:ready())
  end)
end)

helpers.on_gpu("a failed future", function(it)
  it("raises again instead of giving its result", function()
    local future = gp.async.transform(gp.vector("i32", 3), 1 // _1)
    assert_raises("division by zero", future.wait, future)
    assert_raises("division by zero", future.wait, future)
  end)

  it("is the one that met the fault, in whatever order they are waited for", function()
    local zeros, ones = gp.vector("i32", 3), gp.vector("i32", 3, 1)
    local before = gp.async.transform_reduce(ones, 1 // _1)
    local faulty = gp.async.transform_reduce(zeros, 1 // _1)
    local after = gp.async.transform_reduce(ones, 1 // _1)
    assert.equal(3, before:wait())
    assert_raises("division by zero", after.wait, after) -- it could have read the faulty result
    assert.equal(3, after:wait())
    assert_raises("division by zero", faulty.wait, faulty)
    gp.synchronize()
  end)

  it("does not spoil a vector that was written before it", function()
    local ones = gp.vector("i32", 3, 1)
    local future = gp.async.transform(ones, 1 // (_1 - 1))
    repeat
    until future:ready()
    assert.same({ 1, 1, 1 }, ones:totable())
    assert_raises("division by zero", gp.synchronize)
  end)
end)

helpers.on_gpu("a future's value", function(it)
  it("does not wait for later work", function()
    local flag, ones = gp.vector("i32", 1), gp.vector("i32", 3, 1)
    local function count_far(x)
      for _ = 1, 3e7 do
        x = x * 3 + 1
      end
      return x
    end
    local options = { out = flag, max_turns = 1e8 }
    flag:transform(count_far, options) -- loading a kernel waits for the device
    gp.async.reduce(ones):wait()
    local sum, elements = gp.async.reduce(ones), gp.async.totable(ones)
    local later = gp.async.transform(flag, count_far, options)
    assert.same({ 3, { 1, 1, 1 } }, { sum:wait(), elements:wait() })
    assert.is_false(later:ready())
    later:wait()
  end)
end)
