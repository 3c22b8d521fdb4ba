// The functions that create views: sequences that hold no data, and are computed inside the kernel
// that reads them.
#ifndef GPUPRIM_LUA_VECTOR_VIEW_H
#define GPUPRIM_LUA_VECTOR_VIEW_H

#include "lua/base/binding.h"

// Reads the options of a view that has no source. NULL if they name no device, so that it can be
// computed on any.
gp_device *gpl_read_view_device(lua_State *L, int index);

// Pushes the range 1, 2, ..., n, where n is the argument at index `length`.
void gpl_push_counting(lua_State *L, int length, const char *argument, gp_device *device);

// For a call whose arguments 1 and 2 are a sequence and its predicate. If that is a mask, this
// replaces both by one view of the mask's bools, which has the device and the shape of either.
void gpl_absorb_mask(lua_State *L);

// The constructors are functions of the module. The methods are both that and methods of sequences.
extern const gpl_function gpl_view_constructors[], gpl_view_methods[];

// Pushes gp.discard.
void gpl_push_discard(lua_State *L);

#endif
