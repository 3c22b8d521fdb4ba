// Single elements of a sequence: reading and assigning v[i], and pairs(v).
#ifndef GPUPRIM_LUA_VECTOR_ELEMENTS_H
#define GPUPRIM_LUA_VECTOR_ELEMENTS_H

#include "lua/base/binding.h"
#include "runtime/vector.h"

// The registry's key for the table of a sequence's methods.
#define GPL_METHODS "gpuprim.methods"

// Reads the element at `position`, from 1, into `part`. Returns its number of parts, or 0 if the
// position is outside the sequence.
int gpl_read_element(lua_State *L, const gp_sequence *sequence, int64_t position, gp_literal *part);

// Replaces each vector among the top `count` values by its first element, and frees the vector.
// This is how a reduction's results become Lua numbers.
void gpl_read_scalars(lua_State *L, int count);

// Adds __index, __newindex and __pairs to the sequences' metatable, which is on top of the stack.
void gpl_open_elements(lua_State *L);

extern const gpl_function gpl_element_methods[], gpl_element_internals[];

#endif
