-- Branches, indexed reads and loops on the CPU, each beside a simpler form or beside plain Lua.
local gp = require("gpuprim")
local harness = require("bench.harness")

local function transforming(input, f)
  local options = { out = input:transform(f, { max_iterations = 1e9 }), max_iterations = 1e9 }
  return function()
    return input:transform(f, options)
  end
end

local function untaken_branch()
  local x = gp.vector("f32", 1 << 22):generate(gp.random.uniform(1))
  local function cheap(a)
    return a < 2 and a * a + 1 or a - 1
  end
  local function costly(a)
    if a < 2 then
      return a * a + 1
    end
    local b = math.exp(math.sin(a)) + math.log(a) ^ 1.5
    return math.atan(b, math.cos(a)) / math.sqrt(b + math.tan(a)) + a % 0.3
  end
  return transforming(x, costly), transforming(x, cheap)
end

local function stencils()
  local stencil = require("bench.simulations.stencil")
  return stencil(1, "index"), (stencil(1, "slices"))
end

--- Compares the results first, which must have the same bits.
local function beside_lua(type, length, f)
  local input = gp.range(length):cast(type)
  local own, given = transforming(input, f), input:totable()
  local function plain()
    local results = {}
    for i = 1, length do
      results[i] = f(given[i])
    end
    return results
  end
  assert(own():tobytes() == gp.vector(type, plain()):tobytes(), "the results differ")
  return own, plain
end

local function oscillator(steps)
  return function(x)
    local v = 0.0
    for _ = 1, steps do
      v = v - (x + 0.01 * v) * 0.001
      x = x + v * 0.001
    end
    return x
  end
end

local function collatz_steps(first)
  local total = 0
  for start = first, 20000 do
    local n = start
    while n ~= 1 do
      n = n % 2 == 0 and n // 2 or 3 * n + 1
      total = total + 1
    end
  end
  return total
end

local function checksum(seed)
  for k = 1, 2000000 do
    seed = (seed * 31 + k) % 1000003
  end
  return seed
end

-- Each gives two functions to time, by its maker and that one's arguments.
local ROWS = {
  { "A costly branch that no element takes, beside a cheap one", 2, untaken_branch },
  { "A stencil by index, beside shifted slices", 2, stencils },
  { "One element, a loop of floats, beside plain Lua", 1, beside_lua, "f64", 1, oscillator(2000000) },
  { "One element, a loop of integers, beside plain Lua", 1, beside_lua, "i64", 1, checksum },
  { "One element, nested loops with a branch, beside plain Lua", 1, beside_lua, "i64", 1, collatz_steps },
  {
    "4,096 elements, loops of 2,000 steps, beside plain Lua",
    0.25,
    beside_lua,
    "f64",
    4096,
    oscillator(2000),
  },
}

return function()
  local device, has_heading = gp.device(), false
  gp.set_device("cpu")
  for _, row in ipairs(ROWS) do
    if harness.is_chosen("loops on cpu: " .. row[1]) then
      if not has_heading then
        print("\n| On the CPU | ms | The other, ms | Ratio |\n|---|--:|--:|--:|")
      end
      has_heading = true
      local own, other = table.unpack(harness.time({ row[3](table.unpack(row, 4)) }, 2, 7))
      print(
        ("| %s | %.3g | %.3g | %s |"):format(
          row[1],
          own * 1e3,
          other * 1e3,
          harness.cell(own / other, row[2])
        )
      )
    end
  end
  gp.set_device(device)
end
