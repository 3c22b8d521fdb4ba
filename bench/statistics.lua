-- Counts and sums by group, means, variances and histograms: beside atomicAdd on a GPU, and NumPy on the CPU.
local gp = require("gpuprim")
local harness = require("bench.harness")
local numpy = require("bench.numpy")

local LENGTH = 1 << 24

---@param element_type string
---@param generator any
---@param device string
---@return any
local function random(element_type, generator, device)
  return gp.vector(element_type, LENGTH, { device = device }):generate(generator)
end

---@param label string
---@param ours function
---@param peer function
---@param limit number?
local function gpu_row(label, ours, peer, limit)
  local times = harness.time({ ours = ours, peer = peer }, 10, 5)
  local ratio = harness.cell(times.ours / times.peer, limit)
  print(("| %s | %.3f | %.3f | %s |"):format(label, times.ours * 1e3, times.peer * 1e3, ratio))
end

local function on_gpu()
  local peers = require("peers.statistics")
  print("\n| 2^24 elements on a GPU | gpuprim, ms | atomicAdd, ms | gpuprim / atomicAdd |\n|---|--:|--:|--:|")
  local weights <close> = random("f32", gp.random.uniform(2), "cuda")
  for _, groups in ipairs({ 16, 1 << 10, 1 << 16, 1 << 20 }) do
    local indices <close> = random("i32", gp.random.integer(1, 1, groups), "cuda")
    local counts, theirs = { out = gp.vector("i64", groups) }, gp.vector("i64", groups)
    gpu_row(("Counts of %d groups"):format(groups), function()
      indices:bincount(groups, counts)
    end, peers.bincount(indices, theirs), 1)
    assert(counts.out:equal(theirs), "the counts differ")
    local sums, their_sums = { out = gp.vector("f32", groups), weights = weights }, gp.vector("f32", groups)
    gpu_row(("Sums of f32 in %d groups"):format(groups), function()
      indices:bincount(groups, sums)
    end, peers.bincount(indices, their_sums, weights))
    assert(math.abs(sums.out:sum() / their_sums:sum() - 1) < 1e-2, "the sums differ")
  end
end

---@param floats table<string, any>
local function groups_on_cpu(floats)
  for _, groups in ipairs({ 16, 1 << 10, 1 << 20 }) do
    local indices <close> = random("i64", gp.random.integer(1, 1, groups), "cpu")
    numpy.row(("Counts of %d groups"):format(groups), function()
      return indices:bincount(groups)
    end, "np.bincount(i)", { i = indices }, 1)
    for _, element_type in ipairs({ "f64", "f32" }) do
      local options = { weights = floats[element_type] }
      numpy.row(("Sums of %s in %d groups"):format(element_type, groups), function()
        return indices:bincount(groups, options)
      end, "np.bincount(i, w)", { i = indices, w = options.weights }, 1)
    end
  end
end

---@param x any
local function moments_on_cpu(x)
  local square = x:reshape(1 << 12, 1 << 12)
  for _, names in ipairs({ { "mean", "mean" }, { "variance", "var" } }) do
    local name, theirs = names[1], names[2]
    numpy.row(("%s of %s"):format(name, x:type()), function()
      return gp[name](x)
    end, ("x.%s()"):format(theirs), { x = x })
    for axis, lines in ipairs({ "columns", "rows" }) do
      numpy.row(("%s of 4096 %s of %s"):format(name, lines, x:type()), function()
        return gp[name](square, { axis = axis })
      end, ("x.%s(axis=%d)"):format(theirs, axis - 1), { x = square })
    end
  end
  numpy.row(("histogram of %s, 100 bins"):format(x:type()), function()
    return (x:histogram(100))
  end, "np.histogram(x, 100)[0]", { x = x })
end

return function()
  if harness.has_gpu and harness.is_chosen("statistics on cuda") then
    on_gpu()
  end
  local wants_groups, wants_moments = harness.is_chosen("groups on cpu"), harness.is_chosen("moments on cpu")
  if (wants_groups or wants_moments) and numpy.begin_table() then
    local f64 <close> = random("f64", gp.random.normal(2) + 1, "cpu")
    local f32 <close> = f64:cast("f32")
    if wants_groups then
      groups_on_cpu({ f64 = f64, f32 = f32 })
    end
    if wants_moments then
      moments_on_cpu(f64)
      moments_on_cpu(f32)
    end
  end
end
