-- Finds a function's loops, and the registers that each carries from one iteration to the next.

--- A prototype that has been lowered and analysed. Both happen when it is first called.
---@class gpuprim.LoweredPrototype: gpuprim.Prototype
---@field code gpuprim.Instruction[]
---@field loops table<integer, gpuprim.Loop> by their first instructions
---@field is_captured table<integer, boolean> the registers that its closures refer to
---@field liveness gpuprim.Liveness?

---@class gpuprim.Loop
---@field first integer its header
---@field last integer
---@field carried integer[]? once they have been found

local analysis = {}

--- A loop runs from the target of a backward jump to the last jump there. Where gotos make two loops overlap, the
--- earlier one is extended to contain the later.
---@param code gpuprim.Instruction[]
---@return table<integer, gpuprim.Loop>
function analysis.find(code)
  local found = {}
  for pc, instruction in ipairs(code) do
    if instruction.target and instruction.target <= pc then
      found[instruction.target] = { first = instruction.target, last = pc }
    end
  end
  for first = #code, 1, -1 do
    local loop, pc = found[first], first + 1
    while loop and pc <= loop.last do
      local reach = found[pc] and found[pc].last or pc
      loop.last, pc = math.max(loop.last, reach), reach + 1
    end
  end
  return found
end

---@param instruction gpuprim.Instruction
---@param register integer
---@return boolean
local function writes(instruction, register)
  local to, count = instruction.to, instruction.count or 1
  return to ~= nil and register >= to and (count < 0 or register < to + count)
end

---@param lists table<integer, integer[]>
---@param key integer?
---@param pc integer
local function append(lists, key, pc)
  if key then
    lists[key] = lists[key] or {}
    table.insert(lists[key], pc)
  end
end

---@alias gpuprim.Liveness fun(register: integer): table<integer, boolean>

--- Returns a function that gives the instructions at which a register is live: from there, some path reads it
--- before it is written.
---@param code gpuprim.Instruction[]
---@param budget gpuprim.Budget
---@return gpuprim.Liveness
local function liveness(code, budget)
  local readers, predecessors, known = {}, {}, {}
  for pc, instruction in ipairs(code) do
    for _, source in ipairs(instruction.from or {}) do
      append(readers, source.register, pc)
    end
    append(predecessors, instruction.target, pc)
    append(predecessors, not instruction.never_falls_through and pc + 1 or nil, pc)
  end

  local function trace_back(register)
    local live, worklist = {}, readers[register] or {}
    while #worklist > 0 do
      local pc = table.remove(worklist)
      for _, before in ipairs(not live[pc] and predecessors[pc] or {}) do
        -- A test writes its register only if it falls through.
        if not writes(code[before], register) or code[before].op == "test" and pc ~= before + 1 then
          worklist[#worklist + 1] = before
        end
      end
      live[pc] = true
      budget:spend(1 / 8)
    end
    return live
  end

  return function(register)
    known[register] = known[register] or trace_back(register)
    return known[register]
  end
end

---@param proto gpuprim.Prototype
---@return table<integer, boolean>
function analysis.captured_registers(proto)
  local registers = {}
  for _, child in ipairs(proto.children) do
    for _, upvalue in ipairs(child.upvalues) do
      registers[upvalue.index] = registers[upvalue.index] or upvalue.is_register or nil
    end
  end
  return registers
end

--- The registers that the loop writes and that are live at its header. One that a closure captures counts as live.
---@param proto gpuprim.LoweredPrototype
---@param loop gpuprim.Loop
---@param budget gpuprim.Budget
---@return integer[]
function analysis.carried(proto, loop, budget)
  if not loop.carried then
    local code, carried, written, shared = proto.code, {}, {}, proto.is_captured
    proto.liveness = proto.liveness or liveness(code, budget)
    for pc = loop.first, loop.last do
      -- Only load_nil can overwrite several existing locals. Other instructions put further results in new registers.
      for register = code[pc].to or 0, (code[pc].to or -1) + (code[pc].op == "load_nil" and code[pc].count - 1 or 0) do
        written[register] = true
      end
    end
    for register = 0, proto.register_count - 1 do
      if written[register] and (shared[register] or proto.liveness(register)[loop.first]) then
        carried[#carried + 1] = register
      end
    end
    loop.carried = carried
  end
  return loop.carried
end

return analysis
