-- Interprets a function abstractly, in the order of its instructions. A branch leaves a state pending at each of
-- its targets, and the states that are pending at an instruction are merged when its time comes. A call of a Lua
-- function is inlined. loops.lua has the loops, and instructions.lua the rest.
local Frame = require("gpuprim.compiler.frame")
local analysis = require("gpuprim.compiler.loops.analysis")
local assertions = require("gpuprim.compiler.library.assertions")
local choose_frontend = require("gpuprim.compiler.frontend")
local instructions = require("gpuprim.compiler.instructions")
local library = require("gpuprim.compiler.library")
local misuse = require("gpuprim.compiler.misuse")
local refuse = require("gpuprim.compiler.refuse")
local run_loop = require("gpuprim.compiler.loops")
local states = require("gpuprim.compiler.states")
local tables = require("gpuprim.compiler.tables")
local values = require("gpuprim.compiler.values")

local interpreter = {}

---@param frame gpuprim.Frame
---@param loop gpuprim.Loop
local function check_single_entry(frame, loop)
  frame.unit.budget:spend((loop.last - loop.first) / 16)
  for pc = loop.first + 1, loop.last do
    if frame.region.pending[pc] then
      frame:seek(pc)
      refuse("a goto jumps into the middle of a loop; write it with while or repeat")
    end
  end
end

---@param frame gpuprim.Frame
---@param instruction gpuprim.Instruction
---@return boolean? has_jumped
local function run_instruction(frame, instruction)
  if instruction.op ~= "call" and instruction.op ~= "tail_call" then
    return instructions[instruction.op](frame, instruction)
  end
  local callee = states.register(frame.state, instruction.first)
  local arguments = frame:read_list(instruction.first + 1 + (instruction.gap or 0), instruction.size - 1)
  local results =
    interpreter.call(frame.unit, frame.state, callee, arguments, frame.effect_at_write[instruction.first])
  if not results then
    frame:return_values(nil)
    return true
  end
  frame:write_list(instruction.to, instruction.count, results)
  if instruction.op == "tail_call" then
    return instructions.ret(frame, { op = "ret", first = instruction.to, size = -1 })
  end
end

--- Runs the instructions from `first` to `last`. For a whole function `first` is 0, which no jump targets.
---@param frame gpuprim.Frame
---@param first integer
---@param last integer
---@param state gpuprim.State? at the start; below, nil where no path falls through to the instruction
---@return gpuprim.Region
local function run_region(frame, first, last, state)
  local proto, outer, pending = frame.proto, frame.region, {}
  local region = { first = first, last = last, pending = pending, back_edges = {}, exits = {} }
  frame.region = region
  local pc = math.max(first, 1)
  while pc <= last do
    local loop = pc ~= first and proto.loops[pc]
    if state or pending[pc] then
      frame:seek(pc)
    end
    frame.unit.budget:spend(1 + proto.register_count / 64)
    if pending[pc] then
      pending[pc][#pending[pc] + 1] = state
      state = frame:merge(pending[pc])
    end
    if loop then
      check_single_entry(frame, loop)
    end
    if state then
      frame.state = state
      if loop then
        frame.unit.budget:descend(5)
        run_loop(frame, loop, function(start)
          return run_region(frame, loop.first, loop.last, start)
        end)
        frame.unit.budget:descend(-5)
      end
      if loop or run_instruction(frame, proto.code[pc]) then
        state = nil
      end
    end
    pc = (loop and loop.last or pc) + 1
  end
  frame.region = outer
  return region
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param closure gpuprim.Closure
---@param arguments gpuprim.Value[]
---@return gpuprim.Value[]? results
local function inline(unit, state, closure, arguments)
  local proto, caller, frame = closure.proto, unit.frame, Frame.new(unit, closure, arguments)
  local max_depth = unit.internal.limits.call_depth
  if frame.depth > max_depth then
    refuse("an operator cannot use recursion, or calls more than " .. max_depth .. " deep; write a loop")
  end
  unit.frame = frame
  if not proto.code then
    unit.budget:spend(proto.instruction_count)
    local code = assert(unit.decoded.frontend).lower(proto)
    proto.code, proto.loops, proto.is_captured = code, analysis.find(code), analysis.captured_registers(proto)
  end
  frame.state = states.with_registers(state, {})
  for k = 1, proto.parameter_count do
    frame.state.registers[k - 1] = arguments[k]
      or { kind = "nil", name = ("parameter %d of a function that gets %d"):format(k, #arguments) }
    if proto.is_captured[k - 1] then
      frame:cell_of(k - 1)
    end
  end
  local returns = {}
  unit.budget:descend(10)
  for k, exit in ipairs(run_region(frame, 0, #proto.code, frame.state).exits) do
    returns[k] = exit.state
  end
  unit.budget:descend(-10)
  unit.frame = caller or frame -- the outermost stays, so that an error in the results has the line of a return
  unit.frame:seek(unit.frame.pc)
  return states.resume(unit.graph, state, returns)
end

---@param unit gpuprim.Unit
---@param callee gpuprim.Capture a Lua function
---@return gpuprim.LoweredPrototype
local function prototype_of(unit, callee)
  local decoded = unit.decoded
  if not decoded.prototypes[callee.signature] then
    local bytes = unit.internal.bytecode(callee.raw)
    unit.budget:check_bytecode(bytes)
    decoded.frontend = choose_frontend(bytes)
    decoded.prototypes[callee.signature] = decoded.frontend.decode(bytes) --[[@as gpuprim.LoweredPrototype]]
  end
  return decoded.prototypes[callee.signature]
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param callee gpuprim.Value no choice
---@param arguments gpuprim.Value[]
---@param effect_before_arguments gpuprim.Node?
---@return gpuprim.Value[]? results
local function call_option(unit, state, callee, arguments, effect_before_arguments)
  local closure = callee --[[@as gpuprim.Closure]]
  local compile_assertion = assertions.find(callee)
  if callee.kind == "function" then
    closure.proto = prototype_of(unit, callee --[[@as gpuprim.Capture]])
  end
  local handler = values.is_table(callee) and tables.metamethod(unit, state, callee, "__call") or values.NIL
  if compile_assertion then
    return compile_assertion(unit, state, arguments)
  elseif handler.kind ~= "nil" then
    unit.budget:descend(20) -- a table may be its own __call
    local results =
      interpreter.call(unit, state, handler, table.move(arguments, 1, #arguments, 2, { callee }))
    unit.budget:descend(-20)
    return results
  elseif not closure.proto or closure.proto.is_built_in then
    return library.call(unit, state, callee --[[@as gpuprim.Capture]], arguments, effect_before_arguments)
  end
  return inline(unit, state, closure, arguments)
end

--- Calls any value, and adds the call's faults and writes to the state.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param callee gpuprim.Value
---@param arguments gpuprim.Value[]
---@param effect_before_arguments gpuprim.Node?
---@return gpuprim.Value[]? results nil if the call never returns
function interpreter.call(unit, state, callee, arguments, effect_before_arguments)
  if callee.kind ~= "choice" then
    return call_option(unit, state, callee, arguments, effect_before_arguments)
  end
  local options = values.options(unit.graph, misuse.require_value(unit, state, "call", callee))
  return states.for_each_option(unit.graph, state, options, function(own, option)
    if (values.is_scalar(option) or option.kind == "string") and #options > 1 then
      return { misuse.report(unit, own, "call", option, true) }
    end
    return call_option(unit, own, option, table.move(arguments, 1, #arguments, 1, {}))
  end)
end

return interpreter
