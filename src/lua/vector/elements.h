// Single elements of a sequence: v[i] and pairs.
#ifndef GPUPRIM_LUA_VECTOR_ELEMENTS_H
#define GPUPRIM_LUA_VECTOR_ELEMENTS_H

#include "lua/base/binding.h"
#include "runtime/vector.h"

// The registry's key for the table of a sequence's methods.
#define GPL_METHODS "gpuprim.methods"

// Gives the number of parts, or 0 outside the sequence.
int gpl_read_element(lua_State *L, const gp_sequence *sequence, int64_t position, gp_literal *part);

// Replaces each of the top `count` values that is a vector by its first element, and frees it.
void gpl_read_scalars(lua_State *L, int count);

// Adds to the sequences' metatable, which is on top of the stack.
void gpl_open_elements(lua_State *L);

#endif
