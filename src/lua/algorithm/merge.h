// internal.merge, on which the merges written in Lua are built. lua/gpuprim/internal.lua describes
// it.
#ifndef GPUPRIM_LUA_ALGORITHM_MERGE_H
#define GPUPRIM_LUA_ALGORITHM_MERGE_H

#include "lua/base/binding.h"

extern const gpl_function gpl_merge_internals[];

#endif
