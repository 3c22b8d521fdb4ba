// Copies of a sequence: into other vectors, tables and strings.
#ifndef GPUPRIM_LUA_COPIES_H
#define GPUPRIM_LUA_COPIES_H

#include "core/vector.h"
#include "lua/state.h"

// Stores exactly as many host elements as `to` has.
void gpl_upload(lua_State *L, gp_stream *stream, const gp_sequence *to, const char *argument,
                const void *elements, int64_t count);

extern const gpl_function gpl_copy_algorithms[];

#endif
