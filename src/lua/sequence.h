// Vectors and slices as Lua objects.
#ifndef GPUPRIM_LUA_SEQUENCE_H
#define GPUPRIM_LUA_SEQUENCE_H

#include "core/vector.h"
#include "lua/state.h"

#define GPL_SEQUENCE "gpuprim.vector"

// Pushes a vector without memory, which counts as freed until the core creates it.
gp_sequence *gpl_new_vector(lua_State *L);

// NULL for any other value.
gp_sequence *gpl_to_sequence(lua_State *L, int index);
gp_sequence *gpl_check_sequence(lua_State *L, int index, const char *argument);

// Also refuses a freed vector, and a slice that no longer fits.
gp_span gpl_check_span(lua_State *L, int index, const char *argument);

extern const gpl_function gpl_sequence_methods[], gpl_sequence_metamethods[];

#endif
