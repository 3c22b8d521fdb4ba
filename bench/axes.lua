-- Sums and scans along an axis, and the sort by a comparison.
local gp = require("gpuprim")
local harness = require("bench.harness")
local numpy = require("bench.numpy")

local GPU_LENGTH, SORTED_LENGTH, CPU_LENGTH = 1 << 26, 1 << 24, 1 << 22

---@param length integer
---@param device string
---@return any
local function random(length, device)
  return gp.vector("f32", length, { device = device }):generate(gp.random.uniform(1))
end

local function less(a, b)
  return a < b
end

---@param label string
---@param ours function
---@param peer string
---@param theirs function
---@param limit number?
local function report(label, ours, peer, theirs, limit)
  local own, other = table.unpack(harness.time({ ours, theirs }, 20))
  print(
    ("| %s | %.3f | %s | %.3f | %s |"):format(
      label,
      own * 1e3,
      peer,
      other * 1e3,
      harness.cell(own / other, limit)
    )
  )
end

-- The columns of a matrix of about 2^26 elements, the axis, and for a sum the peer and the target.
local SUMS = {
  { 8192, 1, "CUDA C", 1.2 },
  { 16, 2, "CUDA C", 1.1 },
  { 8192, 2, "CUB", 1.1 },
}
local SCANS = {
  { 16, 2, 1.1 },
  { 8192, 2, 1.1 },
  { 8192, 1, 1.5 },
  { 3, 1 },
  { 3, 2 },
  { 1000, 1 },
  { 1000, 2 },
  { 1 << 22, 1 },
  { 1 << 22, 2 },
}

---@param x any
---@param what string
---@param columns integer
---@param axis integer
---@return any matrix
---@return string label
local function matrix(x, what, columns, axis)
  local rows = #x // columns
  return x:slice(1, rows * columns):reshape(rows, columns),
    ("%s of the %s of %d x %d"):format(what, axis == 1 and "columns" or "rows", rows, columns)
end

---@param x any
---@param peers table
local function report_sums(x, peers)
  for _, row in ipairs(SUMS) do
    local m, label = matrix(x, "sums", row[1], row[2])
    if harness.is_chosen(label) then
      local options = { axis = row[2], out = m:sum({ axis = row[2] }) }
      local expected = options.out:clone()
      report(label, function()
        m:sum(options)
      end, row[3], (row[2] == 1 and peers.column_sums or peers.row_sums)(x, expected), row[4])
      assert((options.out / expected - 1):transform_reduce("abs", "max") < 1e-4, label .. " differ")
    end
  end
end

---@param x any
---@param peers table
local function report_scans(x, peers)
  local target <close> = x:clone()
  for _, row in ipairs(SCANS) do
    local m, label = matrix(x, "scans", row[1], row[2])
    if harness.is_chosen(label) then
      local options = { axis = row[2], out = matrix(target, "", row[1], row[2]) }
      report(label, function()
        m:inclusive_scan(options)
      end, "a copy", peers.copy(x, target), row[3])
      m:inclusive_scan(options)
      local sums = { axis = row[2], out = m:sum({ axis = row[2] }) }
      local by_line = row[2] == 1 and options.out or options.out:transposed()
      assert(by_line[#by_line]:equal(sums.out), label .. " do not end in the sums")
      report(
        (label:gsub("scans", "sums")),
        function()
          m:sum(sums)
        end,
        "our flat sum",
        function()
          x:sum({ out = target:slice(1, 1) })
        end
      )
    end
  end
end

---@param x any
---@param peers table
local function report_sort(x, peers)
  local label = "sort of 2^24 by a comparison"
  if harness.is_chosen(label) then
    local expected <close> = x:clone()
    report(label, function()
      x:sorted(less):free()
    end, "CUB", peers.merge_sort(x, expected), 1.2)
    assert(x:sorted(less):equal(expected), label .. " differs")
  end
end

local function report_cpu()
  local x <close> = random(CPU_LENGTH, "cpu")
  for _, columns in ipairs({ 2048, 1000, 100, 16, 3 }) do
    for axis = 1, 2 do
      local m, label = matrix(x, "sums", columns, axis)
      if harness.is_chosen("cpu " .. label) then
        numpy.row(label, function()
          return m:sum({ axis = axis })
        end, ("a.sum(axis=%d)"):format(axis - 1), { a = m }, 1)
      end
    end
  end
end

return function()
  if harness.has_gpu then
    local x <close> = random(GPU_LENGTH, "cuda")
    local peers = require("peers.axes")
    print("\n| `f32` | ms | Peer | ms | Ratio |\n|---|--:|---|--:|--:|")
    report_sums(x, peers)
    report_scans(x, peers)
    report_sort(x:slice(1, SORTED_LENGTH), peers)
  end
  if numpy.begin_table() then
    report_cpu()
  end
end
