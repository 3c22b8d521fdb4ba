// Operators as Lua objects: the placeholders _1, _2 and so on, the named operators in gp.op, and
// the compositions that arithmetic and calls build from them.
#ifndef GPUPRIM_LUA_OPERATOR_OPERATOR_H
#define GPUPRIM_LUA_OPERATOR_OPERATOR_H

#include "compile/expression.h"
#include "lua/base/binding.h"

// Entries of a gpl_function list for all of Lua's arithmetic metamethods. Each has its operation as
// its mode.
// clang-format off
#define GPL_ARITHMETIC(function) \
  {"__add", function, GP_OP_ADD}, {"__sub", function, GP_OP_SUB}, {"__mul", function, GP_OP_MUL}, \
  {"__div", function, GP_OP_DIV}, {"__idiv", function, GP_OP_IDIV}, {"__mod", function, GP_OP_MOD}, \
  {"__pow", function, GP_OP_POW}, {"__unm", function, GP_OP_NEG}, {"__band", function, GP_OP_BAND}, \
  {"__bor", function, GP_OP_BOR}, {"__bxor", function, GP_OP_BXOR}, {"__bnot", function, GP_OP_BNOT}, \
  {"__shl", function, GP_OP_SHL}, {"__shr", function, GP_OP_SHR}
// clang-format on

// Whether the value is a string such as "add" or "f32".
bool gpl_is_operator_name(lua_State *L, int index);

// Takes a name, a composition, a Lua function or a number, and returns its expression. Replaces the
// value at `index` by an operator object, which keeps that expression alive. A Lua function is
// compiled for `argument_count` arguments.
const gp_expr *gpl_check_operator(lua_State *L, int index, const char *argument,
                                  int argument_count);

// Adds gp.op, gp.tuple and the placeholders to the module, and the operations that are not public
// to the internal API. Both arguments are stack indices.
void gpl_open_operators(lua_State *L, int module, int internal);

#endif
