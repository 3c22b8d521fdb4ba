-- The first call of an operator, compiled and then from the disk cache, and the first describe or plot. Each is in
-- a new process.
local harness = require("bench.harness")

local ROUNDS = 3

---@param arguments string a script in bench/, and its own
---@param cache string
---@return table<string, number>
local function run_process(arguments, cache)
  local command = "GPUPRIM_CACHE_DIR='%s' '%s' bench/%s"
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
    local arguments = "new_process.lua " .. algorithm
    compiled[round], loaded[round] = run_process(arguments .. " warm", cache), run_process(arguments, cache)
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

---@param label string
---@param data string an element type or "view", and log2 of the length
local function report_looks(label, data)
  local cells = {}
  for k, kind in ipairs({ "describe", "line", "histogram", "image" }) do
    local name = os.tmpname()
    local run = run_process(("first_look.lua %s %s"):format(kind, data), name .. ".kernels")
    assert(os.execute(("rm -rf '%s' '%s.kernels'"):format(name, name)))
    cells[k] = harness.cell(run.call * 1e3, 300)
  end
  print(("| %s | %s |"):format(label, table.concat(cells, " | ")))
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
  if harness.is_chosen("first looks") then
    print(
      "\n| First call with a cold cache, ms | describe | plot | histogram | image |\n|---|--:|--:|--:|--:|"
    )
    report_looks("2^20 of i32", "i32 20")
    report_looks("2^26 of f32", "f32 26")
    report_looks("A view of 2^20 random numbers", "view 20")
  end
end
