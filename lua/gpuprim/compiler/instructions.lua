-- What each instruction does to a frame's state, except the calls, which are in interpreter.lua. frontend.lua lists the
-- instructions. One that may jump hands its states to frame:jump and returns true; the rest fall through.
local compat = require("gpuprim.compat")
local folding = require("gpuprim.compiler.folding")
local heap = require("gpuprim.compiler.heap")
local iterators = require("gpuprim.compiler.loops.iterators")
local mathematics = require("gpuprim.compiler.library.mathematics")
local misuse = require("gpuprim.compiler.misuse")
local objects = require("gpuprim.compiler.tables.objects")
local operators = require("gpuprim.compiler.operators")
local refuse = require("gpuprim.compiler.refuse")
local sequences = require("gpuprim.compiler.tables.sequences")
local states = require("gpuprim.compiler.states")
local tables = require("gpuprim.compiler.tables")
local values = require("gpuprim.compiler.values")

---@type table<gpuprim.Refusal, string>
local REFUSALS = {
  write_global = "an operator cannot write to a global, which is outside it; use a local, or a vector and gp.for_each",
  complex_number = "an operator cannot use a complex number; use two numbers",
  close_variable = "an operator cannot have a <close> variable; use a plain local",
}

---@type table<string, fun(frame: gpuprim.Frame, instruction: gpuprim.Instruction): boolean?>
local instructions = {}

---@param frame gpuprim.Frame
---@param instruction gpuprim.Instruction
---@return gpuprim.Value ...
local function sources(frame, instruction)
  local list = {}
  for k, source in ipairs(instruction.from) do
    list[k] = frame:read(source)
  end
  return compat.unpack(list)
end

---@param frame gpuprim.Frame
---@param instruction gpuprim.Instruction
---@param action string
---@return gpuprim.Node ...
local function operands(frame, instruction, action)
  local nodes = {}
  for k, source in ipairs(instruction.from) do
    nodes[k] = misuse.operand(frame.unit, frame.state, action, frame:read(source))
  end
  return compat.unpack(nodes)
end

function instructions.nop() end

function instructions.refuse(_, instruction)
  refuse(REFUSALS[instruction.reason])
end

function instructions.move(frame, instruction)
  frame:write(instruction.to, frame:read(instruction.from[1]))
end

function instructions.load_nil(frame, instruction)
  frame:write_list(instruction.to, instruction.count, {})
end

---@param frame gpuprim.Frame
---@return gpuprim.Value[]
local function varargs_of(frame)
  return table.move(frame.arguments, frame.proto.parameter_count + 1, #frame.arguments, 1, {})
end

function instructions.varargs(frame, instruction)
  local unit, list = frame.unit, varargs_of(frame)
  if instruction.from and instruction.from[1] then
    local object = frame:read(instruction.from[1])
    local count = misuse.operand(
      unit,
      frame.state,
      "count with",
      tables.index(unit, frame.state, object, values.string("n"))
    )
    local length = folding.evaluate(count, true) or -1
    if length < 0 then
      refuse("the field n of `...t` must be a small count, and the same for all elements; index `t` instead")
    end
    list = {}
    for k = 1, length do
      unit.budget:spend(k)
      list[k] = tables.index(unit, frame.state, object, frame.graph:known(k))
    end
  end
  frame:write_list(instruction.to, instruction.count, list)
end

function instructions.pack_varargs(frame, instruction)
  frame:write(instruction.to, objects.pack(frame.unit, frame.state, varargs_of(frame)))
end

function instructions.vararg(frame, instruction)
  local object = objects.pack(frame.unit, frame.state, varargs_of(frame))
  frame:write(instruction.to, tables.index(frame.unit, frame.state, object, sources(frame, instruction)))
end

function instructions.set_upvalue(frame, instruction)
  local upvalue = frame:upvalue(assert(instruction.upvalue))
  if not upvalue.cell then
    local name = upvalue.owner.proto.upvalues[upvalue.number].name
    local problem =
      "an operator cannot write to %s, which is outside it; use a local, a reduction, or gp.atomic"
    refuse(problem:format(name and "the upvalue '" .. name .. "'" or "an upvalue"))
  end
  heap.put(frame.graph, frame.state, upvalue.cell, heap.CONTENT, sources(frame, instruction))
end

function instructions.new_table(frame, instruction)
  local unit, graph = frame.unit, frame.graph
  local object = objects.new(unit, frame.state)
  for _, entry in ipairs(instruction.template or {}) do
    unit.budget:spend(1)
    objects.set(
      unit,
      frame.state,
      object,
      values.constant(graph, entry.key),
      values.constant(graph, entry.value)
    )
  end
  frame:write(instruction.to, object)
end

function instructions.set_list(frame, instruction)
  local object = frame:read(instruction.from[1])
  for k, value in ipairs(frame:read_list(instruction.first, instruction.size)) do
    objects.set(frame.unit, frame.state, object, frame.graph:known(instruction.key + k - 1), value)
  end
end

function instructions.store(frame, instruction)
  tables.store(frame.unit, frame.state, sources(frame, instruction))
end

function instructions.concatenate(frame, instruction)
  frame:write(
    instruction.to,
    operators.concatenate(frame.unit, frame:read_list(instruction.first, instruction.size))
  )
end

function instructions.compute(frame, instruction)
  frame:write(
    instruction.to,
    operators.arithmetic(frame.unit, frame.state, instruction.name, sources(frame, instruction))
  )
end

function instructions.bit_operator(frame, instruction)
  local node =
    mathematics.apply_bit(frame.graph, instruction.name, operands(frame, instruction, "compute with"))
  frame:write(instruction.to, node)
end

function instructions.logical_not(frame, instruction)
  local value = frame:read(instruction.from[1])
  sequences.note_test(frame.unit, value)
  frame:write(instruction.to, frame.graph:logical_not(values.truth(frame.graph, value)))
end

function instructions.index(frame, instruction)
  local owner, key = sources(frame, instruction)
  frame:write(instruction.to, tables.index(frame.unit, frame.state, owner, key))
  if instruction.count then -- a method's first argument
    frame:write(instruction.to + 1, owner)
  end
end

function instructions.length(frame, instruction)
  frame:write(instruction.to, tables.length(frame.unit, frame.state, frame:read(instruction.from[1])))
end

function instructions.closure(frame, instruction)
  frame:write(instruction.to, frame:make_closure(frame.proto.children[instruction.child]))
end

function instructions.close(frame, instruction)
  frame:close(instruction.first)
  return instruction.target and instructions.jump(frame, instruction)
end

function instructions.jump(frame, instruction)
  if instruction.to then
    instructions.move(frame, instruction)
  end
  frame:jump(instruction.target, frame.state)
  return true
end

---@param frame gpuprim.Frame
---@param instruction gpuprim.Instruction
---@param yes gpuprim.State?
---@param no gpuprim.State?
---@return true
local function take_branches(frame, instruction, yes, no)
  local target = assert(instruction.target)
  frame:jump(instruction.expects and frame.pc + 1 or target, yes)
  frame:jump(instruction.expects and target or frame.pc + 1, no)
  return true
end

function instructions.test(frame, instruction)
  local graph, value = frame.graph, frame:read(instruction.from[1])
  sequences.note_test(frame.unit, value)
  local yes, no = states.branch(graph, frame.state, values.truth(graph, value))
  local varies = value.kind == "mixed" or value.kind == "choice"
  if varies then
    frame:narrow(yes, value, values.narrow_by_truth(graph, value, true))
  end
  if value.kind == "mixed" or value.kind == "node" and values.node(value).class == "any" then
    frame:narrow(no, value, values.narrow_by_truth(graph, value, false))
  end
  local falls_through = instruction.expects and yes or not instruction.expects and no
  if falls_through and instruction.to then
    frame:write(instruction.to, values.narrow_by_truth(graph, value, instruction.expects), falls_through)
  end
  return take_branches(frame, instruction, yes, no)
end

function instructions.compare(frame, instruction)
  local unit, graph, a, b = frame.unit, frame.graph, sources(frame, instruction)
  local is_equality = instruction.name == "eq"
  local condition = is_equality and operators.equal(unit, frame.state, a, b)
    or operators.order(unit, frame.state, instruction.name, a, b)
  local yes, no = states.branch(graph, frame.state, condition)
  if b.kind == "mixed" or b.kind == "choice" then
    a, b = b, a
  end
  if is_equality and (a.kind == "mixed" or a.kind == "choice") then
    frame:narrow(b.kind == "nil" and no or b.kind == "node" and yes or nil, a, values.without_nil(graph, a))
  end
  return take_branches(frame, instruction, yes, no)
end

function instructions.ret(frame, instruction)
  local unit, results = frame.unit, frame:read_list(instruction.first, instruction.size)
  if frame.depth == 1 and unit.may_write then
    results = {}
  end
  -- Checked here, because after the returns are merged the error could name neither the line nor the value.
  for k, result in ipairs(frame.depth == 1 and results or {}) do
    if result.kind ~= "nil" or result.may_be_used then
      local present = misuse.require_value(unit, frame.state, "return", result)
      results[k] = present.kind == "mixed" and present or misuse.operand(unit, frame.state, "return", present)
    end
  end
  frame:return_values(results)
  return true
end

---@param node gpuprim.Node
---@return boolean
local function is_number(node)
  return node.form == "constant" and node.class == "number"
end

--- `rising` or `falling`, by the sign of a for loop's step.
---@param graph gpuprim.Graph
---@param step gpuprim.Node
---@param rising gpuprim.Node
---@param falling gpuprim.Node
---@return gpuprim.Node
local function by_direction(graph, step, rising, falling)
  return graph:where(
    is_number(step) and graph:constant(step.detail > 0) or graph:apply("gt", step, graph:constant(0)),
    rising,
    falling
  )
end

--- The preheader of a loop that counts, given its header. It jumps past the loop if that would not run at all. It
--- returns whether any path enters it, and leaves that in frame.state.
function instructions.enter_for(frame, instruction)
  local graph, state = frame.graph, frame.state
  local index, limit, step = operands(frame, instruction, "count with")
  if step.form ~= "constant" or step.detail == 0 then
    states.perform(graph, state, graph:apply("check_step", step))
  end
  if step.form ~= "constant" or compat.math_type(step.detail) ~= "integer" then -- a float step makes a float index
    index = graph:apply("where", graph.TRUE, index, step)
  end
  for k, node in ipairs({ index, limit, step }) do
    frame:write(instruction.from[k].register, node)
  end
  local enters = by_direction(graph, step, graph:apply("le", index, limit), graph:apply("ge", index, limit))
  if step == graph:constant(1) and is_number(index) and is_number(limit) and index.detail <= limit.detail then
    return true
  end
  local inside, outside = states.branch(graph, state, enters)
  frame:jump(instruction.target, outside)
  frame.state = inside or frame.state
  return inside ~= nil
end

instructions.for_begin = instructions.move

function instructions.for_end(frame, instruction)
  local graph = frame.graph
  local index, limit, step = operands(frame, instruction, "count with")
  local next = graph:apply("add", index, step)
  local goes_on = graph:apply("for_continues", index, limit)
  if step ~= graph:constant(1) then -- an index that wraps has passed the limit
    local rises = graph:logical_and(graph:apply("le", next, limit), graph:apply("ge", next, index))
    goes_on = by_direction(
      graph,
      step,
      rises,
      graph:logical_and(graph:apply("ge", next, limit), graph:apply("le", next, index))
    )
  end
  local back_edge, done = states.branch(graph, frame.state, goes_on)
  if back_edge then
    frame:write(instruction.to, next, back_edge)
  end
  frame:jump(instruction.target, back_edge)
  frame:jump(frame.pc + 1, done)
  return true
end

instructions.each_begin = iterators.begin_iteration

function instructions.each_end(frame, instruction)
  if frame.counted_lists[instruction.target] then
    return instructions.for_end(frame, instruction)
  end
  frame:jump(instruction.target, frame.state)
  return true
end

return instructions
