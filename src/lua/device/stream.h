// gp.stream, and devices and streams as arguments.
#ifndef GPUPRIM_LUA_DEVICE_STREAM_H
#define GPUPRIM_LUA_DEVICE_STREAM_H

#include "lua/base/options.h"
#include "runtime/stream.h"

// Takes a device's name, and opens the device if need be.
gp_device *gpl_check_device(lua_State *L, int index, const char *argument);
gp_stream *gpl_check_stream(lua_State *L, int index);

// The option `device`, or else the device of the option `stream`, or else the default device.
gp_device *gpl_chosen_device(lua_State *L, const gpl_options *options);

// Adds gp.stream to the module, which is on top of the stack.
void gpl_open_streams(lua_State *L);

#endif
