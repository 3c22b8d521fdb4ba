// The functions that create views: sequences that hold no data, and are computed inside the kernel
// that reads them.
#ifndef GPUPRIM_LUA_VECTOR_VIEW_H
#define GPUPRIM_LUA_VECTOR_VIEW_H

#include "lua/base/binding.h"

// The constructors are functions of the module. The methods are both that and methods of sequences.
extern const gpl_function gpl_view_constructors[], gpl_view_methods[];

// Pushes gp.discard.
void gpl_push_discard(lua_State *L);

#endif
