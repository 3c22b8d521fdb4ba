-- Translates the opcodes that PUC-Rio's Lua 5.4 and 5.5 share (lopcodes.h) into the instructions that
-- compiler/frontend.lua describes. Each one's lowering numbers them, and adds its own.
local build = require("gpuprim.compiler.frontend.build")
local refuse_bytecode = require("gpuprim.compiler.frontend.refuse_bytecode")

local assign, loop_registers, register, ret = build.assign, build.loop_registers, build.register, build.ret

local opcodes = {}

-- The operations of the arithmetic metamethods, in Lua's order.
local FIRST_EVENT = 6 -- TM_ADD in ltm.h
local EVENTS = { "add", "sub", "mul", "mod", "pow", "div", "idiv", "band", "bor", "bxor", "shl", "shr" }
local COMPARISONS = { EQ = "eq", LT = "lt", LE = "le", GT = "gt", GE = "ge" }

--- An encoded instruction, split into the fields of all its formats.
---@class gpuprim.Word
---@field name string
---@field a integer
---@field b integer
---@field c integer
---@field k boolean
---@field bx integer
---@field ax integer

--- Translates a word, given its position, the constants, the word after it, and a function that gives any other.
---@alias gpuprim.LowerWord fun(w: gpuprim.Word, pc: integer, k: table, after: gpuprim.Word, at: function): table

local floor = math.floor

---@param word integer
---@param names string[]
---@return gpuprim.Word
local function split(word, names)
  local name, ax, bx = names[word % 0x80 + 1], floor(word / 0x80), floor(word / 0x8000)
  if not name then
    refuse_bytecode(("it has the unknown opcode %d"):format(word % 0x80))
  end
  local b, c = floor(bx / 2) % 0x100, floor(bx / 0x200)
  return { name = name, a = ax % 0x100, k = bx % 2 == 1, b = b, c = c, bx = bx, ax = ax }
end

local SIGNED_B, SIGNED_BX, SIGNED_AX = 0x7f, 0xffff, 0xffffff -- the biases of signed fields

---@param word gpuprim.Word
---@param value any
---@return gpuprim.Instruction
local function load(word, value)
  return assign("move", word, { constant = value })
end

--- Lua turns `x - 1` into an add and `x << 3` into a right shift, but the word after an arithmetic one, which
--- calls the metamethod, has the operation and operands as they were written.
---@type gpuprim.LowerWord
local function arithmetic(word, _, constants, event)
  if not event.name:find("^MMBIN") then
    refuse_bytecode(("its %s has no metamethod's opcode after it"):format(word.name))
  end
  local left = register(event.a)
  local right = event.name == "MMBIN" and register(event.b)
    or { constant = event.name == "MMBINI" and event.b - SIGNED_B or constants[event.b] }
  local from = event.k and { right, left } or { left, right }
  -- The exception is `x - 0`, where Lua's add gives another result: it turns -0 into 0.
  local name = word.name == "ADDI" and right.constant == 0 and "add" or EVENTS[event.c - FIRST_EVENT + 1]
  return { op = "compute", to = word.a, name = name, from = from }
end

---@type gpuprim.LowerWord
local function comparison(word, pc, constants)
  local form, right = word.name:sub(3), register(word.b)
  if form == "K" then
    right = { constant = constants[word.b] }
  elseif form == "I" then
    right = { constant = (word.b - SIGNED_B) * (word.c == 1 and 1.0 or 1) }
  end
  local name, from = COMPARISONS[word.name:sub(1, 2)], { register(word.a), right }
  return { op = "compare", name = name, from = from, expects = word.k, target = pc + 2 }
end

---@param word gpuprim.Word whose operand `c` is the value
---@param constants table
---@param owner gpuprim.Source
---@param key gpuprim.Source
---@return gpuprim.Instruction
local function store(word, constants, owner, key)
  return {
    op = "store",
    from = { owner, key, word.k and { constant = constants[word.c] } or register(word.c) },
  }
end

--- The two Luas give SETLIST's fields different sizes.
---@param word gpuprim.Word
---@param size integer 0 for all up to the last result
---@param skipped integer how many entries the list has already
---@return gpuprim.Instruction
function opcodes.set_list(word, size, skipped)
  size = size > 0 and size or -1
  return { op = "set_list", first = word.a + 1, size = size, key = skipped + 1, from = { register(word.a) } }
end

---@type table<string, gpuprim.LowerWord>
local LOWERINGS = {
  MOVE = function(w)
    return assign("move", w, register(w.b))
  end,
  LOADI = function(w)
    return load(w, w.bx - SIGNED_BX)
  end,
  LOADF = function(w)
    return load(w, w.bx - SIGNED_BX + 0.0)
  end,
  LOADK = function(w, _, constants)
    return load(w, constants[w.bx])
  end,
  LOADKX = function(w, _, constants, after)
    return load(w, constants[after.ax])
  end,
  LOADFALSE = function(w)
    return load(w, false)
  end,
  LOADTRUE = function(w)
    return load(w, true)
  end,
  LFALSESKIP = function(w, pc)
    return {
      op = "jump",
      to = w.a,
      from = { { constant = false } },
      target = pc + 2,
      never_falls_through = true,
    }
  end,
  LOADNIL = function(w)
    return { op = "load_nil", to = w.a, count = w.b + 1 }
  end,
  GETUPVAL = function(w)
    return assign("move", w, { upvalue = w.b + 1 })
  end,
  GETTABUP = function(w, _, constants)
    return assign("index", w, { upvalue = w.b + 1 }, { constant = constants[w.c] })
  end,
  GETTABLE = function(w)
    return assign("index", w, register(w.b), register(w.c))
  end,
  GETI = function(w)
    return assign("index", w, register(w.b), { constant = w.c })
  end,
  GETFIELD = function(w, _, constants)
    return assign("index", w, register(w.b), { constant = constants[w.c] })
  end,
  SETUPVAL = function(w)
    return { op = "set_upvalue", upvalue = w.b + 1, from = { register(w.a) } }
  end,
  SETTABUP = function(w, _, constants)
    return store(w, constants, { upvalue = w.a + 1 }, { constant = constants[w.b] })
  end,
  SETTABLE = function(w, _, constants)
    return store(w, constants, register(w.a), register(w.b))
  end,
  SETI = function(w, _, constants)
    return store(w, constants, register(w.a), { constant = w.b })
  end,
  SETFIELD = function(w, _, constants)
    return store(w, constants, register(w.a), { constant = constants[w.b] })
  end,
  NEWTABLE = function(w)
    return { op = "new_table", to = w.a }
  end,
  CONCAT = function(w)
    return { op = "concatenate", to = w.a, first = w.a, size = w.b }
  end,
  TBC = function()
    return build.refusal("close_variable")
  end,
  UNM = function(w)
    return { op = "compute", to = w.a, name = "neg", from = { register(w.b) } }
  end,
  BNOT = function(w)
    return { op = "compute", to = w.a, name = "bnot", from = { register(w.b) } }
  end,
  NOT = function(w)
    return assign("logical_not", w, register(w.b))
  end,
  LEN = function(w)
    return assign("length", w, register(w.b))
  end,
  CLOSE = function(w)
    return { op = "close", first = w.a }
  end,
  JMP = function(w, pc)
    return { op = "jump", target = pc + 1 + w.ax - SIGNED_AX, never_falls_through = true }
  end,
  TEST = function(w, pc)
    return { op = "test", from = { register(w.a) }, expects = w.k, target = pc + 2 }
  end,
  TESTSET = function(w, pc)
    return { op = "test", to = w.a, from = { register(w.b) }, expects = w.k, target = pc + 2 }
  end,
  CALL = function(w)
    return { op = "call", first = w.a, size = w.b > 0 and w.b or -1, to = w.a, count = w.c - 1 }
  end,
  -- Lua follows a tail call with a RETURN of all its results, so it can be a plain call.
  TAILCALL = function(w)
    return { op = "call", first = w.a, size = w.b > 0 and w.b or -1, to = w.a, count = -1 }
  end,
  RETURN = function(w)
    return ret(w.a, w.b - 1)
  end,
  RETURN0 = function(w)
    return ret(w.a, 0)
  end,
  RETURN1 = function(w)
    return ret(w.a, 1)
  end,
  -- Lua's FORLOOP jumps to just after its FORPREP. Here it jumps to the FORPREP itself, the loop's header.
  FORPREP = function(w, pc)
    return { op = "for_begin", to = w.a + 3, from = loop_registers(w), target = pc + w.bx + 2 }
  end,
  FORLOOP = function(w, pc)
    return { op = "for_end", to = w.a, from = loop_registers(w), target = pc - w.bx }
  end,
  -- Lua jumps to the TFORCALL at the loop's end. Here the TFORPREP calls the iterator, and is the loop's header.
  TFORPREP = function(w, pc, _, _, word_at)
    return build.each_begin(w.a, 2, word_at(pc + w.bx + 1).c, pc + w.bx + 3)
  end,
  TFORLOOP = function(w, pc)
    return build.each_end(w.a, pc - w.bx)
  end,
  CLOSURE = function(w)
    return { op = "closure", to = w.a, child = w.bx + 1 }
  end,
  VARARG = function(w)
    return { op = "varargs", to = w.a, count = w.c - 1 }
  end,
}

---@param names string
---@param lowering gpuprim.LowerWord
local function define(names, lowering)
  for _, name in ipairs(build.words_of(names)) do
    LOWERINGS[name] = lowering
  end
end

define("ADDI ADDK SUBK MULK MODK POWK DIVK IDIVK BANDK BORK BXORK SHRI SHLI", arithmetic)
define("ADD SUB MUL MOD POW DIV IDIV BAND BOR BXOR SHL SHR", arithmetic)
define("EQ LT LE EQK EQI LTI LEI GTI GEI", comparison)
define("MMBIN MMBINI MMBINK VARARGPREP EXTRAARG TFORCALL", function()
  return { op = "nop" }
end)

--- Returns a function that translates a prototype.
---@param numbering string the names of all opcodes, in order
---@param own table<string, gpuprim.LowerWord> for those that differ between the versions
---@return fun(proto: gpuprim.Prototype): gpuprim.Instruction[]
function opcodes.lowering(numbering, own)
  local names = build.words_of(numbering)
  return function(proto)
    ---@cast proto gpuprim.PucPrototype
    local function word_at(pc)
      return split(proto.words[pc] or 0, names)
    end
    local code, after = {}, word_at(1)
    for pc = 1, #proto.words do
      local word = after
      after = word_at(pc + 1)
      code[pc] = (own[word.name] or LOWERINGS[word.name])(word, pc, proto.constants, after, word_at)
    end
    return code
  end
end

return opcodes
