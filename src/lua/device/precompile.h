// gp.precompile.
#ifndef GPUPRIM_LUA_DEVICE_PRECOMPILE_H
#define GPUPRIM_LUA_DEVICE_PRECOMPILE_H

#include "lua/base/binding.h"

extern const gpl_function gpl_precompile_functions[];

#endif
