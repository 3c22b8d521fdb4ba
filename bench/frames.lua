-- Runs the example host for many frames, and reports what grows.
local harness = require("bench.harness")

local FRAMES, PARTICLES, REPORT_EVERY = 100000, 1 << 16, 10000
-- In KiB. Leaking the smallest allocation in every tenth frame would exceed them.
local RESIDENT_LIMIT, HEAP_LIMIT = 256, 16

---@alias bench.Sample table<string, integer>

---@return bench.Sample[] samples after the first frame, and after each REPORT_EVERY
---@return string output
local function run_host()
  local build = assert(package.searchpath("gpuprim", package.cpath)):match("(.*)/")
  local command = "'%s/particles' --device cuda --particles %d --frames %d --report-every %d --draw-every 0"
  local pipe = assert(io.popen(command:format(build, PARTICLES, FRAMES, REPORT_EVERY)))
  local output, samples = pipe:read("a"), {}
  assert(pipe:close(), "the example host failed")
  for line in output:gmatch("frame=[^\n]*") do
    local sample = {}
    for name, value in line:gmatch("([%w_]+)=(%d+)") do
      sample[name] = tonumber(value)
    end
    samples[#samples + 1] = sample
  end
  assert(samples[#samples].frame == FRAMES, output)
  return samples, output
end

--- The most by which the sum of some figures comes to exceed what it was in sample `first`.
---@param samples bench.Sample[]
---@param first integer
---@param names string[]
---@return integer
local function growth(samples, first, names)
  local most = 0
  for k = first + 1, #samples do
    local change = 0
    for _, name in ipairs(names) do
      change = change + samples[k][name] - samples[first][name]
    end
    most = math.max(most, change)
  end
  return most
end

return function()
  if not harness.is_chosen("frames") then
    return
  end
  local samples, output = run_host()
  local line = "%d frames of %d particles, %s µs each. Growth in KiB after frame 1: Lua heap %s, gpuprim %s; "
    .. "after frame %d: resident %s, GPU %s. Compiles after frame 1: %s"
  -- The process and the GPU count from the second sample, when the driver's queues have filled.
  print(
    line:format(
      FRAMES,
      PARTICLES,
      output:match("(%S+) µs a frame"),
      harness.cell(growth(samples, 1, { "lua_heap" }) / 1024, HEAP_LIMIT),
      harness.cell(growth(samples, 1, { "bytes_in_use", "bytes_pooled", "bytes_scratch" }) / 1024, 0),
      REPORT_EVERY,
      harness.cell(growth(samples, 2, { "resident" }) / 1024, RESIDENT_LIMIT),
      harness.cell(growth(samples, 2, { "gpu" }) / 1024, 0),
      harness.cell(growth(samples, 1, { "compiles", "cache_loads" }), 0)
    )
  )
end
