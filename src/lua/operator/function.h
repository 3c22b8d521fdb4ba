// Plain Lua functions as operators. lua/gpuprim/compiler/ turns bytecode into a graph; this is the
// cache in front of it, which every call passes through.
#ifndef GPUPRIM_LUA_OPERATOR_FUNCTION_H
#define GPUPRIM_LUA_OPERATOR_FUNCTION_H

#include "lua/base/binding.h"

// Replaces the function at `index` by an operator, which holds the present values of the
// upvalues, globals and fields that the function reads. `argument` names it in errors. One
// that `may_write` is for for_each, and its results are ignored.
void gpl_compile_function(lua_State *L, int index, const char *argument, int argument_count,
                          bool may_write);

// Adds what the compiler shares with the cache to the internal API, on top of the stack.
void gpl_open_functions(lua_State *L);

#endif
