// How sequences print: their type, length and device, and a few elements from each end.
#ifndef GPUPRIM_LUA_VECTOR_PRINTING_H
#define GPUPRIM_LUA_VECTOR_PRINTING_H

#include "lua/base/binding.h"
#include "runtime/vector.h"

// Adds the type and the length, as in "f32[100]", and reads no element.
void gpl_add_type_and_length(luaL_Buffer *text, const gp_sequence *sequence);

extern const gpl_function gpl_printing_metamethods[];

#endif
