// gp.precompile, which runs a function and compiles the GPU kernels of its calls ahead of time.
#ifndef GPUPRIM_LUA_DEVICE_PRECOMPILE_H
#define GPUPRIM_LUA_DEVICE_PRECOMPILE_H

#include "lua/base/binding.h"

extern const gpl_function gpl_precompile_functions[];

#endif
