-- Chooses the front end for a function's bytecode, and states what the rest of the compiler expects of one.
--
-- A front end is a folder of frontend/, and the only part of the compiler that knows a Lua's bytecode. It has
-- two modules, each of which returns one function:
--
--   decoder(bytes) -> Prototype       reads what string.dump gives, stripped or not
--   lowering(proto) -> Instruction[]  translates one prototype's opcodes; it runs only if that function is called
--
-- Registers count from 0, and the parameters are in the first ones. Instructions count from 1, and each has the
-- position (pc) of the opcode that it came from; an opcode with nothing to do becomes a `nop`.
--
--   op           fields                    meaning
--   nop
--   refuse       reason                    raises the error that instructions.lua has for the reason
--   move         to, from                  to = from[1]
--   load_nil     to, count                 sets `count` registers to nil
--   varargs      to, count, from?          copies `...`, which is in the table from[1] if there is one
--   vararg       to, from                  to = t[from[1]], where `...t` names the varargs
--   pack_varargs to                        makes that table
--   set_upvalue  upvalue, from             assigns from[1] to an upvalue, from 1
--   new_table    to, template?             makes a table, with the template's constants
--   store        from                      from[1][from[2]] = from[3]
--   set_list     from, first, size, key    stores `size` registers in the new table from[1], from that key on
--   concatenate  to, first, size           joins `size` registers
--   compute      to, from, name            applies an operation of src/ir/operations.h
--   bit_operator to, from, name            applies a function of LuaJIT's library `bit`
--   logical_not  to, from                  to = not from[1]
--   index        to, from, count?          to = from[1][from[2]]; if count is 2, from[1] goes to the next register
--   length       to, from                  to = #from[1]
--   closure      to, child                 makes a closure of proto.children[child]
--   close        first, target?            ends the scope of the registers from `first` on, and may then jump
--   jump         target, to?, from?        jumps, after a move if it has `to`
--   test         from, expects, target, to?
--                                          jumps unless the truth of from[1] is `expects`; else copies it to `to`
--   compare      from, name, expects, target
--                                          jumps unless eq, lt, le, gt or ge of from[1] and from[2] is `expects`
--   call         first, size, to, count, gap?
--                                          calls register `first`. Its size - 1 arguments follow, after `gap` others
--   tail_call    as call                   also returns the results
--   ret          first, size, from         returns `size` registers
--   for_begin    to, from, target          starts each iteration of a numeric for: copies the index to `to`.
--                                          `from` is the index, the limit and the step, all registers. A loop
--                                          that does not run at all jumps to `target`
--   for_end      to, from, target          stores the next index in `to` and jumps to `target`, its for_begin,
--                                          unless that passes the limit. `from` is as in for_begin
--   each_begin   to, gap, count, from, target
--                                          starts each iteration of a generic for: calls the iterator, and jumps to
--                                          `target` if that gives nil. `from` is the control value, which is in `to`,
--                                          the state and the iterator. The variables are `gap` registers after `to`
--   each_end     to, from, target          jumps to `target`, its each_begin, whose `to` and `from` it has
--
-- Liveness is found from `from` and `to`. So a call or a ret must also list in `from` any local that it reads in
-- place. Temporaries that were filled just before need no listing.
--
-- A header, a constant or an opcode that a front end does not know goes to frontend/refuse_bytecode.lua.
local refuse_bytecode = require("gpuprim.compiler.frontend.refuse_bytecode")

--- A Lua function's code. A front end may add fields of its own.
---@class gpuprim.Prototype
---@field source string? the chunk's name; nil if it was stripped
---@field first_line integer? nil if LuaJIT has stripped it
---@field is_built_in boolean? a function of LuaJIT's library that is written in Lua, and cannot be inlined
---@field parameter_count integer
---@field register_count integer
---@field instruction_count integer
---@field lines integer[] the line of each instruction; empty if they were stripped
---@field upvalues gpuprim.UpvalueOrigin[]
---@field children gpuprim.Prototype[] the functions that are defined inside it

--- Where a new closure finds an upvalue: in a register or in an upvalue of the function that makes the closure.
--- Both count from 0.
---@alias gpuprim.UpvalueOrigin { is_register: boolean, index: integer, name: string? }

--- What an instruction reads. With none of the other fields it is a constant, which may be nil.
---@class gpuprim.Source
---@field register integer?
---@field upvalue integer? from 1
---@field is_environment boolean? LuaJIT's table of the function's globals
---@field integer64 gpuprim.Integer64?
---@field constant any

--- A constant such as 1LL, by its unsigned halves.
---@alias gpuprim.Integer64 { type: "i64"|"u64", high: integer, low: integer }

---@alias gpuprim.Refusal "write_global"|"close_variable"|"complex_number"

---@alias gpuprim.TemplateEntry { key: string|number|boolean, value: string|number|boolean }

---@class gpuprim.Instruction
---@field op string
---@field to integer? the first register that it writes
---@field count integer? how many it writes, if not one; -1 for as many as there are values
---@field from gpuprim.Source[]? what it reads
---@field first integer?
---@field size integer? -1 for all registers up to the last result of the call or varargs just before
---@field gap integer?
---@field target integer? the instruction that it may jump to
---@field never_falls_through boolean? true for refuse, jump, ret, tail_call, and a close that jumps
---@field name string?
---@field expects boolean?
---@field child integer?
---@field upvalue integer?
---@field key integer?
---@field template gpuprim.TemplateEntry[]?
---@field reason gpuprim.Refusal?

---@class gpuprim.FrontEnd
---@field decode fun(bytes: string): gpuprim.Prototype
---@field lower fun(proto: gpuprim.Prototype): gpuprim.Instruction[]

-- The front ends, by how a dump begins. Each decoder checks the rest of the header.
local FOLDERS = { ["\27LuaT"] = "lua54", ["\27LuaU"] = "lua55", ["\27LJ\2"] = "luajit" }

---@param bytes string a dump
---@return gpuprim.FrontEnd
return function(bytes)
  local folder = FOLDERS[bytes:sub(1, 5)] or FOLDERS[bytes:sub(1, 4)]
  if not folder then
    refuse_bytecode("its header is not that of Lua 5.4, Lua 5.5 or LuaJIT 2.1")
  end
  return {
    decode = require("gpuprim.compiler.frontend." .. folder .. ".decoder"),
    lower = require("gpuprim.compiler.frontend." .. folder .. ".lowering"),
  }
end
