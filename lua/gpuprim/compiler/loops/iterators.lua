-- The generic for, and the iterators of ipairs and pairs. Any other iterator is called as Lua would call it.
local arrays = require("gpuprim.compiler.tables.arrays")
local heap = require("gpuprim.compiler.heap")
local misuse = require("gpuprim.compiler.misuse")
local objects = require("gpuprim.compiler.tables.objects")
local refuse = require("gpuprim.compiler.refuse")
local sequences = require("gpuprim.compiler.tables.sequences")
local snapshots = require("gpuprim.compiler.tables.snapshots")
local states = require("gpuprim.compiler.states")
local tables = require("gpuprim.compiler.tables")
local values = require("gpuprim.compiler.values")

local iterators = {}

iterators.NEXT_ENTRY = {
  kind = "built_in",
  ---@param call gpuprim.LibraryCall
  compile = function(call)
    local graph, key = call.graph, call:apply("add", call:operand(2), 1)
    local value = tables.entry(call.unit, call.state, call:argument(1), key)
    sequences.note_test(call.unit, value)
    local is_present = value.kind == "undefined" and graph.FALSE or values.presence(graph, value)
    return values.optional(graph, is_present, key), values.without_nil(graph, value)
  end,
}

--- The keys of a table that the operator has made: its numbers in rising order, and then the others.
---@param call gpuprim.LibraryCall
---@param object gpuprim.Value
---@return any[]
local function list_keys(call, object)
  local state = call.state
  if object.kind ~= "object" or arrays.is_attached(state, object) then
    refuse("in an operator, pairs cannot take a table that the data chooses or indexes; use ipairs")
  end
  local keys = objects.numeric_keys(state, object)
  for _, key in ipairs(heap.keys(state, object)) do
    if type(key) == "string" or type(key) == "boolean" then
      keys[#keys + 1] = key
    end
  end
  return keys
end

---@param call gpuprim.LibraryCall of pairs
---@return gpuprim.Value iterator
local function over_own_fields(call)
  local object = call:argument(1)
  local keys = list_keys(call, object)
  local function compile(step)
    local graph, control, position = step.graph, step:argument(2), 0
    local previous = control.kind ~= "nil" and objects.constant_key(step.unit, control)
    for k, key in ipairs(control.kind ~= "nil" and keys or {}) do
      position = key == previous and k or position
    end
    for k = position + 1, #keys do
      local value = states.narrowed(step.state, heap.get(step.state, object, keys[k]))
      if values.presence(graph, value) == graph.TRUE then
        return type(keys[k]) == "number" and graph:known(keys[k]) or values.constant(graph, keys[k]), value
      elseif value.kind ~= "nil" then
        refuse(
          "in an operator, pairs cannot visit a field that only some elements have; test that field by name"
        )
      end
    end
    return values.NIL
  end
  return { kind = "built_in", compile = compile, is_unrolled = true }
end

-- Each is an iteration of an unrolled loop.
local MAX_CAPTURED_KEYS = 64

---@type gpuprim.Derivation
local KEYS = {
  label = "keys",
  compute = function(raw)
    return snapshots.keys(raw, MAX_CAPTURED_KEYS)
  end,
}

---@type gpuprim.Derivation
local COUNT = {
  label = "count",
  compute = function(keys)
    return #keys
  end,
}

--- The keys are captures, so the order is the one that this Lua has in each call.
---@param call gpuprim.LibraryCall of pairs
---@return gpuprim.Value? iterator none if the table is a list
local function over_captured_fields(call)
  local captures, owner, position_of = call.unit.captures, call:argument(1), {}
  local keys = captures:derive(owner, KEYS)
  if keys.kind == "nil" then
    return nil
  end
  local count = captures:fact(keys, COUNT)
  if count > MAX_CAPTURED_KEYS then
    refuse(
      ("in an operator, pairs takes a list, or a table of up to %d keys; use ipairs"):format(
        MAX_CAPTURED_KEYS
      )
    )
  end
  local function compile(step)
    local position = (position_of[step:argument(2)] or 0) + 1
    if position > count then
      return values.NIL
    end
    local key = captures:derive(keys, {
      label = "key " .. position,
      compute = function(raw)
        return raw[position]
      end,
    })
    position_of[key] = position
    return key, captures:field(owner --[[@as gpuprim.Capture]], key.raw, key)
  end
  return { kind = "built_in", compile = compile, is_unrolled = true }
end

---@param call gpuprim.LibraryCall
---@return gpuprim.Value, gpuprim.Value, gpuprim.Value
function iterators.compile_pairs(call)
  local owner = call:argument(1)
  if
    values.presence(call.graph, tables.metamethod(call.unit, call.state, owner, "__pairs"))
    ~= call.graph.FALSE
  then
    refuse("in an operator, pairs cannot take a table with __pairs; call its iterator")
  end
  local iterator = (owner.kind == "table" and over_captured_fields or over_own_fields)(call)
  return iterator or iterators.NEXT_ENTRY, owner, iterator and values.NIL or call.graph:known(0)
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param list gpuprim.Value
---@return gpuprim.Value? none unless the list cannot change while the loop runs
local function count_entries(unit, state, list)
  local internal = unit.internal
  if list.kind == "table" or list.kind == "element" then
    return tables.derive(unit, list, "count", function(raw)
      return snapshots.count(internal, raw)
    end)
  end
  return (list.kind == "sequence" or list.kind == "row" or list.kind == "array")
      and tables.length(unit, state, list)
    or nil
end

--- Decides how a generic for runs. If it only counts, its three registers become those of a numeric for.
---@param frame gpuprim.Frame
---@param header gpuprim.Instruction
---@return "counted"|"unrolled"|"called"
function iterators.prepare(frame, header)
  local unit, graph, from = frame.unit, frame.graph, assert(header.from)
  local control, list, iterator = frame:read(from[1]), frame:read(from[2]), frame:read(from[3])
  frame.counted_lists[frame.pc] = nil
  if iterator ~= iterators.NEXT_ENTRY or control ~= graph:known(0) then
    return (iterator --[[@as table]]).is_unrolled and "unrolled" or "called"
  end
  local options = values.options(graph, misuse.require_value(unit, frame.state, "iterate over", list))
  local count = #options == 1 and count_entries(unit, frame.state, options[1].value)
  if not count then
    for _, option in ipairs(options) do
      local is_plain = option.value.kind == "object" and not arrays.is_attached(frame.state, option.value)
      if not is_plain then
        return "called"
      end
    end
    return "unrolled"
  end
  frame.counted_lists[frame.pc] = options[1].value
  for k, value in ipairs({ graph:constant(1), count, graph:constant(1) }) do
    frame:write(from[k].register, value)
  end
  return "counted"
end

--- Runs an each_begin.
---@param frame gpuprim.Frame
---@param header gpuprim.Instruction
---@return true? has_jumped
function iterators.begin_iteration(frame, header)
  local unit, graph, from, list = frame.unit, frame.graph, assert(header.from), frame.counted_lists[frame.pc]
  local control, first, count = frame:read(from[1]), header.to + header.gap, header.count - header.gap
  if list then
    local value = count > 1 and values.without_nil(graph, tables.entry(unit, frame.state, list, control))
      or nil
    frame:write_list(first, count, { control, value })
    return nil
  end
  local results = unit.call(unit, frame.state, frame:read(from[3]), { frame:read(from[2]), control })
  if not results then
    frame:return_values(nil)
    return true
  end
  local key = results[1] or values.NIL
  local is_present = key.kind == "undefined" and graph.FALSE or values.presence(graph, key)
  local goes_on, ends = states.branch(graph, frame.state, is_present)
  frame:jump(assert(header.target), ends)
  if goes_on then
    frame.state = goes_on
    for k, value in ipairs(results) do
      results[k] = (k == 1 or values.presence(graph, value) == is_present)
          and values.without_nil(graph, value)
        or value
    end
    frame:write(header.to, results[1])
    frame:write_list(first, count, results)
    frame:jump(frame.pc + 1, goes_on)
  end
  return true
end

return iterators
