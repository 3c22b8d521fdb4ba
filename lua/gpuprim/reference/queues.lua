---@type gpuprim.FamilyDescription
return {
  title = "Queues",
  text = [[
    Work on a GPU is queued, and reading a result waits for it. Work that touches the same vector runs in the
    order of the calls, whatever its streams. On the CPU it is done when the call returns.]],
  {
    "gp.stream(): Stream",
    options = "device",
    text = "Another queue, for the option `stream`. It has no methods.",
    example = [[gp.range(100):sum({ stream = gp.stream() }) --> 5050]],
  },
  {
    "gp.synchronize()",
    text = "Waits for all queues, and raises any fault that their work met.",
    example = [[pcall(gp.synchronize) --> true]],
  },
  {
    "gp.async: Async",
    text = [[
      `gp.async.NAME` queues what `gp.NAME` would, and returns a future, which keeps its vectors alive. It takes
      the same arguments, and also the option `after`. Each function that has this form says so.]],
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
      Waits for a future's work, and returns what the call would have without `gp.async`. If that work met a
      fault, every `wait` raises.]],
    example = [[gp.async.sum(gp.range(100)):wait() --> 5050]],
  },
  {
    ":await(f: Future): ...any",
    text = "As `wait`, but yields the running coroutine until the work is done. Outside one, it waits.",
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
      Calls `fn`, and keeps the work that it issues instead of running it. Kernels are compiled now. A replay
      reads vectors anew, but no Lua values.]],
    example = [[
      v = gp.vector("i64", 2)
      gp.record(function() v:fill(7) end) --> recording of 1 step on cpu
      v --> i64[2] on cpu {0, 0}]],
  },
  {
    "run(r: Recording): Recording",
    options = "stream",
    text = "Queues a recording's work, on a GPU as one CUDA graph, and returns the recording.",
    example = [[
      v = gp.vector("i64", { 1, 3 })
      double = gp.record(function() v:transform(_1 * 2, { out = v }) end)
      double:run():run()
      v --> i64[2] on cpu {4, 12}]],
  },
  {
    ":free(r: Recording)",
    text = "Releases a recording now, as `local r <close>` does. A replay that is queued still runs.",
    example = [[
      r = gp.record(function() end)
      r:free()
      r --> gpuprim.recording (the recording was freed)]],
  },
}
