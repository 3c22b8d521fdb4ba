// How the algorithms written in Lua look at their arguments, begin and return;
// lua/gpuprim/internal.lua describes the functions.
#ifndef GPUPRIM_LUA_TOOLKIT_H
#define GPUPRIM_LUA_TOOLKIT_H

#include "lua/base/binding.h"

// Adds them to the table on top of the stack.
void gpl_open_toolkit(lua_State *L);

#endif
