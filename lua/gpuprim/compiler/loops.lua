-- Finds a function's loops, and the registers that each carries from turn to turn.

---@class gpuprim.Loop
---@field first integer
---@field last integer
---@field carried integer[]?

local loops = {}

--- A loop runs from where jumps go back to, up to the last of them. Loops that overlap are made to nest.
---@param code gpuprim.Instruction[]
---@return table<integer, gpuprim.Loop>
function loops.find(code)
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

--- Whether it may be read, from `start` on, before it is written.
---@param code gpuprim.Instruction[]
---@param start integer
---@param register integer
---@param spend fun(steps: integer)
---@return boolean
local function is_live(code, start, register, spend)
  local waiting, seen = { start }, {}
  while #waiting > 0 do
    local pc = table.remove(waiting)
    local instruction = not seen[pc] and code[pc]
    if instruction then
      seen[pc] = true
      spend(1)
      for _, source in ipairs(instruction.from or {}) do
        if source.register == register then
          return true
        end
      end
      local is_overwritten = writes(instruction, register)
      -- A test writes only if it goes on to the next instruction.
      if not is_overwritten or instruction.op == "test" then
        waiting[#waiting + 1] = instruction.target
      end
      if not is_overwritten and not instruction.ends then
        waiting[#waiting + 1] = pc + 1
      end
    end
  end
  return false
end

---@param proto gpuprim.Prototype
---@return table<integer, boolean>
local function read_by_closures(proto)
  local registers = {}
  for _, child in ipairs(proto.children) do
    for _, upvalue in ipairs(child.upvalues) do
      registers[upvalue.index] = registers[upvalue.index] or upvalue.is_register
    end
  end
  return registers
end

---@param proto gpuprim.Prototype
---@param loop gpuprim.Loop
---@param spend fun(steps: integer)
---@return integer[]
function loops.carried(proto, loop, spend)
  if not loop.carried then
    local code, carried, written, shared = assert(proto.code), {}, {}, read_by_closures(proto)
    for pc = loop.first, loop.last do
      -- Further results of an instruction only ever go to new locals and temporaries.
      for register = code[pc].to or 0, (code[pc].to or -1) + (code[pc].op == "clear" and code[pc].count - 1 or 0) do
        written[register] = true
      end
    end
    for register = 0, proto.register_count - 1 do
      if written[register] and (shared[register] or is_live(code, loop.first, register, spend)) then
        carried[#carried + 1] = register
      end
    end
    loop.carried = carried
  end
  return loop.carried
end

return loops
