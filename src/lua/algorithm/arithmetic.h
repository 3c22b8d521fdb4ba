// Operations on whole sequences, which compute a new vector at once: a + b, v:sqrt() and
// gp.op.where(mask, a, 0).
#ifndef GPUPRIM_LUA_ALGORITHM_ARITHMETIC_H
#define GPUPRIM_LUA_ALGORITHM_ARITHMETIC_H

#include "lua/base/binding.h"

// Adds the metamethods to the sequences' metatable, which is on top of the stack, and makes each
// operation a method.
void gpl_open_arithmetic(lua_State *L);

// The operators' __call. An operation that is given a sequence computes at once. Any other call is
// gpl_call_operator's.
int gpl_compute_or_compose(lua_State *L);

#endif
