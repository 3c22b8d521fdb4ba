// Futures, which the functions of gp.async return. A future holds a call's results, and an event
// that is recorded after the call's work. Creating one does not wait for the device: if the results
// are to become Lua values, their download is queued too, and the conversion is left for `wait`.
#ifndef GPUPRIM_LUA_DEVICE_FUTURE_H
#define GPUPRIM_LUA_DEVICE_FUTURE_H

#include "lua/base/binding.h"
#include "runtime/stream.h"

// Converts the top `count` values, in place, from vectors to what a function returns: numbers,
// tables or strings. It may wait for the device, and may leave fewer values than it got.
typedef void gpl_reader(lua_State *L, int count);

// Pushes a future for the top `count` values and the stream's work so far, and returns 1. The
// faults of launches numbered after `serial_before` belong to it.
//
// Unless `read` is NULL, the vectors among the values start to download now. They are temporary and
// are freed, except for one that is the call's first argument.
int gpl_return_future(lua_State *L, gp_stream *stream, int64_t serial_before, int count,
                      gpl_reader *read);

void gpl_refuse_future_while_recording(lua_State *L);

// The event of the future at `index`.
const gp_event *gpl_check_event(lua_State *L, int index, const char *argument);

void gpl_open_futures(lua_State *L);

#endif
