// gp.record, and the recordings that it returns.
#ifndef GPUPRIM_LUA_DEVICE_RECORDING_H
#define GPUPRIM_LUA_DEVICE_RECORDING_H

#include "lua/base/binding.h"

// Adds to the module, which is on top of the stack, and to its table `async`.
void gpl_open_recordings(lua_State *L);

#endif
