// The algorithms that copy a sequence into vectors, tables and strings: copy, clone, to, totable
// and tobytes.
#ifndef GPUPRIM_LUA_ALGORITHM_COPY_H
#define GPUPRIM_LUA_ALGORITHM_COPY_H

#include "lua/base/binding.h"
#include "runtime/vector.h"

// Pushes vectors that hold the elements of the sequence at `index`, and returns how many. A vector
// or a slice is pushed itself. A view is computed into a new vector for each part, on `stream`
// unless the view belongs to another device.
int gpl_push_materialized(lua_State *L, int index, const char *argument, gp_stream *stream);

extern const gpl_function gpl_copy_algorithms[];

#endif
