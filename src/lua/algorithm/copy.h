// Copies of a sequence: into other vectors, tables and strings.
#ifndef GPUPRIM_LUA_ALGORITHM_COPY_H
#define GPUPRIM_LUA_ALGORITHM_COPY_H

#include "lua/base/binding.h"
#include "runtime/vector.h"

// Pushes the sequence itself, or for a view a new vector with each of its parts, computed on
// `stream` if that suits it. Returns how many.
int gpl_push_materialized(lua_State *L, int index, const char *argument, gp_stream *stream);

extern const gpl_function gpl_copy_algorithms[];

#endif
