// Makes a vector from a Lua list, or a shape from nested lists, and can infer their type.
#ifndef GPUPRIM_LUA_VECTOR_LISTS_H
#define GPUPRIM_LUA_VECTOR_LISTS_H

#include "lua/base/binding.h"
#include "runtime/vector.h"

// Pushes a new vector with the elements of the list at `index`. With GP_NO_TYPE they decide the
// type: bool for booleans, i64 for integers, and otherwise f64, as for an empty list.
void gpl_upload_list(lua_State *L, int index, gp_type type, const char *argument,
                     gp_stream *stream);

#endif
