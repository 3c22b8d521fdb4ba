-- What the benchmark's tables share: the choice of rows, the timing, and the marks of missed targets.
local gp = require("gpuprim")

local ROUNDS = 11

local harness = { misses = 0, now = require("cpu_peers").now }

harness.has_gpu = pcall(gp.set_device, "cuda")

--- Waits for all work, and gives the time.
harness.finish = harness.has_gpu and require("peers").finish or harness.now

---@param label string
---@return boolean
function harness.is_chosen(label)
  for _, pattern in ipairs(arg) do
    if label:find(pattern) then
      return true
    end
  end
  return #arg == 0
end

--- Seconds per call, of calls queued back to back. The contenders alternate, and each gets its median.
---@param contenders table<string, function>
---@param calls integer
---@param rounds integer?
---@return table<string, number>
function harness.time(contenders, calls, rounds)
  local samples, medians = {}, {}
  for round = 1, rounds or ROUNDS do
    for name, run in pairs(contenders) do
      run()
      local start = harness.finish()
      for _ = 1, calls do
        run()
      end
      samples[name] = samples[name] or {}
      samples[name][round] = (harness.finish() - start) / calls
    end
  end
  for name, times in pairs(samples) do
    table.sort(times)
    medians[name] = times[(#times + 1) // 2]
  end
  return medians
end

---@param ratio number?
---@param limit number?
---@return string
function harness.cell(ratio, limit)
  local misses_target = limit and ratio > limit
  harness.misses = harness.misses + (misses_target and 1 or 0)
  return ratio and ("%.2f%s"):format(ratio, misses_target and " (!)" or "") or ""
end

return harness
