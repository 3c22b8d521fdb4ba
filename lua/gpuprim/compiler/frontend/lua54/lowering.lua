-- Translates the 83 opcodes of Lua 5.4. Those that it shares with 5.5 are in puc/opcodes.lua.
local opcodes = require("gpuprim.compiler.frontend.puc.opcodes")

local NUMBERING = [[
  MOVE LOADI LOADF LOADK LOADKX LOADFALSE LFALSESKIP LOADTRUE LOADNIL GETUPVAL SETUPVAL GETTABUP GETTABLE
  GETI GETFIELD SETTABUP SETTABLE SETI SETFIELD NEWTABLE SELF ADDI ADDK SUBK MULK MODK POWK DIVK IDIVK BANDK
  BORK BXORK SHRI SHLI ADD SUB MUL MOD POW DIV IDIV BAND BOR BXOR SHL SHR MMBIN MMBINI MMBINK UNM BNOT NOT LEN
  CONCAT CLOSE TBC JMP EQ LT LE EQK EQI LTI LEI GTI GEI TEST TESTSET CALL TAILCALL RETURN RETURN0 RETURN1
  FORLOOP FORPREP TFORPREP TFORCALL TFORLOOP SETLIST CLOSURE VARARG VARARGPREP EXTRAARG]]

return opcodes.lowering(NUMBERING, {
  SELF = function(w, _, constants)
    local key = w.k and { constant = constants[w.c] } or { register = w.c }
    return { op = "index", to = w.a, count = 2, from = { { register = w.b }, key } }
  end,
  SETLIST = function(w, _, _, after)
    return opcodes.set_list(w, w.b, w.c + (w.k and after.ax * 0x100 or 0))
  end,
})
