// The start and the end of every function that queues work: it reads its options, chooses a stream,
// and at last returns its results, or in gp.async a future for them.
#ifndef GPUPRIM_LUA_ALGORITHM_CALL_H
#define GPUPRIM_LUA_ALGORITHM_CALL_H

#include "lua/base/options.h"
#include "lua/device/future.h"

typedef struct {
  gpl_options options;
  int mode;            // the running function's bits, such as GPL_ASYNC
  gp_builder *builder; // the Lua state's one builder. Use it only after the stream is chosen
  gp_stream *stream;   // NULL until it is chosen
  // A device numbers its launches that can fault. This is the latest number before the call began,
  // by which a future tells the call's own faults from earlier ones.
  int64_t serial_before;
} gpl_call;

// Starts a call by reading its options, which are the last argument, at `index`. In gp.async,
// `after` is allowed too.
static inline gpl_call gpl_read_call_options(lua_State *L, int index, unsigned allowed) {
  const gpl_function_info *running = gpl_running(L);
  gpl_call call = {.mode = running->mode, .builder = running->state->builder};
  if (call.mode & (GPL_ASYNC | GPL_TAKES_AFTER)) allowed |= GPL_ALLOW(GPL_AFTER);
  gpl_read_options(L, index, allowed, &call.options);
  return call;
}

// Sets call->stream to the option `stream`, or else to the device's main stream. Makes that stream
// wait for the futures in the option `after`.
void gpl_choose_stream(lua_State *L, gpl_call *call, gp_device *device);

// Does both of the above, for a call that runs on the device of the sequence at `subject`. The
// option `stream` is always allowed.
gpl_call gpl_begin_call(lua_State *L, int subject, const char *argument, int options,
                        unsigned allowed);

// Likewise, for a call without such a sequence, whose only options are `device` and `stream`.
gpl_call gpl_begin_device_call(lua_State *L, int options);

// Returns the top `count` values, after `read` has converted them unless it is NULL. In gp.async it
// returns a future, which does that when it is waited for.
int gpl_return(lua_State *L, const gpl_call *call, int count, gpl_reader *read);

#endif
