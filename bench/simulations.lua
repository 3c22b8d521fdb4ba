-- Whole simulations in Lua: on a GPU beside CUDA C, and on the CPU beside LuaJIT. Each peer is a process of its own.
-- Every contender takes two steps, after which the sums of the squares of their results must agree. Its time is then
-- the median of 5 rounds.
local gp = require("gpuprim")
local harness = require("bench.harness")

--- Gives its step, and the sequence of its results.
---@alias bench.Simulation fun(scale: integer, variant: string?): function, any

local GPU_STEPS, ROUNDS, TOLERANCE = 10, 5, 2e-3
local FAST, F32 = { fast = true }, { float = "f32" }

-- With `beside`, the peer's time is that of another variant of ours.
local GPU_ROWS = {
  { "nbody", limit = 2.9 },
  { "nbody", "rsqrt", limit = 1.8 },
  { "nbody", "rsqrt", settings = FAST, limit = 1.25 },
  { "nbody", "vec3", beside = "scalars", limit = 1.05 },
  { "raymarch", limit = 2.1, first_call = 500 },
  { "raymarch", settings = FAST, limit = 1.25 },
  { "raymarch", "no casts", settings = F32, limit = 2.1 },
  { "raymarch_vec3", peer = "raymarch", limit = 1.25 },
  { "raymarch_vec3", peer = "raymarch", settings = FAST, limit = 0.8 },
  { "stencil", "index", limit = 1.1 },
  { "stencil", "shapes", limit = 1.1 },
  { "stencil", "clamped", limit = 1.1 },
  { "stencil", "slices" },
  { "fluid", limit = 1.4 },
  { "cloth", "scatter" },
  { "cloth", "sorted" },
  { "cloth", "atomic", limit = 2 },
  { "cloth", "atomic", settings = FAST, limit = 1.1 },
  { "sums", "f32 into 2^20", peer = "f32-sums-20", limit = 2.6 },
  { "sums", "f32 into 2^10", peer = "f32-sums-10", limit = 1 },
  { "sums", "i32 into 2^20", peer = "i32-sums-20", limit = 1.1 },
  { "sums", "i32 into 2^10", peer = "i32-sums-10", limit = 1.1 },
}

-- The scale divides the number of bodies, or each side of a grid.
local CPU_ROWS = {
  { "nbody", scale = 16, limit = 0.5 },
  { "raymarch", scale = 8, limit = 0.5 },
  { "raymarch_vec3", peer = "raymarch", scale = 8 },
  { "stencil", "slices", scale = 1, limit = 0.5 },
  { "stencil", "index", scale = 1 },
  { "stencil", "shapes", scale = 1 },
  { "cloth", "atomic", scale = 2 },
  { "cloth", "scatter", scale = 2, limit = 0.5 },
  { "cloth", "sorted", scale = 2, limit = 0.5 },
}

local function label_of(row)
  local settings = row.settings == FAST and "fast" or row.settings and 'float = "f32"'
  local variant = row.beside and row[2] .. " beside " .. row.beside or row[2]
  return row[1] .. (variant and ", " .. variant or "") .. (settings and ", " .. settings or "")
end

local function chosen(rows, place)
  local list = {}
  for _, row in ipairs(rows) do
    list[#list + 1] = harness.is_chosen(("simulation on %s: %s"):format(place, label_of(row))) and row or nil
  end
  return list
end

local peers = {}

--- A peer's seconds and checksum. A command is run only once.
local function run_peer(command)
  if not peers[command] then
    local process = assert(io.popen(command))
    peers[command] = process:read("a")
    assert(process:close())
  end
  local seconds, checksum = peers[command]:match("^%S+ (%S+) (%S+)")
  return tonumber(seconds), tonumber(checksum)
end

local function sum_of_squares(results)
  return results:transform_reduce(function(a, b, c)
    return gp.op.f64(b and a * a + b * b + c * c or a * a)
  end)
end

--- The seconds of a step, and of the first one.
local function run_own(row, steps, checksum)
  local former = gp.configure(row.settings)
  local step, results = require("bench.simulations." .. row[1])(row.scale or 1, row[2])
  local start = harness.finish()
  step()
  local first = harness.finish() - start
  step()
  local found = sum_of_squares(results)
  assert(
    math.abs(found / checksum - 1) < TOLERANCE,
    ("%s: %g, not %g"):format(label_of(row), found, checksum)
  )
  local seconds = harness.time({ step }, steps, ROUNDS)[1]
  gp.configure(former)
  return seconds, first
end

local function print_row(row, own, peer, rest)
  local ratio = harness.cell(own / peer, row.limit)
  print(("| %s | %.4g | %.4g | %s |%s"):format(label_of(row), own * 1e3, peer * 1e3, ratio, rest))
  collectgarbage()
end

local function on_gpu(rows)
  print(
    "\n| Simulation on the GPU | ms a step | CUDA C | Ratio | First step, ms, if it compiles |\n|---|--:|--:|--:|--:|"
  )
  local program = assert(package.searchpath("peers", package.cpath)):gsub("peers%.so$", "simulation-peers")
  for _, row in ipairs(rows) do
    local peer, checksum = run_peer(("'%s' %d %s"):format(program, GPU_STEPS, row.peer or row[1]))
    peer = row.beside and run_own({ row[1], row.beside }, GPU_STEPS, checksum) or peer
    local compiles = gp.stats().compiles
    local own, first = run_own(row, GPU_STEPS, checksum)
    local has_compiled = row.first_call and gp.stats().compiles > compiles
    print_row(
      row,
      own,
      peer,
      (" %s |"):format(has_compiled and harness.cell(first * 1e3, row.first_call) or "")
    )
  end
end

local function on_cpu(rows)
  local has_luajit = os.execute("command -v luajit >/dev/null")
  print(
    has_luajit and "\n| Simulation on the CPU | ms a step | LuaJIT | Ratio |\n|---|--:|--:|--:|"
      or "\nThe rows that need LuaJIT are skipped."
  )
  local device = gp.device()
  gp.set_device("cpu")
  for _, row in ipairs(has_luajit and rows or {}) do
    local peer, checksum =
      run_peer(("luajit bench/simulations/luajit_loops.lua 2 %d %s"):format(row.scale, row.peer or row[1]))
    print_row(row, run_own(row, 2, checksum), peer, "")
  end
  gp.set_device(device)
end

return function()
  local gpu_rows, cpu_rows = chosen(harness.has_gpu and GPU_ROWS or {}, "gpu"), chosen(CPU_ROWS, "cpu")
  if #gpu_rows > 0 then
    on_gpu(gpu_rows)
  end
  if #cpu_rows > 0 then
    on_cpu(cpu_rows)
  end
end
