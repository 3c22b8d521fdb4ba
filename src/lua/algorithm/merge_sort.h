// internal.merge_sort, on which the sorts by a comparison are built. lua/gpuprim/internal.lua
// describes it.
#ifndef GPUPRIM_LUA_ALGORITHM_MERGE_SORT_H
#define GPUPRIM_LUA_ALGORITHM_MERGE_SORT_H

#include "lua/base/binding.h"

extern const gpl_function gpl_merge_sort_internals[];

#endif
