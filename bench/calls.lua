-- Small calls beside an empty launch or a small sum, and large transfers beside cudaMemcpy.
local gp = require("gpuprim")
local harness = require("bench.harness")
local peers = require("peers")

local SMALL, TRANSFER_BYTES = 1024, 1000000000

---@param name string
---@param algorithm function
---@param op any
---@param last number the result's last element, for an input of ones
local function report_small(name, algorithm, op, last)
  local x, y = gp.vector("f32", SMALL, 1), gp.vector("f32", SMALL)
  local options = { out = y }
  local seconds = harness.time({
    empty = peers.prepare("empty launch", x, y),
    out = function()
      algorithm(x, op, options)
    end,
    freed = function()
      algorithm(x, op):free()
    end,
    collected = function()
      algorithm(x, op)
    end,
  }, 2000)
  assert(y[SMALL] == last and algorithm(x, op)[SMALL] == last, name .. " is wrong")
  print(
    ("| %s | %.2f | %.2f | %s | %s | %s |"):format(
      name,
      seconds.empty * 1e6,
      seconds.out * 1e6,
      harness.cell(seconds.out / seconds.empty, 1.3),
      harness.cell(seconds.freed / seconds.empty, 2),
      harness.cell(seconds.collected / seconds.empty, 2)
    )
  )
end

--- As in a frame loop or at the prompt: each call composes its operator, and leaves its result to the collector.
--- A sum waits for the GPU, so the calls that do not are also timed with a read of their first element.
local function report_algorithms()
  local x = gp.vector("f32", SMALL):generate(gp.random.uniform(1))
  local indices, dst = gp.vector("i32", SMALL):generate(gp.random.integer(2, 1, SMALL)), x:clone()
  local counts = indices:clone()
  -- stylua: ignore
  local rows = {
    { "copy_if", function() return x:copy_if(gp._1:gt(0.5)) end },
    { "min_element", function() return x:min_element() end },
    { "argsort", function() return x:argsort() end },
    { "argsort, and a read", function() return x:argsort()[1] end },
    { "scatter", function() return x:scatter(indices, dst) end },
    { "scatter, and a read", function() return x:scatter(indices, dst)[1] end },
    { "scatter with integer sums", function() return gp.scatter(1, indices, counts, { op = "add" }) end },
    { "scatter with float sums", function() return x:scatter(indices, dst, { op = "add" }) end },
  }
  assert(x:copy_if(gp._1:gt(0.5)):min() > 0.5 and x:min_element() == x:argsort()[1], "a small call is wrong")
  local function sum()
    return x:sum()
  end
  print("\n| 1,024 elements | µs | A sum, µs | Ratio |\n|---|--:|--:|--:|")
  for _, row in ipairs(rows) do
    local ours, theirs = table.unpack(harness.time({ row[2], sum }, 500, 7))
    print(
      ("| %s | %.1f | %.1f | %s |"):format(row[1], ours * 1e6, theirs * 1e6, harness.cell(ours / theirs, 1.5))
    )
  end
end

--- Giving a result's memory back is timed with it, also for the peer that takes new memory.
local function report_transfers()
  local x <close> = gp.vector("i32", TRANSFER_BYTES // 4):generate(gp._1)
  local spare <close> = x:clone()
  local bytes = x:tobytes()
  assert(gp.frombytes("i32", bytes):equal(x), "the bytes have changed on their way")
  local seconds = harness.time({
    frombytes = function()
      gp.frombytes("i32", bytes):free()
    end,
    tobytes = function()
      x:tobytes()
      collectgarbage()
    end,
    upload = peers.prepare("upload", spare, spare),
    download = peers.prepare("download", spare, spare),
    fresh = peers.prepare("download into new memory", spare, spare),
  }, 1, 3)
  for _, row in ipairs({
    { "frombytes", "upload", "cudaMemcpy" },
    { "tobytes", "fresh", "cudaMemcpy into new memory" },
    { "tobytes", "download", "cudaMemcpy into used memory" },
  }) do
    local ours, theirs = seconds[row[1]], seconds[row[2]]
    print(
      ("| %s | %.0f | %s | %.0f | %s |"):format(
        row[1],
        ours * 1e3,
        row[3],
        theirs * 1e3,
        harness.cell(ours / theirs, 1.5)
      )
    )
  end
end

return function()
  if harness.is_chosen("small calls") then
    print("\n| Call | Empty launch, µs | With out, µs | Launches | Into a new vector, freed | Collected |")
    print("|---|--:|--:|--:|--:|--:|")
    report_small("transform", gp.transform, gp._1 * gp._1 + 1, 2)
    report_small("scan", gp.inclusive_scan, "add", SMALL)
  end
  if harness.is_chosen("small calls of algorithms") then
    report_algorithms()
  end
  if harness.is_chosen("transfers") then
    print("\n| 1 GB | ms | Peer | ms | Ratio |\n|---|--:|---|--:|--:|")
    report_transfers()
  end
end
