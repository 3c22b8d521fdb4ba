// The functions that make views.
#ifndef GPUPRIM_LUA_VECTOR_VIEW_H
#define GPUPRIM_LUA_VECTOR_VIEW_H

#include "lua/base/binding.h"

// The first are functions of the module. The second are those and methods of sequences too.
extern const gpl_function gpl_view_constructors[], gpl_view_methods[];

// Pushes gp.discard.
void gpl_push_discard(lua_State *L);

#endif
