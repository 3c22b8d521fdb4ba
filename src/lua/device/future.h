// What gp.async returns.
#ifndef GPUPRIM_LUA_DEVICE_FUTURE_H
#define GPUPRIM_LUA_DEVICE_FUTURE_H

#include "lua/base/binding.h"
#include "runtime/stream.h"

// Turns the top `count` values, in place, from vectors into what a function returns. It may wait.
// It may also drop values from the top.
typedef void gpl_reader(lua_State *L, int count);

// Pushes a future for the top `count` values and the stream's work so far. Faults of launches after
// `serial_before` are its own. With `read`, the vectors' downloads start now, and those that are
// not the call's first argument are freed. Returns 1.
int gpl_return_future(lua_State *L, gp_stream *stream, int64_t serial_before, int count,
                      gpl_reader *read);

void gpl_refuse_future_while_recording(lua_State *L);

const gp_event *gpl_check_event(lua_State *L, int index, const char *argument);

void gpl_open_futures(lua_State *L);

#endif
