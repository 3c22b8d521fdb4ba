// How the algorithms written in Lua look at their arguments, begin and return;
// lua/gpuprim/internal.lua describes the functions.
#ifndef GPUPRIM_LUA_ALGORITHM_INTERNAL_API_H
#define GPUPRIM_LUA_ALGORITHM_INTERNAL_API_H

#include "lua/base/binding.h"

// Adds them to the table on top of the stack.
void gpl_open_internal_api(lua_State *L);

#endif
