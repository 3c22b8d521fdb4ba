-- The library functions: on the GPU beside a copy that moves as many bytes, and on one CPU thread beside NumPy.
local gp = require("gpuprim")
local harness = require("bench.harness")
local inputs = require("bench.function_inputs")
local numpy = require("bench.numpy")

local GPU_BYTES, CHECKED = 1 << 30, 1 << 16
local CPU_LENGTH, CPU_ROUNDS = 1 << 20, 21
local BYTES = { f32 = 4, f64 = 8 }
local HAS_CPU_TARGET = { exp = true, log = true, sin = true, tanh = true }

---@alias bench.FunctionRow fun(label: string, type: string, name: string, low: number, high: number)

---@type bench.FunctionRow
local function measure_on_gpu(label, type, name, low, high)
  local is_binary = inputs.IS_BINARY[name]
  local x = inputs.new(type, GPU_BYTES // BYTES[type], name, low, high)
  local out <close> = gp.vector(type, #x, gp.uninitialized)
  local source <close> = gp.vector("i32", GPU_BYTES // 8 * (is_binary and 3 or 2), 1)
  local target <close> = gp.vector("i32", #source, gp.uninitialized)
  local options = { out = out }
  local seconds = harness.time({
    gpuprim = function()
      x:transform(name, options)
    end,
    copy = require("peers").prepare("copy", source, target),
  }, 4)
  gp.set_device("cpu")
  local expected = inputs.new(type, CHECKED, name, low, high):transform(name)
  gp.set_device("cuda")
  assert(out:slice(1, CHECKED):tobytes() == expected:tobytes(), label .. " differs from the CPU's")
  local limit = type == "f32" and not is_binary and 1.15 or nil
  print(
    ("| %s | %.1f | %s |"):format(
      label,
      seconds.gpuprim * 1e6,
      harness.cell(seconds.gpuprim / seconds.copy, limit)
    )
  )
end

---@param command string
---@return number? seconds
---@return number? sum
local function run(command)
  local process = assert(io.popen(command))
  local seconds, sum = process:read("n", "n")
  assert(process:close(), command .. " failed")
  return seconds, sum
end

---@type bench.FunctionRow
local function measure_on_cpu(label, type, name, low, high)
  local arguments = table.concat({ CPU_LENGTH, CPU_ROUNDS, type, name, low, high }, " ")
  local ours, our_sum =
    run(("GPUPRIM_DEVICE=cpu GPUPRIM_THREADS=1 %s bench/one_thread.lua %s"):format(arg[-1], arguments))
  local theirs, their_sum = run("python3 bench/numpy_functions.py " .. arguments)
  assert(not theirs or math.abs(our_sum / their_sum - 1) < 1e-5, label .. " differs from NumPy's")
  local limit = type == "f32" and HAS_CPU_TARGET[name] and 1.5 or nil
  local nanoseconds = 1e9 / CPU_LENGTH
  print(
    ("| %s | %.2f | %s | %s |"):format(
      label,
      ours * nanoseconds,
      harness.cell(theirs and theirs * nanoseconds),
      harness.cell(theirs and ours / theirs, limit)
    )
  )
end

---@param device string
---@param measure bench.FunctionRow
local function measure_each(device, measure)
  for _, type in ipairs({ "f32", "f64" }) do
    for _, row in ipairs(inputs.FUNCTIONS) do
      local label = ("function on %s: %s | %s"):format(device, row[1], type)
      if harness.is_chosen(label) then
        measure(label, type, table.unpack(row))
        collectgarbage()
      end
    end
  end
end

return function()
  if harness.has_gpu then
    gp.set_device("cuda")
    print("\n| Function | Type | gpuprim, µs | gpuprim / copy |\n|---|---|--:|--:|")
    measure_each("gpu", measure_on_gpu)
  end
  if not numpy.is_present then
    print("\nThe rows that need Python's NumPy are skipped.")
    return
  end
  print("\n| Function | Type | gpuprim, ns | NumPy, ns | gpuprim / NumPy |\n|---|---|--:|--:|--:|")
  measure_each("cpu", measure_on_cpu)
end
