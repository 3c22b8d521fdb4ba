-- Narrow types and unaligned slices, beside an aligned copy that moves as many bytes.
local gp = require("gpuprim")
local harness = require("bench.harness")
local peers = require("peers")

local MOVED_BYTES, CHECKED = 1 << 31, (1 << 20) + 5
local SIZES = { u8 = 1, i16 = 2, i32 = 4, f32 = 4, f64 = 8 }

-- The types of input and output, and their offsets.
local CASES = {}
for _, types in ipairs({
  { "u8", "u8" },
  { "i16", "i16" },
  { "u8", "i32" },
  { "f32", "f32" },
  { "f64", "f64" },
}) do
  for _, offsets in ipairs({ { 0, 0 }, { 1, 0 }, { 0, 1 }, { 1, 3 } }) do
    if SIZES[types[1]] < 4 or offsets[1] + offsets[2] > 0 then
      CASES[#CASES + 1] =
        { from = types[1], to = types[2], skipped_in = offsets[1], skipped_out = offsets[2] }
    end
  end
end

local WORKS = {
  { name = "transform", algorithm = gp.transform, op = gp._1 * gp._1 + 1 },
  { name = "scan by add", algorithm = gp.inclusive_scan, op = "add" },
  { name = "scan by max", algorithm = gp.inclusive_scan, op = "max" },
}

--- The front is compared with the CPU's result, and the back with that of a strided, plainer kernel.
---@param work table
---@param label string
---@param x any
---@param y any
local function check(work, label, x, y)
  local front <close> = x:slice(1, CHECKED):to("cpu")
  local expected <close> = gp.vector(y:type(), CHECKED, { device = "cpu" })
  work.algorithm(front, work.op, { out = expected })
  assert(y:slice(1, CHECKED):tobytes() == expected:tobytes(), label .. " differs from the CPU's")
  local backwards <close> = gp.vector(y:type(), #y, gp.uninitialized)
  work.algorithm(x, work.op, { out = backwards:reversed() })
  assert(y:equal(backwards:reversed()), label .. " differs when it is written backwards")
end

---@param work table
---@param case table
local function measure(work, case)
  local label = ("alignment: %s | %s into %s | %d, %d"):format(
    work.name,
    case.from,
    case.to,
    case.skipped_in,
    case.skipped_out
  )
  if not harness.is_chosen(label) then
    return
  end
  local length = MOVED_BYTES // (SIZES[case.from] + SIZES[case.to])
  local input <close> = gp.vector(case.from, length + case.skipped_in, gp.uninitialized)
  local output <close> = gp.vector(case.to, length + case.skipped_out, gp.uninitialized)
  local source <close> = gp.vector("i32", MOVED_BYTES // 8, 1)
  local target <close> = gp.vector("i32", #source)
  local x, options = input:slice(1 + case.skipped_in), { out = output:slice(1 + case.skipped_out) }
  x:generate(gp.random.integer(1, 0, 255))
  local seconds = harness.time({
    gpuprim = function()
      work.algorithm(x, work.op, options)
    end,
    copy = peers.prepare("copy", source, target),
  }, 4)
  check(work, label, x, options.out)
  print(
    ("| %s | %.1f | %s |"):format(
      label,
      seconds.gpuprim * 1e6,
      harness.cell(seconds.gpuprim / seconds.copy, 1.2)
    )
  )
end

return function()
  print("\n| Work | Types | Offsets | gpuprim, µs | gpuprim / copy |\n|---|---|---|--:|--:|")
  for _, work in ipairs(WORKS) do
    for _, case in ipairs(CASES) do
      measure(work, case)
    end
  end
end
