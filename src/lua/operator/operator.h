// Operators as Lua objects: placeholders, names, and their compositions.
#ifndef GPUPRIM_LUA_OPERATOR_OPERATOR_H
#define GPUPRIM_LUA_OPERATOR_OPERATOR_H

#include "compile/expression.h"
#include "lua/base/binding.h"

// The metamethods of Lua's arithmetic, each with its operation as the mode.
// clang-format off
#define GPL_ARITHMETIC(function) \
  {"__add", function, GP_OP_ADD}, {"__sub", function, GP_OP_SUB}, {"__mul", function, GP_OP_MUL}, \
  {"__div", function, GP_OP_DIV}, {"__idiv", function, GP_OP_IDIV}, {"__mod", function, GP_OP_MOD}, \
  {"__pow", function, GP_OP_POW}, {"__unm", function, GP_OP_NEG}, {"__band", function, GP_OP_BAND}, \
  {"__bor", function, GP_OP_BOR}, {"__bxor", function, GP_OP_BXOR}, {"__bnot", function, GP_OP_BNOT}, \
  {"__shl", function, GP_OP_SHL}, {"__shr", function, GP_OP_SHR}
// clang-format on

bool gpl_names_operator(lua_State *L, int index);

// Takes a name, a composition, a Lua function or a number. Replaces the value at `index` by an
// operator object, which keeps the result alive.
const gp_expr *gpl_check_operator(lua_State *L, int index, const char *argument,
                                  int argument_count);

// Adds the public operators to the module, and the rest to `internal`.
void gpl_open_operators(lua_State *L, int module, int internal);

#endif
