// Loads the files of lua/gpuprim/, which are built into the library, so that it needs no Lua file
// at run time.
#ifndef GPUPRIM_LUA_BASE_EMBEDDED_H
#define GPUPRIM_LUA_BASE_EMBEDDED_H

#include "lua/base/binding.h"

// Pushes a `require` for those files. They get their own table of loaded modules and their own
// globals, apart from the host's scripts.
void gpl_push_embedded_require(lua_State *L);

#endif
