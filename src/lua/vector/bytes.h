// A vector's elements as a Lua string.
#ifndef GPUPRIM_LUA_VECTOR_BYTES_H
#define GPUPRIM_LUA_VECTOR_BYTES_H

#include "lua/base/binding.h"

// Pushes the bytes of the vector or slice at `index`, after waiting for the work on it.
void gpl_push_bytes(lua_State *L, int index);

// The same as a .npy file, which also has the type and the shape.
void gpl_push_npy(lua_State *L, int index);

#endif
