// Gives the limits of base/limits.h to the parts of the library that are
// written in Lua.
#ifndef GPUPRIM_LUA_BASE_LIMITS_H
#define GPUPRIM_LUA_BASE_LIMITS_H

#include "lua/base/binding.h"

// Adds the table `limits` to the internal API, which is on top of the stack.
void gpl_open_limits(lua_State *L);

#endif
