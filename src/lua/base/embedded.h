// The files of lua/gpuprim/, which are built into the library.
#ifndef GPUPRIM_LUA_BASE_EMBEDDED_H
#define GPUPRIM_LUA_BASE_EMBEDDED_H

#include "lua/base/binding.h"

// Pushes a `require` for them, with loaded modules and globals of its own.
void gpl_push_embedded_require(lua_State *L);

#endif
