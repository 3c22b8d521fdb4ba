-- Set operations, and merges by a comparison: on a GPU beside Thrust and CUB, and on the CPU beside the plain
-- Lua loop.
local gp = require("gpuprim")
local harness = require("bench.harness")

local NAMES = { "set_union", "set_intersection", "set_difference", "set_symmetric_difference" }
local GPU_LENGTH, CPU_LENGTH, GPU_LIMIT = 1 << 24, 1 << 20, 1.2

---@param type string
---@param length integer
---@param greatest integer
---@param seed integer
---@return any
local function sorted_random(type, length, greatest, seed)
  return gp.vector(type, length, gp.uninitialized):generate(gp.random.integer(seed, 0, greatest)):sort()
end

--- Each gives two sorted vectors of a type, of which the first has this length.
---@type table<string, fun(type: string, length: integer): any, any>
local INPUTS = {
  ["multiples of 2 and 3"] = function(type, length)
    return gp.range(2, 2 * length, 2):cast(type), gp.range(3, 3 * length, 3):cast(type)
  end,
  random = function(type, length)
    return sorted_random(type, length, 2 * length, 1), sorted_random(type, length, 2 * length, 2)
  end,
  ["200 distinct keys"] = function(type, length)
    return sorted_random(type, length, 199, 1), sorted_random(type, length, 199, 2)
  end,
  ["1,000 in b"] = function(type, length)
    return sorted_random(type, length, 2 * length, 1), sorted_random(type, 1000, 2 * length, 2)
  end,
}

---@param a any
---@param b any
---@return boolean
local function less(a, b)
  return a < b
end

---@param a any
---@param b any
---@return boolean
local function greater(a, b)
  return a > b
end

--- Other ways to give the same inputs. Each returns the arguments before the options.
---@type table<string, fun(a: any, b: any): any[]>
local FORMS = {
  views = function(a, b)
    return { a:map(gp._1 + 0), b:map(gp._1 + 0) }
  end,
  ["by a comparison"] = function(a, b)
    return { a, b, less }
  end,
}

---@alias bench.SetRow { name: string, type: string, input: string, form: string?, limit: number? }

---@type bench.SetRow[]
local ROWS = {}
for _, input in ipairs({ "multiples of 2 and 3", "random" }) do
  for _, name in ipairs(NAMES) do
    ROWS[#ROWS + 1] = { name = name, type = "i32", input = input, limit = GPU_LIMIT }
  end
end
ROWS[#ROWS + 1] = { name = "set_union", type = "i32", input = "200 distinct keys" }
ROWS[#ROWS + 1] = { name = "set_union", type = "i32", input = "1,000 in b" }
ROWS[#ROWS + 1] = { name = "set_union", type = "u8", input = "200 distinct keys" }
ROWS[#ROWS + 1] = { name = "set_union", type = "f32", input = "random" }
ROWS[#ROWS + 1] = { name = "set_union", type = "i64", input = "random" }
ROWS[#ROWS + 1] = { name = "set_union", type = "i32", input = "random", form = "views" }
ROWS[#ROWS + 1] = { name = "set_union", type = "i32", input = "random", form = "by a comparison" }

local GPU_ONLY_ROWS = {
  { name = "set_union_by_key", type = "i32", input = "random" },
  { name = "merge", type = "i32", input = "random", form = "by a comparison" },
}

---@param row bench.SetRow
---@param device string
---@return string
local function label_of(row, device)
  return ("%s%s | %s | %s | %s"):format(
    row.name,
    row.form and ", " .. row.form or "",
    row.type,
    row.input,
    device
  )
end

--- Like Thrust's, our set operations wait for the result's length.
---@param row bench.SetRow
---@return function ours
---@return function peer
---@return any[] outputs
local function gpu_contenders(row)
  local a, b = INPUTS[row.input](row.type, GPU_LENGTH)
  local outputs = { gp.vector(row.type, #a + #b) }
  local arguments, vectors = row.form and FORMS[row.form](a, b) or { a, b }, { a, b, outputs[1] }
  if row.name == "merge" then
    arguments = { a:sort({ descending = true }), b:sort({ descending = true }), greater }
  elseif row.name == "set_union_by_key" then
    arguments[3], arguments[4] = gp.range(#a):cast("i32"), gp.range(-#b, -1):cast("i32")
    outputs[2] = gp.vector("i32", #a + #b)
    vectors[4], vectors[5], vectors[6] = arguments[3], arguments[4], outputs[2]
  end
  arguments[#arguments + 1] = { out = outputs[2] and gp.zip(outputs[1], outputs[2]) or outputs[1] }
  local peer = require("peers.set_operations")(row.name, table.unpack(vectors))
  return function()
    return gp[row.name](table.unpack(arguments)), vectors -- the peer has only the vectors' addresses
  end,
    peer,
    outputs
end

---@param row bench.SetRow
local function time_on_gpu(row)
  local label = label_of(row, "GPU, twice 2^24")
  if not harness.is_chosen(label) then
    return
  end
  local ours, peer, outputs = gpu_contenders(row)
  ours()
  local found = {}
  for k, output in ipairs(outputs) do
    found[k] = output:clone()
    output:fill(0)
  end
  harness.finish()
  peer()
  harness.finish()
  for k, output in ipairs(outputs) do
    assert(found[k]:equal(output), label .. ": the results differ")
  end
  local seconds = harness.time({ ours = ours, peer = peer }, 5)
  local ratio = harness.cell(seconds.ours / seconds.peer, row.limit)
  local name = row.name == "merge" and "CUB" or "Thrust"
  print(("| %s | %.3f | %s | %.3f | %s |"):format(label, seconds.ours * 1e3, name, seconds.peer * 1e3, ratio))
  collectgarbage()
end

---@param name string
---@param a number[]
---@param b number[]
---@return number[]
local function plain_loop(name, a, b)
  local keeps_a, keeps_b =
    name ~= "set_intersection", name == "set_union" or name == "set_symmetric_difference"
  local keeps_matched = name == "set_union" or name == "set_intersection"
  local result, count, i, j, a_length, b_length = {}, 0, 1, 1, #a, #b
  while i <= a_length and j <= b_length do
    local x, y, is_kept = a[i], b[j], keeps_matched
    if x < y then
      i, is_kept = i + 1, keeps_a
    elseif y < x then
      j, is_kept, x = j + 1, keeps_b, y
    else
      i, j = i + 1, j + 1
    end
    if is_kept then
      count = count + 1
      result[count] = x
    end
  end
  table.move(a, i, keeps_a and a_length or 0, count + 1, result)
  return table.move(b, j, keeps_b and b_length or 0, #result + 1, result)
end

---@param row bench.SetRow
local function time_on_cpu(row)
  local label = label_of(row, "CPU, twice 2^20")
  if not harness.is_chosen(label) then
    return
  end
  local a, b = INPUTS[row.input](row.type, CPU_LENGTH)
  a, b = a:to("cpu"), b:to("cpu")
  local arguments, a_list, b_list = row.form and FORMS[row.form](a, b) or { a, b }, a:totable(), b:totable()
  local function ours()
    return gp[row.name](table.unpack(arguments))
  end
  local function plain()
    return plain_loop(row.name, a_list, b_list)
  end
  assert(ours():equal(gp.vector(row.type, plain(), { device = "cpu" })), label .. ": the results differ")
  local seconds = harness.time({ ours = ours, plain = plain }, 1, 3)
  local ratio = harness.cell(seconds.ours / seconds.plain, 1)
  print(("| %s | %.3f | Lua | %.3f | %s |"):format(label, seconds.ours * 1e3, seconds.plain * 1e3, ratio))
end

return function()
  print("\n| Work | Type | Input | Where | gpuprim, ms | Peer | The peer, ms | gpuprim / peer |")
  print("|---|---|---|---|--:|---|--:|--:|")
  for _, rows in ipairs(harness.has_gpu and { ROWS, GPU_ONLY_ROWS } or {}) do
    for _, row in ipairs(rows) do
      time_on_gpu(row)
    end
  end
  for _, row in ipairs(ROWS) do
    time_on_cpu(row)
  end
  print()
end
