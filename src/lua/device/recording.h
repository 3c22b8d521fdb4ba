// gp.record, which captures a function's work, and the recordings that it returns, which replay it.
#ifndef GPUPRIM_LUA_DEVICE_RECORDING_H
#define GPUPRIM_LUA_DEVICE_RECORDING_H

#include "lua/base/binding.h"

// Adds `record` and `run` to the module, which is on top of the stack,
// and `run` to its table `async`.
void gpl_open_recordings(lua_State *L);

#endif
