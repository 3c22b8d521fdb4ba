-- The CPU back end, beside memcpy on as many threads, the C++ library and Thrust's OpenMP system.
local gp = require("gpuprim")
local harness = require("bench.harness")
local peers = require("cpu_peers")

local _1, _2 = gp._1, gp._2
local cell, is_chosen, now = harness.cell, harness.is_chosen, harness.now

local LARGE, SMALL, GROWTH = 1 << 25, 1024, 10
local BYTES = { f32 = 4, i32 = 4, f64 = 8, i64 = 8 }
local SQUARE_PLUS_ONE = _1 * _1 + 1

---@class bench.CpuWork
---@field name string
---@field call fun(x: any, options: table?): any
---@field limit number? as a multiple of memcpy's time
---@field leads boolean? whether it must be faster than both peers
---@field exact integer? how many of the first results do not depend on the order of additions; by default all
---@field input any? a generator, in place of -1, 0 and 1 at random

---@type table<string, bench.CpuWork>
local WORKS = {
  transform = {
    name = "transform",
    limit = 1.5,
    call = function(x, options)
      return x:transform(SQUARE_PLUS_ONE, options)
    end,
  },
  scan = { name = "scan", limit = 2, leads = true, call = gp.inclusive_scan },
  exclusive_scan = { name = "exclusive scan", limit = 2, leads = true, call = gp.exclusive_scan },
  max_scan = {
    name = "max scan",
    call = function(x, options)
      return x:inclusive_scan("max", options)
    end,
  },
  transform_scan = {
    name = "transform scan",
    limit = 4,
    exact = 1 << 23,
    call = function(x, options)
      return x:transform_inclusive_scan(SQUARE_PLUS_ONE, "add", options)
    end,
  },
  compound_scan = {
    name = "compound scan",
    limit = 4,
    input = gp.random.integer(1, -1, 0) * 2,
    call = function(x, options)
      return x:inclusive_scan(_1 + _2 + _1 * _2, options)
    end,
  },
  reduce = { name = "reduce", limit = 1, exact = 1, call = gp.reduce },
  sort = { name = "sort", input = gp.random.uniform(1, -1, 1), call = gp.sorted },
}

local function new_vector(type, length)
  return gp.vector(type, length, gp.uninitialized, { device = "cpu" })
end

local function new_input(work, type, length)
  return new_vector(type, length):generate(work.input or gp.random.integer(1, -1, 1))
end

local function bind(work, x, y)
  local call, options = work.call, { out = work == WORKS.reduce and y:slice(1, 1) or y }
  return function()
    call(x, options)
  end
end

local function time_once(run)
  local start = now()
  run()
  return now() - start
end

--- As harness.time, but no contender's threads are left spinning for the next.
---@param contenders table<string, function>
---@param rounds integer
---@param calls integer
---@return table<string, number>
local function time(contenders, rounds, calls)
  local samples, medians = {}, {}
  for round = 1, rounds do
    for name, run in pairs(contenders) do
      run()
      local start = now()
      for _ = 1, calls do
        run()
      end
      samples[name] = samples[name] or {}
      samples[name][round] = (now() - start) / calls
      peers.rest()
    end
  end
  for name, times in pairs(samples) do
    table.sort(times)
    medians[name] = times[(rounds + 1) // 2]
  end
  return medians
end

--- Checks a peer's results against ours, and gives the lesser time of two runs.
local function time_peer(peer, work, x, ours, calls)
  local theirs <close> = new_vector(x:type(), #x):fill(-123456789)
  local function run()
    for _ = 1, calls do
      peers[peer](work.name, x, theirs)
    end
  end
  local seconds = math.min(time_once(run), time_once(run)) / calls
  peers.rest()
  local exact = math.min(work.exact or #x, #x)
  assert(gp.equal(ours:slice(1, exact), theirs:slice(1, exact)), work.name .. " differs from " .. peer)
  return seconds
end

--- How a row's call differs from one between two whole vectors.
local VARIANTS = {
  unaligned = function(work, x, y)
    return bind(work, x:slice(2, -3), y:slice(4))
  end,
  ["in place"] = function(work, _, y)
    return bind(work, y:fill(0), y)
  end,
  ["new vector"] = function(work, x)
    return function()
      work.call(x):free()
    end
  end,
}

local function report_throughput(work, type, length, variant)
  local name = variant and work.name .. ", " .. variant or work.name
  local label = ("cpu %s | %s | 2^%.0f"):format(name, type, math.log(length, 2))
  if not is_chosen(label) then
    return
  end
  local x <close>, calls = new_input(work, type, length), math.max(1, LARGE // 4 // length)
  local y <close> = new_vector(type, length)
  local has_target = type == "f32" and length == LARGE and not variant
  local seconds = time({
    gpuprim = (VARIANTS[variant] or bind)(work, x, y),
    memcpy = function()
      peers.copy(x, y, length * BYTES[type])
    end,
  }, has_target and 15 or 5, calls)
  local std, thrust, to_best
  if not variant then
    bind(work, x, y)()
    std = time_peer("std", work, x, y, calls) / seconds.memcpy
    thrust = time_peer("thrust", work, x, y, calls) / seconds.memcpy
    to_best = seconds.gpuprim / seconds.memcpy / math.min(std, thrust)
  end
  print(
    ("| %s | %.3f | %.3f | %s | %s | %s | %s |"):format(
      label,
      seconds.gpuprim * 1e3,
      seconds.memcpy * 1e3,
      cell(seconds.gpuprim / seconds.memcpy, has_target and work.limit or nil),
      cell(std),
      cell(thrust),
      cell(to_best, has_target and work.leads and 1 or nil)
    )
  )
end

local function report_throughputs()
  print(
    "\n| Work | Type | Elements | gpuprim, ms | memcpy, ms "
      .. "| gpuprim / memcpy | std / memcpy | Thrust / memcpy | gpuprim / best peer |"
  )
  print("|---|---|---|--:|--:|--:|--:|--:|--:|")
  for _, key in ipairs({ "exclusive_scan", "max_scan", "transform_scan", "compound_scan" }) do
    report_throughput(WORKS[key], "f32", LARGE)
  end
  for _, work in ipairs({ WORKS.scan, WORKS.transform, WORKS.reduce }) do
    for _, type in ipairs({ "f32", "i32", "f64", "i64" }) do
      report_throughput(work, type, LARGE * 4 // BYTES[type])
    end
    report_throughput(work, "f32", 1 << 18)
    report_throughput(work, "f32", 1 << 21)
    for _, variant in ipairs(work == WORKS.reduce and {} or { "unaligned", "in place", "new vector" }) do
      report_throughput(work, "f32", LARGE, variant)
    end
  end
end

--- The loop is timed on an eighth of the elements, since a table takes 16 bytes for each.
local function report_lua_loop()
  local x <close> = new_input(WORKS.transform_scan, "f32", LARGE)
  local y <close> = new_vector("f32", LARGE)
  local length = LARGE // 8
  local values, sums = x:slice(1, length):totable(), x:slice(1, length):totable()
  local seconds = time({
    gpuprim = bind(WORKS.transform_scan, x, y),
    loop = function()
      local from, to, sum = values, sums, 0.0
      for i = 1, length do
        local value = from[i]
        sum = sum + (value * value + 1)
        to[i] = sum
      end
    end,
  }, 5, 1)
  assert(sums[length] == y[length], "the transform scan differs from the Lua loop")
  print(
    ("\ncpu transform scan: %s%% of a plain Lua loop's time for each element, which is %.1f ns"):format(
      cell(100 * (seconds.gpuprim / LARGE) / (seconds.loop / length), 5),
      seconds.loop / length * 1e9
    )
  )
end

--- The peers take seconds, so they run once.
local function report_sort()
  local x <close> = new_input(WORKS.sort, "f32", LARGE)
  local ours <close> = new_vector("f32", LARGE)
  local seconds = time({ gpuprim = bind(WORKS.sort, x, ours) }, 3, 1)
  for _, peer in ipairs({ "std", "thrust" }) do
    local theirs <close> = x:clone()
    seconds[peer] = time_once(function()
      peers[peer]("sort", x, theirs)
    end)
    peers.rest()
    assert(gp.equal(ours, theirs), "the sort differs from " .. peer)
  end
  print(
    ("\ncpu sort of 2^25 f32: %.0f ms, which is %s of std::sort's time and %s of Thrust's"):format(
      seconds.gpuprim * 1e3,
      cell(seconds.gpuprim / seconds.std, 0.25),
      cell(seconds.gpuprim / seconds.thrust)
    )
  )
end

local function report_small_calls()
  local x, y = new_input(WORKS.scan, "f32", SMALL), new_vector("f32", SMALL)
  print("\n| One call on 1,024 f32 | µs |\n|---|--:|")
  for _, work in ipairs({ WORKS.transform, WORKS.scan, WORKS.reduce }) do
    local seconds = time({ gpuprim = bind(work, x, y) }, 21, 2000)
    print(("| cpu small %s | %s |"):format(work.name, cell(seconds.gpuprim * 1e6, 2)))
  end
end

local function peak_resident_bytes()
  local status <close> = assert(io.open("/proc/self/status"))
  return 1024 * (status:read("a"):match("VmHWM:%s*(%d+)") or 0)
end

--- How far a call raises the process's resident memory, where the system lets its peak be reset.
---@return number? MiB
local function extra_memory(run)
  local reset <close> = io.open("/proc/self/clear_refs", "w")
  if not (reset and reset:write("5") and reset:flush()) then
    return nil
  end
  local before = peak_resident_bytes()
  run()
  return math.max(0, peak_resident_bytes() - before) / 2 ^ 20
end

local function report_growth()
  print("\n| Work | ms for 2^25 f32 | For ten times as many | Ratio | Extra MiB | For ten times as many |")
  print("|---|--:|--:|--:|--:|--:|")
  local x <close> = new_input(WORKS.sort, "f32", GROWTH * LARGE)
  local y <close> = new_vector("f32", GROWTH * LARGE):fill(0)
  for _, work in ipairs({ WORKS.transform, WORKS.scan, WORKS.transform_scan, WORKS.reduce, WORKS.sort }) do
    local runs = { once = bind(work, x:slice(1, LARGE), y:slice(1, LARGE)), tenfold = bind(work, x, y) }
    local seconds = time(runs, work == WORKS.sort and 1 or 3, 1)
    print(
      ("| cpu growth of %s | %.1f | %.1f | %s | %s | %s |"):format(
        work.name,
        seconds.once * 1e3,
        seconds.tenfold * 1e3,
        cell(seconds.tenfold / seconds.once),
        cell(extra_memory(runs.once)),
        cell(extra_memory(runs.tenfold))
      )
    )
  end
end

return function()
  peers.set_threads(tonumber(gp.info():match("(%d+) threads?")))
  report_throughputs()
  for _, part in ipairs({
    { "cpu transform scan beside a Lua loop", report_lua_loop },
    { "cpu sort", report_sort },
    { "cpu small calls", report_small_calls },
    { "cpu growth", report_growth },
  }) do
    if is_chosen(part[1]) then
      part[2]()
    end
  end
end
