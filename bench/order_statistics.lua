-- The benchmark's tables of top_k and median: on a GPU beside a radix select in CUDA C, one read of the data and
-- our own sort, and on the CPU beside NumPy and plain Lua.
local gp = require("gpuprim")
local harness = require("bench.harness")
local numpy = require("bench.numpy")

local _1, op = gp._1, gp.op
local GPU_LENGTH, CALLS, ROUNDS = 1 << 26, 3, 5
local OF_PEER, OF_SORT = 1.2, 0.3 -- the targets of top_k and of median

local function uniform(length, type)
  return gp.range(length):map(gp.random.uniform(1, { type = type or "f32" }))
end

local PATTERNS = {
  { "uniform", uniform(GPU_LENGTH) },
  { "normal", gp.range(GPU_LENGTH):map(gp.random.normal(1)) },
  { "sorted", gp.range(GPU_LENGTH):map("f32") },
  { "reversed", gp.range(GPU_LENGTH):map(op.f32(-_1)) },
  { "constant", gp.constant(op.f32(1), GPU_LENGTH) },
  { "five values", uniform(GPU_LENGTH):map(op.trunc(_1 * 5)) },
}

--- Times `run` beside a sum and a sort of the same elements, and beside the peer if there is one.
---@param label string
---@param v any
---@param work { run: function, peer: function?, axis: integer?, of_sort: number? }
local function gpu_row(label, v, work)
  local flat = v:flat()
  local total <close>, sorted = gp.vector(v:type(), 1), flat:clone()
  local seconds = harness.time({
    ours = work.run,
    peer = work.peer,
    read = function()
      flat:sum({ out = total })
    end,
    sort = function()
      v:sorted({ out = sorted, axis = work.axis })
    end,
  }, CALLS, ROUNDS)
  sorted:free()
  print(
    ("| %s | %.3f | %s | %s | %s |"):format(
      label,
      seconds.ours * 1e3,
      seconds.peer and harness.cell(seconds.ours / seconds.peer, OF_PEER) or "",
      harness.cell(seconds.ours / seconds.read),
      harness.cell(seconds.ours / seconds.sort, work.of_sort)
    )
  )
end

---@param name string
---@param v any
---@param k integer
---@param has_peer boolean?
local function top_k_row(name, v, k, has_peer)
  local label = ("top_k, %d of 2^26 f32, %s"):format(k, name)
  if not harness.is_chosen(label) then
    return
  end
  local ours <close>, indices = v:top_k(k)
  local theirs <close> = has_peer and gp.vector("f32", k) or v:clone()
  local peer = has_peer and require("peers.order_statistics").top_k(v, theirs) or nil
  if peer then
    harness.finish()
    peer()
    harness.finish()
  end
  assert(ours:equal(theirs:sort({ descending = true }):slice(1, k)), label .. " differs from the peer's")
  assert(ours:equal(v:gather(indices)), label .. " has wrong indices")
  gpu_row(label, v, {
    peer = peer,
    run = function()
      local _ <close>, found = v:top_k(k)
      found:free()
    end,
  })
end

---@param name string
---@param v any
local function median_row(name, v)
  local label = ("median of 2^26 %s, %s"):format(v:type(), name)
  if not harness.is_chosen(label) then
    return
  end
  local sorted <close>, out = v:sorted(), gp.vector("f64", 1)
  assert(v:median() == (sorted[#v // 2] + sorted[#v // 2 + 1]) / 2, label .. " differs from the sort's")
  gpu_row(label, v, {
    of_sort = OF_SORT,
    run = function()
      v:median({ out = out })
    end,
  })
end

---@param v any
---@param fractions number[] which end with the median
local function quantile_row(v, fractions)
  local label = ("quantile, %d of 2^26 f32"):format(#fractions)
  if not harness.is_chosen(label) then
    return
  end
  local out <close> = v:quantile(fractions)
  assert(out[#out] == v:median(), label .. " differs from the median")
  gpu_row(label, v, {
    run = function()
      v:quantile(fractions, { out = out })
    end,
  })
end

---@param v any
---@param length integer
local function rows_of_lines(v, length)
  local m, name = v:reshape(#v // length, length), (" 2^26 f32, rows of %d"):format(length)
  if not harness.is_chosen("top_k and median of" .. name) then
    return
  end
  local medians <close> = m:median({ axis = 2 })
  local top <close> = gp.vector("f32", 4 * #m)
  local options = { axis = 2, out = gp.zip(top, gp.discard) }
  m:top_k(4, options)
  local last = m[#m]:sorted()
  assert(top[#top] == last[length - 3] and medians[#m] == last:median(), name .. " differ from the sort's")
  gpu_row("top_k, 4 from each of" .. name, m, {
    axis = 2,
    run = function()
      m:top_k(4, options)
    end,
  })
  gpu_row("median of" .. name, m, {
    axis = 2,
    run = function()
      m:median({ axis = 2, out = medians })
    end,
  })
end

local function gpu_table()
  print("\n| Work | gpuprim, ms | / CUDA C | / one read | / our sort |\n|---|--:|--:|--:|--:|")
  for number, pattern in ipairs(PATTERNS) do
    local name, v <close> = pattern[1], pattern[2]:clone()
    top_k_row(name, v, 100, number <= 2)
    median_row(name, v)
  end
  local v <close>, wide = uniform(GPU_LENGTH):clone(), uniform(GPU_LENGTH, "f64"):clone()
  median_row("uniform", wide)
  wide:free()
  for _, k in ipairs({ 10000, 1 << 20, 1 << 25 }) do
    top_k_row("uniform", v, k)
  end
  quantile_row(v, { 0.25, 0.75, 0.5 })
  quantile_row(v, { 0.01, 0.1, 0.25, 0.75, 0.9, 0.5 })
  for _, length in ipairs({ 16, 256, 1024, 2048, 8192, 1 << 20 }) do
    rows_of_lines(v, length)
  end
end

--- Keeps the ten greatest so far in order, which is the fastest plain way.
---@param list number[]
---@return number tenth
local function tenth_greatest(list)
  local best, tenth = {}, -math.huge
  for i = 1, #list do
    local x = list[i]
    if x > tenth then
      local at = math.min(#best + 1, 10)
      while at > 1 and best[at - 1] < x do
        best[at], at = best[at - 1], at - 1
      end
      best[at] = x
      tenth = best[10] or tenth
    end
  end
  return tenth
end

local function lua_row()
  local label, v = "top_k, 10 of 10^6 f64, beside plain Lua", uniform(1000000, "f64"):to("cpu")
  if harness.is_chosen(label) then
    local list = v:totable()
    assert(v:top_k(10)[10] == tenth_greatest(list), label .. " differs")
    local seconds = harness.time({
      function()
        v:top_k(10)
      end,
      function()
        tenth_greatest(list)
      end,
    }, 1)
    print(("\n%s: %s of its time"):format(label, harness.cell(seconds[1] / seconds[2], 1)))
  end
end

local function numpy_table()
  for _, type in ipairs({ "f32", "f64" }) do
    for power = 6, 7 do
      local v <close> = uniform(math.tointeger(10 ^ power), type):to("cpu")
      local name = (" of 10^%d %s"):format(power, type)
      -- np.partition is faster than np.argpartition, but gives no indices.
      for _, row in ipairs({
        { "top_k, 10" .. name, "np.sort(np.partition(v, -10)[-10:])", gp.top_k, 10 },
        { "median" .. name, "np.median(v)", gp.median },
      }) do
        if harness.is_chosen(row[1]) then
          numpy.row(row[1], function()
            return (row[3](v, row[4]))
          end, row[2], { v = v }, 1)
        end
      end
    end
  end
end

return function()
  if harness.has_gpu then
    gpu_table()
  end
  if numpy.begin_table() then
    numpy_table()
  end
  lua_row()
end
