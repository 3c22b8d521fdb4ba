-- What a frame loop pays: a replay beside its calls one by one, and the start of a long scan.
local gp = require("gpuprim")
local harness = require("bench.harness")
local peers = require("peers")

local _1, _2 = gp._1, gp._2

local OPERATIONS, SMALL = 20, 1024

--- Each gives calls that are repeated up to OPERATIONS, and of which each needs the one before.
--- Their operators and options are made beforehand, as a careful caller would.
---@type { name: string, calls: fun(x: any, y: any, total: any): function[] }[]
local MIXES = {
  {
    name = "transforms",
    calls = function(x)
      local step, into_x = _1 * 0.5 + 1, { out = x }
      return {
        function()
          x:transform(step, into_x)
        end,
      }
    end,
  },
  {
    name = "transforms, scans and reductions",
    calls = function(x, y, total)
      local both, into_x, into_y, into_total = gp.zip(x, y), { out = x }, { out = y }, { out = total }
      local blend, scale = _1 * 0.5 + _2, _1 / gp.op.at(total, 1)
      return {
        function()
          x:inclusive_scan(into_y)
        end,
        function()
          both:transform(blend, into_x)
        end,
        function()
          x:reduce(into_total)
        end,
        function()
          x:transform(scale, into_x)
        end,
      }
    end,
  },
  {
    name = "transforms, copies and fills",
    calls = function(x, y)
      local both, blend, into_x = gp.zip(x, y), _1 * 0.25 + _2 * 0.5 + 1, { out = x }
      local function transform()
        both:transform(blend, into_x)
      end
      return {
        function()
          gp.copy(x, y)
        end,
        transform,
        function()
          y:fill(0)
        end,
        transform,
        function()
          y[1] = 2
        end,
      }
    end,
  },
}

---@param mix table
local function report_replay(mix)
  local x, y = gp.vector("f32", SMALL, 1), gp.vector("f32", SMALL)
  local calls = mix.calls(x, y, gp.vector("f32", 1))
  local function issue()
    for k = 0, OPERATIONS - 1 do
      calls[k % #calls + 1]()
    end
  end
  local recording <close> = gp.record(issue)
  local function replay()
    recording:run()
  end
  issue()
  local expected = x:tobytes()
  x:fill(1)
  replay()
  assert(x:tobytes() == expected, "the replay of " .. mix.name .. " differs from its calls")

  local seconds = harness.time({ issue = issue, replay = replay }, 200)
  print(
    ("| %s | %.1f | %.1f | %s |"):format(
      mix.name,
      seconds.issue * 1e6,
      seconds.replay * 1e6,
      harness.cell(seconds.replay / seconds.issue, 1 / 3)
    )
  )
end

--- The median time until the call returns, on an idle GPU.
---@param x any
---@param options table?
---@return number microseconds
local function time_start(x, options)
  local samples = {}
  for round = 1, 101 do
    local start = peers.finish()
    local future = gp.async.inclusive_scan(x, options)
    samples[round] = (peers.now() - start) * 1e6
    local sums = future:wait()
    assert(sums[#x] == #x, "the scan is wrong")
    if not options then
      sums:free()
    end
  end
  table.sort(samples)
  return samples[#samples // 2 + 1]
end

local function report_start()
  local x <close> = gp.vector("i32", 1 << 28, 1)
  local y <close> = gp.vector("i32", 1 << 28)
  print(
    ("Starting an async scan of 2^28 elements takes %s µs with out, and %s into a new vector"):format(
      harness.cell(time_start(x, { out = y }), 20),
      harness.cell(time_start(x), 20)
    )
  )
end

return function()
  if harness.is_chosen("async") then
    report_start()
  end
  if harness.is_chosen("replay") then
    print(("\n| %d calls | One by one, µs | Replayed, µs | Ratio |\n|---|--:|--:|--:|"):format(OPERATIONS))
    for _, mix in ipairs(MIXES) do
      report_replay(mix)
    end
  end
end
