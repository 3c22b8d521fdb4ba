// The part of the internal API with which the algorithms written in Lua check their arguments,
// start a call and return from it. lua/gpuprim/internal.lua describes each function.
#ifndef GPUPRIM_LUA_ALGORITHM_INTERNAL_API_H
#define GPUPRIM_LUA_ALGORITHM_INTERNAL_API_H

#include "lua/base/binding.h"

// Adds those functions to the internal API, which is on top of the stack.
void gpl_open_internal_api(lua_State *L);

#endif
