-- The primitives that the benchmark times. primitive_peers.cu has the same by the same name, and
-- takes the inputs and then the outputs.
local gp = require("gpuprim")

---@class bench.Case
---@field inputs any[]
---@field outputs any[]
---@field options table
---@field run function

---@class bench.Primitive
---@field name string
---@field remark string?
---@field peer "CUB"|"Thrust"
---@field limit number the target, as a multiple of the peer
---@field types string
---@field is_in_place boolean? the outputs must first be given the inputs
---@field prepare fun(type: string, length: integer): bench.Case

---@type bench.Primitive[]
local primitives = {}

local RANGES = { i32 = 1 << 31, i64 = math.maxinteger }

---@param type string
---@param length integer
---@return any
local function uninitialized(type, length)
  return gp.vector(type, length, gp.uninitialized)
end

--- Over the whole range of an integer type, or from -1 to 1.
---@param type string
---@param length integer
---@param seed integer?
---@return any
local function random(type, length, seed)
  local range = RANGES[type]
  return uninitialized(type, length):generate(
    range and gp.random.integer(seed or 1, -range, range - 1)
      or gp.random.uniform(seed or 1, -1, 1, { type = type })
  )
end

---@param inputs any[]
---@param outputs any[]
---@param options table
---@param algorithm function
---@return bench.Case
local function case(inputs, outputs, options, algorithm, ...)
  local arguments = { ... }
  arguments[#arguments + 1] = options
  local function run()
    algorithm(table.unpack(arguments))
  end
  return { inputs = inputs, outputs = outputs, options = options, run = run }
end

---@param name string
---@param peer "CUB"|"Thrust"
---@param limit number
---@param types string
---@param prepare fun(type: string, length: integer): bench.Case
---@return bench.Primitive
local function add(name, peer, limit, types, prepare)
  primitives[#primitives + 1] = { name = name, peer = peer, limit = limit, types = types, prepare = prepare }
  return primitives[#primitives]
end

add("sort", "CUB", 1.10, "i32 f32 i64 f64", function(type, length)
  local keys = uninitialized(type, length)
  return case({ random(type, length) }, { keys }, {}, gp.sort, keys)
end).is_in_place =
  true

add("sort_by_key", "CUB", 1.10, "i32 f32 i64", function(type, length)
  local keys, values = uninitialized(type, length), uninitialized(type, length)
  return case(
    { random(type, length), random(type, length, 2) },
    { keys, values },
    {},
    gp.sort_by_key,
    keys,
    values
  )
end).is_in_place =
  true

add("copy_if", "CUB", 1, "i32 i64", function(type, length)
  local x, out, count = random(type, length), uninitialized(type, length), uninitialized("i32", 1)
  return case({ x }, { out, count }, { out = out, count = count }, gp.copy_if, x, gp._1:gt(0))
end)

for _, mean_run in ipairs({ 4, 1000 }) do
  local remark = ", runs of " .. mean_run

  ---@param type string
  ---@param length integer
  ---@return any
  local function runs(type, length)
    return gp.range(length):transform_inclusive_scan(
      gp.random.uniform(2):lt(1 / mean_run),
      { out = uninitialized(type, length) }
    )
  end

  add("unique", "CUB", 1, "i32 i64", function(type, length)
    local x, out, count = runs(type, length), uninitialized(type, length), uninitialized("i32", 1)
    return case({ x }, { out, count }, { out = out, count = count }, gp.unique, x)
  end).remark =
    remark

  add("reduce_by_key", "CUB", 1, "i32 f32 i64", function(type, length)
    -- Small whole numbers, whose sums do not depend on the order.
    local keys, values = runs(type, length), uninitialized(type, length):generate(gp.random.integer(3, 0, 99))
    local distinct, sums, count =
      uninitialized(type, length), uninitialized(type, length), uninitialized("i32", 1)
    local options = { out = gp.zip(distinct, sums), count = count }
    return case({ keys, values }, { distinct, sums, count }, options, gp.reduce_by_key, keys, values)
  end).remark =
    remark

  add("run_length_encode", "CUB", 1, "i32 i64", function(type, length)
    local x, values, lengths, count =
      runs(type, length), uninitialized(type, length), uninitialized("i32", length), uninitialized("i32", 1)
    local options = { out = gp.zip(values, lengths), count = count }
    return case({ x }, { values, lengths, count }, options, gp.run_length_encode, x)
  end).remark =
    remark
end

add("histogram", "CUB", 1.25, "u8 i32 f32", function(type, length)
  local x, counts =
    uninitialized(type, length):generate(gp.random.integer(1, 0, 255)), uninitialized("i32", 256)
  return case({ x }, { counts }, { out = counts }, gp.histogram, x, 256, 0, 256)
end)

add("merge", "CUB", 1.25, "i32 f32 i64", function(type, length)
  local a, b, out =
    random(type, length // 2):sort(), random(type, length // 2, 2):sort(), uninitialized(type, length)
  return case({ a, b }, { out }, { out = out }, gp.merge, a, b)
end)

for _, is_sorted in ipairs({ false, true }) do
  add("lower_bound", "Thrust", 1.25, "i32 f32", function(type, length)
    local sorted, needles, out =
      random(type, length):sort(), random(type, length, 2), uninitialized("i64", length)
    needles = is_sorted and needles:sort() or needles
    return case({ sorted, needles }, { out }, { out = out }, gp.lower_bound, sorted, needles)
  end).remark = is_sorted
      and ", sorted needles"
    or ", random needles"
end

add("min_element", "CUB", 1.25, "i32 f32 i64", function(type, length)
  local x, index, value = random(type, length), uninitialized("i64", 1), uninitialized(type, 1)
  return case({ x }, { index, value }, { out = gp.zip(index, value) }, gp.min_element, x)
end)

for _, seed in ipairs({ false, 1 }) do
  add("scatter", "Thrust", 1.25, "i32 i64", function(type, length)
    local x, indices, dst =
      random(type, length), uninitialized("i32", length):generate(gp._1), uninitialized(type, length)
    return case(
      { x, seed and indices:shuffle(seed) or indices },
      { dst },
      { unique = true },
      gp.scatter,
      x,
      indices,
      dst
    )
  end).remark = seed
      and ", shuffled"
    or ", in order"
end

return primitives
