// Creates vectors (gp.vector and gp.frombytes), and changes their length and capacity.
#ifndef GPUPRIM_LUA_VECTOR_STORAGE_H
#define GPUPRIM_LUA_VECTOR_STORAGE_H

#include "lua/base/binding.h"

// Pushes gp.uninitialized.
void gpl_push_uninitialized(lua_State *L);

extern const gpl_function gpl_constructors[], gpl_storage_methods[];

#endif
