-- The first call of an operator: compiled, and then from the disk cache. Each is in a new process.
local harness = require("bench.harness")

local ROUNDS = 3

---@param arguments string
---@param cache string
---@return table<string, number>
local function run_process(arguments, cache)
  local command = "GPUPRIM_CACHE_DIR='%s' '%s' bench/new_process.lua %s"
  local process, figures = assert(io.popen(command:format(cache, arg[-1], arguments))), {}
  for name, figure in process:read("a"):gmatch("(%S+)\t(%S+)") do
    figures[name] = tonumber(figure)
  end
  assert(process:close())
  return figures
end

---@param runs table<string, number>[]
---@param name string
---@return number milliseconds
local function median(runs, name)
  table.sort(runs, function(a, b)
    return a[name] < b[name]
  end)
  return runs[(#runs + 1) // 2][name] * 1e3
end

---@param algorithm string and log2 of the length
---@param limit number
local function report(algorithm, limit)
  local compiled, loaded = {}, {}
  for round = 1, ROUNDS do
    local name = os.tmpname()
    local cache = name .. ".kernels"
    compiled[round], loaded[round] = run_process(algorithm .. " warm", cache), run_process(algorithm, cache)
    assert(os.execute(("rm -r '%s' '%s'"):format(name, cache)))
    assert(compiled[round].compiles == 2 and loaded[round].compiles == 0, "the cache was not as planned")
  end
  print(
    ("| %s | %s | %.2f | %s | %.1f |"):format(
      algorithm,
      harness.cell(median(compiled, "call"), limit),
      median(loaded, "call"),
      harness.cell(median(loaded, "all"), 5),
      median(loaded, "pools")
    )
  )
end

return function()
  if harness.is_chosen("first calls") then
    print(
      "\n| First call, ms | Compiled | From the cache | With require and a vector | The driver's pools, before |"
    )
    print("|---|--:|--:|--:|--:|")
    report("transform 20", 100)
    report("transform_inclusive_scan 20", 300)
    report("transform_inclusive_scan 22", 300)
  end
end
