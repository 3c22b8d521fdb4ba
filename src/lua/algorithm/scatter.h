// The internal scatters and histogram, on which algorithms written in Lua are built.
// lua/gpuprim/internal.lua describes them.
#ifndef GPUPRIM_LUA_ALGORITHM_SCATTER_H
#define GPUPRIM_LUA_ALGORITHM_SCATTER_H

#include "lua/base/binding.h"

extern const gpl_function gpl_scatter_internals[];

#endif
