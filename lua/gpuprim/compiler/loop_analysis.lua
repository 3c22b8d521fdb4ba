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

--- Gives, for a register, the instructions from which it may be read before it is written.
---@param code gpuprim.Instruction[]
---@param spend fun(steps: number)
---@return gpuprim.Liveness
local function liveness(code, spend)
  local readers, comes_from, known = {}, {}, {}
  for pc, instruction in ipairs(code) do
    for _, source in ipairs(instruction.from or {}) do
      append(readers, source.register, pc)
    end
    append(comes_from, instruction.target, pc)
    append(comes_from, not instruction.ends and pc + 1 or nil, pc)
  end

  local function trace_back(register)
    local live, waiting = {}, readers[register] or {}
    while #waiting > 0 do
      local pc = table.remove(waiting)
      for _, before in ipairs(not live[pc] and comes_from[pc] or {}) do
        -- A test writes only if it goes on to the next instruction.
        if not writes(code[before], register) or code[before].op == "test" and pc ~= before + 1 then
          waiting[#waiting + 1] = before
        end
      end
      live[pc] = true
      spend(1 / 8)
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
---@param spend fun(steps: number)
---@return integer[]
function loops.carried(proto, loop, spend)
  if not loop.carried then
    local code, carried, written, shared = assert(proto.code), {}, {}, read_by_closures(proto)
    proto.liveness = proto.liveness or liveness(code, spend)
    for pc = loop.first, loop.last do
      -- Further results of an instruction only ever go to new locals and temporaries.
      for register = code[pc].to or 0, (code[pc].to or -1) + (code[pc].op == "clear" and code[pc].count - 1 or 0) do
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

return loops
