-- Translates the opcodes of LuaJIT 2.1 (lj_bc.h) into the instructions that compiler/frontend.lua describes.
local build = require("gpuprim.compiler.frontend.build")
local refuse_bytecode = require("gpuprim.compiler.frontend.refuse_bytecode")

local assign, loop_registers, register, ret = build.assign, build.loop_registers, build.register, build.ret

-- The last seven came to LuaJIT in 2026. Before that their numbers were those of function headers, which no dump has.
local OPCODES = build.words_of([[
  ISLT ISGE ISLE ISGT ISEQV ISNEV ISEQS ISNES ISEQN ISNEN ISEQP ISNEP ISTC ISFC IST ISF ISTYPE ISNUM MOV NOT
  UNM LEN ADDVN SUBVN MULVN DIVVN MODVN ADDNV SUBNV MULNV DIVNV MODNV ADDVV SUBVV MULVV DIVVV MODVV POW CAT KSTR
  KCDATA KSHORT KNUM KPRI KNIL UGET USETV USETS USETN USETP UCLO FNEW TNEW TDUP GGET GSET TGETV TGETS TGETB TGETR
  TSETV TSETS TSETB TSETM TSETR CALLM CALL CALLMT CALLT ITERC ITERN VARG ISNEXT RETM RET RET0 RET1 FORI JFORI
  FORL IFORL JFORL ITERL IITERL JITERL LOOP ILOOP JLOOP JMP BNOT BAND BOR BXOR BSHL BSHR BSAR]])

-- Each means the same as this function of the library `bit`.
local BIT_OPERATORS = {
  BNOT = "bnot",
  BAND = "band",
  BOR = "bor",
  BXOR = "bxor",
  BSHL = "lshift",
  BSHR = "rshift",
  BSAR = "arshift",
}

local RETURNS = { RETM = true, RET = true, RET0 = true, RET1 = true, CALLMT = true, CALLT = true }
local JUMPS = { JMP = true, ISNEXT = true, UCLO = true }
local PRIMITIVES = { false, true } -- and nil at 0
local JUMP_BIAS = 0x8000

--- An encoded instruction, split into the fields of both formats.
---@class gpuprim.WordJIT
---@field opcode integer
---@field name string?
---@field pc integer
---@field a integer
---@field b integer
---@field c integer
---@field d integer
---@field target integer where it jumps, if `d` is a jump
---@field is_target boolean? whether a JMP or a UCLO jumps here

---@param word integer
---@param pc integer
---@return gpuprim.WordJIT
local function split(word, pc)
  local opcode, d = word % 0x100, math.floor(word / 0x10000)
  return {
    opcode = opcode,
    name = OPCODES[opcode + 1],
    pc = pc,
    a = math.floor(word / 0x100) % 0x100,
    b = math.floor(d / 0x100),
    c = d % 0x100,
    d = d,
    target = pc + 1 + d - JUMP_BIAS,
  }
end

--- The operand that a letter at the end of an opcode's name stands for.
---@param letter string V for a variable, S a string, N a number, P nil or a boolean, and B the byte itself
---@param field integer
---@param proto gpuprim.PrototypeJIT
---@return gpuprim.Source
local function operand(letter, field, proto)
  if letter == "V" then
    return register(field)
  elseif letter == "P" then
    return { constant = PRIMITIVES[field] }
  end
  return {
    constant = letter == "S" and proto.objects[field] or letter == "N" and proto.numbers[field] or field,
  }
end

---@param op "call"|"tail_call"
---@param word gpuprim.WordJIT
---@param proto gpuprim.PrototypeJIT
---@param size integer the function and its arguments, or -1
---@return gpuprim.Instruction
local function call(op, word, proto, size)
  return {
    op = op,
    first = word.a,
    gap = proto.frame_gap,
    size = size,
    to = word.a,
    count = op == "call" and word.b - 1 or -1,
    never_falls_through = op == "tail_call",
  }
end

---@alias gpuprim.LoweringJIT fun(w: gpuprim.WordJIT, proto: gpuprim.PrototypeJIT, all: table): gpuprim.Instruction

---@type table<string, gpuprim.LoweringJIT>
local LOWERINGS = {
  MOV = function(w)
    return assign("move", w, register(w.d))
  end,
  NOT = function(w)
    return assign("logical_not", w, register(w.d))
  end,
  LEN = function(w)
    return assign("length", w, register(w.d))
  end,
  POW = function(w)
    return { op = "compute", to = w.a, name = "pow", from = { register(w.b), register(w.c) } }
  end,
  KSTR = function(w, proto)
    return assign("move", w, operand("S", w.d, proto))
  end,
  KCDATA = function(w, proto)
    local integer = proto.objects[w.d]
    return integer and assign("move", w, { integer64 = integer }) or build.refusal("complex_number")
  end,
  KSHORT = function(w)
    return assign("move", w, { constant = w.d >= 0x8000 and w.d - 0x10000 or w.d })
  end,
  KNUM = function(w, proto)
    return assign("move", w, operand("N", w.d, proto))
  end,
  KPRI = function(w, proto)
    return assign("move", w, operand("P", w.d, proto))
  end,
  KNIL = function(w)
    return { op = "load_nil", to = w.a, count = w.d - w.a + 1 }
  end,
  UGET = function(w)
    return assign("move", w, { upvalue = w.d + 1 })
  end,
  FNEW = function(w, proto)
    return { op = "closure", to = w.a, child = proto.objects[w.d] }
  end,
  GGET = function(w, proto)
    return assign("index", w, { is_environment = true }, operand("S", w.d, proto))
  end,
  GSET = function()
    return build.refusal("write_global")
  end,
  TNEW = function(w)
    return { op = "new_table", to = w.a }
  end,
  TDUP = function(w, proto)
    return { op = "new_table", to = w.a, template = proto.objects[w.d] }
  end,
  TSETM = function(w, proto) -- the first key is the low half of a float
    local key = proto.numbers[w.d] % 2 ^ 32
    return { op = "set_list", first = w.a, size = -1, key = key, from = { register(w.a - 1) } }
  end,
  CAT = function(w)
    return { op = "concatenate", to = w.a, first = w.b, size = w.c - w.b + 1 }
  end,
  ITERL = function(w)
    return build.each_end(w.a - 3, w.target - 1)
  end,
  CALLM = function(w, proto)
    return call("call", w, proto, -1)
  end,
  CALL = function(w, proto)
    return call("call", w, proto, w.c)
  end,
  CALLMT = function(w, proto)
    return call("tail_call", w, proto, -1)
  end,
  CALLT = function(w, proto)
    return call("tail_call", w, proto, w.d)
  end,
  VARG = function(w)
    return { op = "varargs", to = w.a, count = w.b - 1 }
  end,
  RETM = function(w)
    return ret(w.a, -1)
  end,
  RET = function(w)
    return ret(w.a, w.d - 1)
  end,
  RET0 = function(w)
    return ret(w.a, 0)
  end,
  RET1 = function(w)
    return ret(w.a, 1)
  end,
  -- LuaJIT's FORL jumps to just after its FORI. Here it jumps to the FORI itself, the loop's header.
  FORI = function(w)
    return { op = "for_begin", to = w.a + 3, from = loop_registers(w), target = w.target }
  end,
  FORL = function(w)
    return { op = "for_end", to = w.a, from = loop_registers(w), target = w.target - 1 }
  end,
}

-- LOOP only counts iterations for the JIT compiler.
for _, name in ipairs({ "LOOP", "ITERC", "ITERN" }) do
  LOWERINGS[name] = function()
    return { op = "nop" }
  end
end

--- LuaJIT has no constant -0.0, and negates 0 instead. That 0 would be an integer here, and stay as it is.
function LOWERINGS.UNM(w, _, all)
  local before = all[w.pc - 1]
  if before and before.name == "KSHORT" and before.a == w.d and before.d == 0 and not w.is_target then
    return assign("move", w, { constant = -0.0 })
  end
  return { op = "compute", to = w.a, name = "neg", from = { register(w.d) } }
end

--- A generic for starts with a jump to the call of its iterator, at its end. Here that jump makes the call, and is the
--- loop's header.
function LOWERINGS.JMP(w, _, all)
  local iterator, back = all[w.target], all[w.target + 1]
  if back and back.name == "ITERL" and back.target == w.pc + 1 then
    return build.each_begin(iterator.a - 3, 1, iterator.b - 1, w.target + 2)
  end
  return { op = "jump", target = w.target, never_falls_through = true }
end
LOWERINGS.ISNEXT = LOWERINGS.JMP

--- A return that stands before its function's first closure is moved to the end, and a UCLO jumps there. This puts it
--- back, so that a tail call stays in the loop and the branch that computed its arguments.
function LOWERINGS.UCLO(w, proto, all)
  local target = all[w.target]
  if w.a == 0 and w.target > w.pc + 1 and RETURNS[target.name] then
    return LOWERINGS[target.name](target, proto, all)
  end
  return { op = "close", first = w.a, target = w.target, never_falls_through = true }
end

-- Each test is followed by a JMP, which it skips unless it holds. ISGE is `not (a < d)`, so it holds for NaN.

for name, test in pairs({ ISLT = { "lt", true }, ISGE = { "lt" }, ISLE = { "le", true }, ISGT = { "le" } }) do
  LOWERINGS[name] = function(w)
    local from = { register(w.a), register(w.d) }
    return { op = "compare", name = test[1], from = from, expects = test[2] == true, target = w.pc + 2 }
  end
end

for name, expects in pairs({ ISEQ = true, ISNE = false }) do
  for letter in ("VSNP"):gmatch(".") do
    LOWERINGS[name .. letter] = function(w, proto)
      local from = { register(w.a), operand(letter, w.d, proto) }
      return { op = "compare", name = "eq", from = from, expects = expects, target = w.pc + 2 }
    end
  end
end

for name, expects in pairs({ IST = true, ISF = false }) do
  LOWERINGS[name] = function(w)
    return { op = "test", from = { register(w.d) }, expects = expects, target = w.pc + 2 }
  end
  LOWERINGS[name .. "C"] = function(w)
    return { op = "test", to = w.a, from = { register(w.d) }, expects = expects, target = w.pc + 2 }
  end
end

-- Field b is always a variable, even where it is the right operand.
for _, name in ipairs({ "add", "sub", "mul", "div", "mod" }) do
  for form, letter in pairs({ VN = "N", NV = "N", VV = "V" }) do
    LOWERINGS[name:upper() .. form] = function(w, proto)
      local b, c = register(w.b), operand(letter, w.c, proto)
      return { op = "compute", to = w.a, name = name, from = form == "NV" and { c, b } or { b, c } }
    end
  end
end

for letter in ("VSB"):gmatch(".") do
  LOWERINGS["TGET" .. letter] = function(w, proto)
    return assign("index", w, register(w.b), operand(letter, w.c, proto))
  end
  LOWERINGS["TSET" .. letter] = function(w, proto)
    return { op = "store", from = { register(w.b), operand(letter, w.c, proto), register(w.a) } }
  end
end

for letter in ("VSNP"):gmatch(".") do
  LOWERINGS["USET" .. letter] = function(w, proto)
    return { op = "set_upvalue", upvalue = w.a + 1, from = { operand(letter, w.d, proto) } }
  end
end

---@type gpuprim.LoweringJIT
local function lower(w, proto, all)
  if BIT_OPERATORS[w.name] and proto.has_bit_operators then
    local from = w.name == "BNOT" and { register(w.d) } or { register(w.b), register(w.c) }
    return { op = "bit_operator", to = w.a, name = BIT_OPERATORS[w.name], from = from }
  elseif not LOWERINGS[w.name] then
    refuse_bytecode(("it has the opcode %d"):format(w.opcode))
  end
  return LOWERINGS[w.name](w, proto, all)
end

---@param proto gpuprim.Prototype
---@return gpuprim.Instruction[]
return function(proto)
  ---@cast proto gpuprim.PrototypeJIT
  local all, code = {}, {}
  for pc, word in ipairs(proto.words) do
    all[pc] = split(word, pc)
  end
  for _, w in ipairs(all) do
    if JUMPS[w.name] then
      if not all[w.target] then
        refuse_bytecode("a jump leaves its function")
      end
      all[w.target].is_target = true
    end
  end
  for pc, w in ipairs(all) do
    code[pc] = lower(w, proto, all)
  end
  return code
end
