-- The benchmark's table of sorts, compactions, searches and the like, each beside one peer.
local gp = require("gpuprim")
local harness = require("bench.harness")
local peers = require("peers")
local primitives = require("bench.primitives")

local CALLS_BY_SIZE = { { 24, 30 }, { 28, 3 } } -- log2 of the number of elements
local MEMORY_LIMIT = 1.10
local LEAST_BYTES = 512 -- what a peer that needs none is counted as: a stream's smallest scratch

---@param label string
---@param case bench.Case
---@param ours function
---@param theirs function
local function check(label, case, ours, theirs)
  local results = {}
  for _, run in ipairs({ ours, theirs }) do
    for _, output in ipairs(case.outputs) do
      output:fill(77)
    end
    peers.finish()
    run()
    peers.finish()
    for k, output in ipairs(case.outputs) do
      results[k] = results[k] or output:clone()
    end
  end
  for k, output in ipairs(case.outputs) do
    local result <close> = results[k]
    assert(
      peers.differences(result, output, 0) == 0,
      ("%s: output %d differs from the peer's"):format(label, k)
    )
  end
end

--- The most memory that a call takes on a new stream, which has no scratch yet.
---@param case bench.Case
---@return integer bytes
local function extra_memory(case)
  collectgarbage()
  local stream = gp.stream()
  return peers.peak_memory(case.outputs[1], function()
    case.options.stream = stream
    case.run()
    case.options.stream = nil
  end)
end

---@param primitive bench.Primitive
---@param type string
---@param size integer
---@param calls integer
local function measure(primitive, type, size, calls)
  local label = ("%s%s | %s | 2^%d"):format(primitive.name, primitive.remark or "", type, size)
  if not harness.is_chosen(label) then
    return
  end
  local case = primitive.prepare(type, 1 << size)
  local vectors = table.move(case.outputs, 1, #case.outputs, #case.inputs + 1, { table.unpack(case.inputs) })
  local peer, peer_bytes = peers.prepare_primitive(primitive.name, table.unpack(vectors))
  local contenders = { gpuprim = case.run, peer = peer }
  if primitive.is_in_place then -- each call gets unsorted input, and the time for that is taken off
    local restore = peers.prepare_primitive("restore", table.unpack(vectors))
    for name, run in pairs(contenders) do
      contenders[name] = function()
        restore()
        peers.finish()
        run()
        peers.finish()
      end
    end
    contenders.restore = function()
      restore()
      peers.finish()
    end
  end
  check(label, case, contenders.gpuprim, contenders.peer)
  local seconds, bytes = harness.time(contenders, calls), extra_memory(case)
  local ours, theirs = seconds.gpuprim - (seconds.restore or 0), seconds.peer - (seconds.restore or 0)
  local memory = harness.cell(bytes / math.max(peer_bytes, LEAST_BYTES), MEMORY_LIMIT)
  local row = "| %s | %.1f | %s | %s | %d | %d | %s |"
  print(
    row:format(
      label,
      ours * 1e6,
      primitive.peer,
      harness.cell(ours / theirs, primitive.limit),
      bytes,
      peer_bytes,
      memory
    )
  )
  for _, vector in ipairs(vectors) do
    vector:free()
  end
end

return function()
  print(
    "\n| Work | Type | Elements | gpuprim, µs | Peer | gpuprim / peer | Extra bytes | The peer's | Ratio |"
  )
  print("|---|---|---|--:|---|--:|--:|--:|--:|")
  for _, primitive in ipairs(primitives) do
    for type in primitive.types:gmatch("%S+") do
      for _, size in ipairs(CALLS_BY_SIZE) do
        measure(primitive, type, size[1], size[2])
      end
    end
  end
  print()
end
