-- Moving elements between Lua and a vector, beside a plain Lua loop that copies a table.
local gp = require("gpuprim")
local harness = require("bench.harness")

-- A round of 2^25 elements takes seconds, so that size is timed once, and for one type.
local CASES = {
  { type = "f32", power = 25, rounds = 1 },
  { type = "f32", power = 20, rounds = 5 },
  { type = "i32", power = 20, rounds = 5 },
}
local DEVICES = harness.has_gpu and { "cpu", "cuda" } or { "cpu" }

---@param source table a table or a vector
---@return table
local function copy_by_loop(source)
  local copy = {}
  for i = 1, #source do
    copy[i] = source[i]
  end
  return copy
end

---@param case table
---@return number[]
local function make_elements(case)
  local elements, unit = {}, case.type == "f32" and 0.25 or 1
  for i = 1, 1 << case.power do
    elements[i] = i % 1000 * unit
  end
  return elements
end

--- Each contender starts without garbage, so that none pays for the tables of another.
---@param run function
---@param rounds integer
---@return number seconds
---@return any result
local function time(run, rounds)
  local samples, result = {}, nil
  for round = 1, rounds do
    result = nil -- luacheck: ignore 311
    collectgarbage()
    local start = harness.finish()
    result = run()
    samples[round] = harness.finish() - start
  end
  table.sort(samples)
  return samples[(rounds + 1) // 2], result
end

---@param label string
---@param case table
---@param device string
---@param elements number[]
---@param loop_seconds number
local function report(label, case, device, elements, loop_seconds)
  local vector_seconds, v = time(function()
    return gp.vector(case.type, elements, { device = device })
  end, case.rounds)

  ---@param read fun(v: any): table
  ---@return number ratio
  local function time_reading(read)
    local seconds, copy = time(function()
      v:slice(1, 1):fill(elements[1]) -- a write makes the next loop download its pages again
      return read(v)
    end, case.rounds)
    assert(#copy == #elements, label .. " has the wrong length")
    for i = 1, #elements, 7 do
      assert(copy[i] == elements[i], "an element is wrong")
    end
    return seconds / loop_seconds
  end

  print(
    ("| %s | %.1f | %s | %s | %s |"):format(
      label,
      loop_seconds / #elements * 1e9,
      harness.cell(vector_seconds / loop_seconds, 1),
      harness.cell(time_reading(v.totable), 1.5),
      harness.cell(time_reading(copy_by_loop), 5)
    )
  )
  v:free()
end

return function()
  local heading =
    "\n| | Lua's loop, ns an element | From a table | totable | A loop over v[i] |\n|---|--:|--:|--:|--:|\n"
  for _, case in ipairs(CASES) do
    local elements, loop_seconds
    for _, device in ipairs(DEVICES) do
      local label = ("table %s 2^%d on %s"):format(case.type, case.power, device)
      if harness.is_chosen(label) then
        io.write(heading)
        heading = ""
        elements = elements or make_elements(case)
        loop_seconds = loop_seconds
          or time(function()
            return copy_by_loop(elements)
          end, math.max(case.rounds, 3))
        report(label, case, device, elements, loop_seconds)
      end
    end
  end
  collectgarbage()
end
