-- Reads and writes of captured sequences: their elements, their rows, and the functions of gp.atomic.
local heap = require("gpuprim.compiler.heap")
local misuse = require("gpuprim.compiler.misuse")
local refuse = require("gpuprim.compiler.refuse")
local states = require("gpuprim.compiler.states")
local values = require("gpuprim.compiler.values")

local sequences = {}

--- An element, or on the way to one a row.
---@class gpuprim.Place
---@field sequence gpuprim.Value the capture
---@field indices gpuprim.Node[]
---@field axes integer
---@field parts integer

---@param owner gpuprim.Value a sequence or a row
---@param index gpuprim.Node?
---@return gpuprim.Place
local function place_in(owner, index)
  local sequence, given = owner.base or owner, owner.indices or {}
  local axes, parts = sequence.signature:match("(%d+) (%d+)")
  local indices = table.move(given, 1, #given, 1, {})
  indices[#indices + 1] = index
  return { sequence = sequence, indices = indices, axes = tonumber(axes or 1), parts = tonumber(parts or 1) }
end

---@param place gpuprim.Place
---@return gpuprim.Value
local function row_at(place)
  return { kind = "row", base = place.sequence, name = place.sequence.name, indices = place.indices }
end

--- In a function that may write, each read is a node of its own, which keeps its place among the writes.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param place gpuprim.Place
---@param is_optional boolean?
---@return gpuprim.Node
local function new_read(unit, state, place, is_optional)
  local graph, capture, operands = unit.graph, place.sequence.capture, place.indices
  if unit.may_write then
    operands = table.move(operands, 1, #operands, 2, { states.guard(graph, state) })
  end
  local node = (unit.may_write or is_optional) and graph:fresh("at", capture, operands, "any")
    or graph:node("at", capture, operands, "any")
  node.text, node.result_count = place.sequence.name, place.parts
  node.is_ordered, node.is_optional = unit.may_write, is_optional
  return node
end

---@param graph gpuprim.Graph
---@param read gpuprim.Node
---@param part integer
---@return gpuprim.Node
local function part_of(graph, read, part)
  return read.result_count == 1 and read or graph:node("result", part, { read }, "any")
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param place gpuprim.Place
---@param site string?
---@return gpuprim.Value
local function read_element(unit, state, place, site)
  local graph, is_optional = unit.graph, unit.decisions.optional_reads[site]
  local read = new_read(unit, state, place, is_optional)
  local value = place.parts == 1 and read or heap.new_object(graph, state, {})
  for part = 1, place.parts do
    local node = states.perform(graph, state, part_of(graph, read, part))
    if value ~= read then
      heap.put(graph, state, value, part, node)
    end
  end
  if is_optional then
    local check = graph:fresh("at", place.sequence.capture, place.indices, "any")
    check.text, check.result_count = read.text, place.parts
    return values.optional(graph, values.presence(graph, row_at(place)), value, nil, part_of(graph, check, 1))
  elseif site then
    value.read_sites = value.read_sites or {}
    value.read_sites[site] = true
  end
  return value
end

---@param name string
---@return string
function sequences.why_no_method(name)
  local problem = "an operator cannot use the method '%s'; write v[i] or #v, or a function of math or gp.op, "
    .. "or call it before and keep its result in a local"
  return problem:format(name:sub(1, 40))
end

--- Reads owner[key]. Outside the sequence that faults at once, unless the function goes on to test what it has read.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param owner gpuprim.Value
---@param key gpuprim.Value
---@return gpuprim.Value
function sequences.index(unit, state, owner, key)
  if key.kind == "string" then
    local name = unit.captures:text_of(key)
    local method = unit.intrinsics["v:" .. name]
    return method and { kind = "built_in", compile = method, name = name }
      or refuse(sequences.why_no_method(name))
  end
  local place = place_in(owner, misuse.operand(unit, state, "index with", key))
  return #place.indices < place.axes and row_at(place) or read_element(unit, state, place, unit.frame:site())
end

--- As gp.op.at, which counts the flat elements and always faults outside them.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param owner gpuprim.Value
---@param index gpuprim.Node
---@return gpuprim.Value
function sequences.at(unit, state, owner, index)
  local place = place_in(owner, index)
  if owner.kind == "row" and #place.indices < place.axes then
    refuse("gp.op.at takes a whole sequence, or one row; write m[z][y][x]")
  end
  return read_element(unit, state, place, nil)
end

--- Called for a value that the function tests for nil. If that is an element, it is compiled again as one that may be.
---@param unit gpuprim.Unit
---@param value gpuprim.Value
function sequences.note_test(unit, value)
  for site in pairs(value.read_sites or {}) do
    unit.is_outdated = unit.is_outdated or not unit.decisions.optional_reads[site]
    unit.decisions.optional_reads[site] = true
  end
end

--- The length along each of the axes that are left.
---@param graph gpuprim.Graph
---@param owner gpuprim.Value
---@return gpuprim.Node[]
function sequences.lengths(graph, owner)
  local place, lengths = place_in(owner), {}
  for axis = #place.indices, place.axes - 1 do
    local operands = { axis > 0 and graph:constant(axis) or nil }
    lengths[#lengths + 1] = graph:node("length", place.sequence.capture, operands, "number")
  end
  return lengths
end

--- Does owner[key] = value, or combines the value into that element.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param owner gpuprim.Value
---@param key gpuprim.Value
---@param value gpuprim.Value
---@param atomic string? the name of the function of gp.atomic
---@return gpuprim.Node write
function sequences.write(unit, state, owner, key, value, atomic)
  local graph, place = unit.graph, place_in(owner, misuse.operand(unit, state, "index with", key))
  if not unit.may_write then
    refuse("only the function of gp.for_each can write to a vector; use that, or return the value")
  elseif #place.indices < place.axes then
    refuse(
      atomic and ("give gp.atomic.%s a row of the shape: (m[y], x, value)"):format(atomic)
        or "a row cannot be assigned to; write m[y][x] = value"
    )
  end
  local operands = table.move(place.indices, 1, #place.indices, 2, {})
  for part = 1, place.parts do -- as outside an operator, a zip takes a list, or one value for all its parts
    local is_list = place.parts > 1 and not values.is_scalar(value)
    local own = is_list and unit.index(unit, state, value, graph:known(part)) or value
    operands[1 + #place.indices + part] = misuse.operand(unit, state, "store", own)
  end
  operands[1] = states.guard(graph, state)
  local write = graph:operation("write", operands, "boolean")
  write.subject, write.text, write.variety = place.sequence.capture, place.sequence.name, atomic
  unit.last_write = write.id
  return states.perform(graph, state, write)
end

return sequences
