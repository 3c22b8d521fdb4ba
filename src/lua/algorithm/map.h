// The algorithms that treat each element on its own (transform, cast, fill, generate and
// swap_ranges), and arithmetic on whole vectors.
#ifndef GPUPRIM_LUA_ALGORITHM_MAP_H
#define GPUPRIM_LUA_ALGORITHM_MAP_H

#include "lua/base/binding.h"

extern const gpl_function gpl_map_algorithms[], gpl_map_metamethods[];

#endif
