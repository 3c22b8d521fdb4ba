// gp.stream, and devices and streams as arguments.
#ifndef GPUPRIM_LUA_DEVICE_STREAM_H
#define GPUPRIM_LUA_DEVICE_STREAM_H

#include "lua/base/binding.h"
#include "runtime/stream.h"

gp_device *gpl_check_device(lua_State *L, int index, const char *argument);
gp_stream *gpl_check_stream(lua_State *L, int index);

// Adds to the module, which is on top of the stack.
void gpl_open_streams(lua_State *L);

#endif
