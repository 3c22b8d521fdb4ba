// Shapes: sequences whose elements are arranged along two to four axes.
#ifndef GPUPRIM_LUA_VECTOR_SHAPE_H
#define GPUPRIM_LUA_VECTOR_SHAPE_H

#include "lua/base/binding.h"

// Pushes m[position] for the shaped sequence at `index`, or nil outside it.
void gpl_push_row(lua_State *L, int index, int64_t position);

extern const gpl_function gpl_shape_constructors[], gpl_shape_methods[], gpl_shape_internals[];

// The option `axis` at `index`, which counts from 1, or from -1 for the last. Gives it from 0.
int gpl_check_axis_option(lua_State *L, int index, const gp_sequence *sequence);

#endif
