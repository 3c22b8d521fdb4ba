// internal.sort, on which the sorts written in Lua are built. lua/gpuprim/internal.lua describes
// it.
#ifndef GPUPRIM_LUA_ALGORITHM_SORT_H
#define GPUPRIM_LUA_ALGORITHM_SORT_H

#include "lua/base/binding.h"

extern const gpl_function gpl_sort_internals[];

#endif
