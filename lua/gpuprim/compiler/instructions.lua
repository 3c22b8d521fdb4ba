-- What each instruction does to a frame's state. One that may jump hands its states to frame.go and returns
-- true; the rest go on to the next instruction.
local Frame = require("gpuprim.compiler.frame")
local library = require("gpuprim.compiler.library")
local states = require("gpuprim.compiler.states")
local values = require("gpuprim.compiler.values")

---@type table<string, fun(frame: gpuprim.Frame, instruction: gpuprim.Instruction): boolean?>
local instructions = {}

---@param frame gpuprim.Frame
---@param instruction gpuprim.Instruction
---@param action string
---@return gpuprim.Node ...
local function operands(frame, instruction, action)
  local nodes = {}
  for k, source in ipairs(instruction.from) do
    nodes[k] = values.operand(frame.graph, frame:read(source), action)
  end
  return table.unpack(nodes)
end

function instructions.pass() end

function instructions.refuse(_, instruction)
  values.refuse(instruction.name)
end

function instructions.move(frame, instruction)
  frame:write(instruction.to, frame:read(instruction.from[1]))
end

function instructions.clear(frame, instruction)
  frame:write_list(instruction.to, instruction.count, {})
end

function instructions.varargs(frame, instruction)
  local all, named = frame.arguments, frame.proto.parameter_count
  frame:write_list(instruction.to, instruction.count, table.move(all, named + 1, #all, 1, {}))
end

function instructions.compute(frame, instruction)
  local node =
    library.compute(frame.graph, frame.state, instruction.name, operands(frame, instruction, "compute with"))
  frame:write(instruction.to, node)
end

function instructions.negate(frame, instruction)
  frame:write(
    instruction.to,
    frame.graph:negation(values.truth(frame.graph, frame:read(instruction.from[1])))
  )
end

function instructions.index(frame, instruction)
  local owner, key = frame:read(instruction.from[1]), frame:read(instruction.from[2])
  if owner.kind == "table" then
    frame:write(instruction.to, frame.unit.captures:field(owner --[[@as gpuprim.Capture]], key))
  elseif owner.signature == "boolean" then
    values.refuse(
      ("cannot index the boolean '%s'; to switch a branch off, use nil rather than false"):format(
        owner.name or "?"
      )
    )
  elseif key.kind == "string" and (owner.kind == "sequence" or owner.kind == "node") then
    values.refuse(
      ("an operator cannot use the method '%s'; write v[i] or #v, or a function of math or gp.op"):format(
        key.raw:sub(1, 40)
      )
    )
  else
    frame:write(instruction.to, library.element(frame.graph, frame.state, owner, key))
  end
  if instruction.count then -- a method's first argument
    frame:write(instruction.to + 1, owner)
  end
end

function instructions.length(frame, instruction)
  local owner = frame:read(instruction.from[1])
  if owner.kind == "table" then
    frame:write(instruction.to, frame.unit.captures:length(owner --[[@as gpuprim.Capture]]))
  elseif owner.kind == "sequence" then
    frame:write(instruction.to, frame.graph:node("length", owner.capture, {}, "number"))
  else
    values.refuse_to("take the length of", owner)
  end
end

function instructions.closure(frame, instruction)
  frame:write(instruction.to, frame:make_closure(frame.proto.children[instruction.first]))
end

function instructions.close(frame, instruction)
  local registers, closed = frame.state.registers, {}
  for register = 0, instruction.first - 1 do
    registers[register] = registers[register] and frame:close(registers[register], instruction.first, closed)
  end
end

function instructions.jump(frame, instruction)
  if instruction.to then
    instructions.move(frame, instruction)
  end
  frame.go(instruction.target, frame.state)
  return true
end

---@param frame gpuprim.Frame
---@param instruction gpuprim.Instruction
---@param yes gpuprim.State?
---@param no gpuprim.State?
---@return true
local function follow_test(frame, instruction, yes, no)
  frame.go(instruction.expects and frame.pc + 1 or instruction.target, yes)
  frame.go(instruction.expects and instruction.target or frame.pc + 1, no)
  return true
end

function instructions.test(frame, instruction)
  local graph, value = frame.graph, frame:read(instruction.from[1])
  local yes, no = states.branch(graph, frame.state, values.truth(graph, value))
  if value.kind == "mixed" then
    frame:narrow(yes, value, values.tested(graph, value, true))
  end
  if value.kind == "mixed" or value.kind == "node" and values.node(value).class == "any" then
    frame:narrow(no, value, values.tested(graph, value, false))
  end
  local keeping = instruction.expects and yes or not instruction.expects and no
  if keeping and instruction.to then
    keeping.registers[instruction.to] = values.tested(graph, value, instruction.expects)
  end
  return follow_test(frame, instruction, yes, no)
end

function instructions.compare(frame, instruction)
  local graph = frame.graph
  if instruction.name ~= "eq" then
    local condition = graph:apply(instruction.name, operands(frame, instruction, "compare"))
    return follow_test(frame, instruction, states.branch(graph, frame.state, condition))
  end
  local a, b = frame:read(instruction.from[1]), frame:read(instruction.from[2])
  local yes, no = states.branch(graph, frame.state, values.equal(graph, a, b))
  if b.kind == "mixed" then
    a, b = b, a
  end
  if a.kind == "mixed" and b.kind ~= "mixed" then
    frame:narrow(b.kind == "nil" and no or b.kind == "node" and yes or nil, a, values.present(graph, a))
  end
  return follow_test(frame, instruction, yes, no)
end

---@param frame gpuprim.Frame
---@param results gpuprim.Value[]? none after a loop without end
---@return true
local function leave(frame, results)
  local state = frame.state
  frame.go(Frame.RETURN, {
    registers = results or {},
    top = results and #results or 0,
    path = state.path,
    effect = state.effect,
    is_endless = not results,
  })
  return true
end

function instructions.leave(frame, instruction)
  local results, closed = frame:read_list(instruction.first, instruction.size), {}
  for k, result in ipairs(results) do
    if frame.depth == 1 and not values.is_scalar(result) then -- a merge would lose its line and its kind
      values.refuse_to("return", result)
    end
    results[k] = frame:close(result, 0, closed)
  end
  return leave(frame, results)
end

function instructions.call(frame, instruction)
  local arguments = frame:read_list(instruction.first, instruction.size)
  local callee = table.remove(arguments, 1)
  local results = frame.unit.call(frame.state, callee, arguments, frame.effect_before[instruction.first])
  if not results then
    return leave(frame, nil)
  end
  frame:write_list(instruction.to, instruction.count, results)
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

--- Runs before a for loop, and leaves in frame.state the path that enters it.
function instructions.enter_for(frame, instruction)
  local graph, state = frame.graph, frame.state
  local index, limit, step = operands(frame, instruction, "count with")
  if step.form ~= "constant" or step.detail == 0 then
    state.effect = graph:add_effect(state.effect, graph:apply("check_step", step))
  end
  if step.form ~= "constant" or math.type(step.detail) ~= "integer" then -- a float step makes a float index
    index = graph:apply("where", graph.TRUE, index, step)
    state.registers[instruction.from[1].register] = index
  end
  local enters = by_direction(graph, step, graph:apply("le", index, limit), graph:apply("ge", index, limit))
  if step == graph:constant(1) and is_number(index) and is_number(limit) and index.detail <= limit.detail then
    return
  end
  local inside, outside = states.branch(graph, state, enters)
  frame.go(instruction.target, outside)
  frame.state = assert(inside)
end

instructions.begin_turn = instructions.move

function instructions.end_turn(frame, instruction)
  local graph = frame.graph
  local index, limit, step = operands(frame, instruction, "count with")
  local next = graph:apply("add", index, step)
  local goes_on = graph:apply("for_continues", index, limit)
  if step ~= graph:constant(1) then -- an index that wraps has passed the limit
    local rises = graph:both(graph:apply("le", next, limit), graph:apply("ge", next, index))
    goes_on = by_direction(
      graph,
      step,
      rises,
      graph:both(graph:apply("ge", next, limit), graph:apply("le", next, index))
    )
  end
  local again, done = states.branch(graph, frame.state, goes_on)
  assert(again).registers[instruction.to] = next
  frame.go(instruction.target, again)
  frame.go(frame.pc + 1, done)
  return true
end

return instructions
