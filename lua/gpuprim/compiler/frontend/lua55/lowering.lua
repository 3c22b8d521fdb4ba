-- Translates the 85 opcodes of Lua 5.5. Those that it shares with 5.4 are in puc/opcodes.lua.
local build = require("gpuprim.compiler.frontend.build")
local opcodes = require("gpuprim.compiler.frontend.puc.opcodes")

local NUMBERING = [[
  MOVE LOADI LOADF LOADK LOADKX LOADFALSE LFALSESKIP LOADTRUE LOADNIL GETUPVAL SETUPVAL GETTABUP GETTABLE
  GETI GETFIELD SETTABUP SETTABLE SETI SETFIELD NEWTABLE SELF ADDI ADDK SUBK MULK MODK POWK DIVK IDIVK BANDK
  BORK BXORK SHLI SHRI ADD SUB MUL MOD POW DIV IDIV BAND BOR BXOR SHL SHR MMBIN MMBINI MMBINK UNM BNOT NOT LEN
  CONCAT CLOSE TBC JMP EQ LT LE EQK EQI LTI LEI GTI GEI TEST TESTSET CALL TAILCALL RETURN RETURN0 RETURN1
  FORLOOP FORPREP TFORPREP TFORCALL TFORLOOP SETLIST CLOSURE VARARG GETVARG ERRNNIL VARARGPREP EXTRAARG]]

local lower_opcodes = opcodes.lowering(NUMBERING, {
  SELF = function(w, _, constants)
    return { op = "index", to = w.a, count = 2, from = { { register = w.b }, { constant = constants[w.c] } } }
  end,
  GETVARG = function(w)
    return { op = "vararg", to = w.a, from = { { register = w.c } } }
  end,
  SETLIST = function(w, _, _, after) -- its fields have 6 and 10 bits
    local skipped = math.floor(w.bx / 0x80) + (w.k and after.ax * 0x400 or 0)
    return opcodes.set_list(w, math.floor(w.bx / 2) % 0x40, skipped)
  end,
  VARARG = function(w)
    return { op = "varargs", to = w.a, count = w.c - 1, from = { w.k and build.register(w.b) or nil } }
  end,
  -- It checks that a global is unset, just before `global name = value` sets it.
  ERRNNIL = function()
    return build.refusal("write_global")
  end,
})

--- PF_VATAB in lobject.h: the function does more with the `t` of `...t` than read its fields, so it makes a table.
---@param proto gpuprim.PucPrototype
---@return boolean
local function has_vararg_table(proto)
  return proto.flags % 4 >= 2
end

--- A for puts its first variable in one of the registers that control it. Our instructions need both, so within the
--- loop's body, that register and all after it move up by one. The result is the layout of Lua 5.4.
---@param proto gpuprim.Prototype
---@param code gpuprim.Instruction[]
local function make_room_for_steps(proto, code)
  local variables, deepest = {}, 0 -- the variables of the loops around an instruction, in Lua's numbering

  ---@param register integer?
  ---@return integer?
  local function moved(register)
    local depth = #variables
    while register and depth > 0 and register < variables[depth] do
      depth = depth - 1
    end
    return register and register + depth
  end

  for _, instruction in ipairs(code) do
    local variable = instruction.op == "for_begin" and instruction.from[3].register
      or instruction.op == "each_begin" and instruction.to + 1
    if instruction.op == "for_end" or instruction.op == "each_end" then
      table.remove(variables)
    end
    instruction.to, instruction.first = moved(instruction.to), moved(instruction.first)
    for _, source in ipairs(instruction.from or {}) do
      source.register = moved(source.register)
    end
    for _, origin in ipairs(instruction.child and proto.children[instruction.child].upvalues or {}) do
      origin.index = origin.is_register and moved(origin.index) or origin.index
    end
    if variable then
      table.insert(variables, variable)
      deepest = math.max(deepest, #variables)
    end
  end
  proto.register_count = proto.register_count + deepest
end

---@param proto gpuprim.Prototype
---@return gpuprim.Instruction[]
return function(proto)
  ---@cast proto gpuprim.PucPrototype
  local code = lower_opcodes(proto)
  make_room_for_steps(proto, code)
  if has_vararg_table(proto) then
    code[1] = { op = "pack_varargs", to = proto.parameter_count } -- in place of the VARARGPREP that makes it
  end
  return code
end
