-- The reference on streams, futures and recordings. catalogue.lua explains the format.

---@type gpuprim.FamilyDescription
return {
  title = "Queues",
  text = [[
    Work on a GPU is queued, and reading a result waits for it. Calls that touch the same vector run in the order
    in which they were made, even on different streams. On the CPU, the work is done when the call returns.]],
  {
    "gp.stream(): Stream",
    options = "device",
    text = "A new queue of work, to pass as the option `stream`. It has no methods.",
    example = [[gp.range(100):sum({ stream = gp.stream() }) --> 5050]],
  },
  {
    "gp.synchronize()",
    text = "Waits for the work on all streams. If any of it has faulted, this raises the error.",
    example = [[pcall(gp.synchronize) --> true]],
  },
  {
    "gp.async: Async",
    text = [[
      `gp.async.NAME` queues the work of `gp.NAME`, and returns a future from which you get the result later. It takes
      the same arguments, and also the option `after`. The future keeps the call's vectors alive. Each function's
      entry says whether it has an async form.]],
    example = [[
      squares = gp.async.transform(gp.range(3), _1 * _1)
      gp.async.sum(gp.range(100), { after = squares }):wait() --> 5050]],
  },
  {
    ":ready(f: Future): boolean",
    text = "Whether a future's work is done. It does not wait.",
    example = [[
      f = gp.async.sum(gp.range(100))
      gp.synchronize()
      f:ready() --> true]],
  },
  {
    ":wait(f: Future): ...any",
    text = [[
      Waits for a future's work, and returns the call's results. If the work has faulted, this raises the error, each
      time that it is called.]],
    example = [[gp.async.sum(gp.range(100)):wait() --> 5050]],
  },
  {
    ":await(f: Future): ...any",
    text = "Like `wait`, but yields the running coroutine until the work is done. Outside a coroutine, it waits.",
    example = [[
      task = coroutine.wrap(function()
        return gp.async.sum(gp.range(100)):await()
      end)
      total = nil
      repeat total = task() until total
      total --> 5050]],
  },
  {
    "gp.record(fn: function): Recording",
    text = [[
      Calls `fn`, and records the work of its calls instead of running it. `run` then replays that work. The kernels
      are compiled while recording. A replay reads the current contents of the vectors, but Lua values stay as they
      were when recorded.]],
    example = [[
      v = gp.vector("i64", 2)
      gp.record(function() v:fill(7) end) --> recording of 1 step on cpu
      v --> i64[2] on cpu {0, 0}]],
  },
  {
    "run(r: Recording): Recording",
    options = "stream",
    text = "Replays a recording, and returns it. On a GPU, this queues one CUDA graph.",
    example = [[
      v = gp.vector("i64", { 1, 3 })
      double = gp.record(function() v:transform(_1 * 2, { out = v }) end)
      double:run():run()
      v --> i64[2] on cpu {4, 12}]],
  },
  {
    ":free(r: Recording)",
    text = "Releases a recording now, as `local r <close>` does on Lua 5.4 and 5.5. A queued replay still runs.",
    example = [[
      r = gp.record(function() end)
      r:free()
      r --> gpuprim.recording (the recording was freed)]],
  },
}
