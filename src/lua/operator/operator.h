// Operators as Lua objects: the placeholders _1, _2 and so on, the named operators in gp.op, and
// the compositions that arithmetic and calls build from them.
#ifndef GPUPRIM_LUA_OPERATOR_OPERATOR_H
#define GPUPRIM_LUA_OPERATOR_OPERATOR_H

#include "base/suggest.h"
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

// Pushes the operator that the value at `index` names, as "add" or "f32" does, and returns it. For
// any other value it pushes nil, and returns NULL.
const gp_expr *gpl_push_named_operator(lua_State *L, int index);

// Offers each of those names as a candidate for the suggestion.
void gpl_consider_operator_names(lua_State *L, gp_suggestion *suggestion);

// Takes a name, a composition, a Lua function or a number, and returns its expression. Replaces the
// value at `index` by an operator object, which keeps that expression alive. A Lua function is
// compiled for `argument_count` arguments.
const gp_expr *gpl_check_operator(lua_State *L, int index, const char *argument,
                                  int argument_count);

// Calls the operator that is argument 1. If the others are all plain Lua values, it is evaluated at
// once. A cast is the exception: gp.op.f32(1) gives an operator, a constant that keeps its type.
int gpl_call_operator(lua_State *L);

// Adds gp.op, gp.tuple and the placeholders to the module, and the operations that are not public
// to the internal API. Both are stack indices. `call` becomes the operators' __call.
void gpl_open_operators(lua_State *L, int module, int internal, lua_CFunction call);

#endif
