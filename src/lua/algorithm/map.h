// The algorithms that treat each element on its own: transform, cast, fill, generate, for_each and
// swap_ranges.
#ifndef GPUPRIM_LUA_ALGORITHM_MAP_H
#define GPUPRIM_LUA_ALGORITHM_MAP_H

#include "algorithm/map.h"
#include "lua/algorithm/call.h"

// Runs a request whose source and `out` are set, and returns its results, which keep the shape.
int gpl_run_transform(lua_State *L, gpl_call *call, gp_transform_request *request);

extern const gpl_function gpl_map_algorithms[];

#endif
