// What the compiler of Lua functions needs to look at a function and its surroundings.
#ifndef GPUPRIM_LUA_OPERATOR_INSPECTION_H
#define GPUPRIM_LUA_OPERATOR_INSPECTION_H

#include "lua/base/binding.h"

extern const gpl_function gpl_inspection_internals[];

#endif
