// Plain Lua functions as operators. lua/gpuprim/compiler/ turns bytecode into a graph; this is the
// cache in front of it, which every call passes through.
#ifndef GPUPRIM_LUA_FUNCTION_H
#define GPUPRIM_LUA_FUNCTION_H

#include "lua/base/state.h"

// Replaces the function at `index` by an operator that holds what the function refers to now.
void gpl_compile_function(lua_State *L, int index, const char *argument, int argument_count);

// Gives the compiler what it needs, in the table on top of the stack.
void gpl_open_functions(lua_State *L);

#endif
