-- Small calls beside an empty launch, and large transfers beside cudaMemcpy.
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
  if harness.is_chosen("transfers") then
    print("\n| 1 GB | ms | Peer | ms | Ratio |\n|---|--:|---|--:|--:|")
    report_transfers()
  end
end
