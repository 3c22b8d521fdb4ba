// internal.order_statistics and internal.top_k, which lua/gpuprim/internal.lua describes.
#ifndef GPUPRIM_LUA_ALGORITHM_RADIX_SELECT_H
#define GPUPRIM_LUA_ALGORITHM_RADIX_SELECT_H

#include "lua/base/binding.h"

extern const gpl_function gpl_radix_select_internals[];

#endif
