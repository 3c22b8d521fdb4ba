// internal.select, on which the compactions and the reductions by key are built in Lua.
// lua/gpuprim/internal.lua describes it.
#ifndef GPUPRIM_LUA_ALGORITHM_SELECT_H
#define GPUPRIM_LUA_ALGORITHM_SELECT_H

#include "lua/base/binding.h"

extern const gpl_function gpl_select_internals[];

#endif
