// Chooses a call's stream, orders it after other work, and returns its results.
#include "lua/algorithm/call.h"

#include "compile/view.h"
#include "lua/device/stream.h"
#include "lua/vector/sequence.h"
#include "runtime/event.h"
#include "runtime/lifecycle.h"

// Makes the stream wait for the future at index `future`.
static void follow(lua_State *L, gp_stream *stream, int future) {
  const gp_event *event = gpl_check_event(L, future, "after");
  GPL_TRY(L, gp_follow_event(stream, event));
}

void gpl_choose_stream(lua_State *L, gpl_call *call, gp_device *device) {
  int stream = call->options.index[GPL_STREAM], after = call->options.index[GPL_AFTER];
  call->stream = stream ? gpl_check_stream(L, stream) : device->main_stream;
  if (call->stream->device != device) {
    gpl_raise_argument(L, "stream",
                       "devices are mixed: the stream is on %s, but the call runs on %s",
                       call->stream->device->name, device->name);
  }
  gp_poll_releases(device->context);
  GPL_TRY(L, gp_check_usable(device));
  if (call->mode & GPL_ASYNC) gpl_refuse_future_while_recording(L);
  call->serial_before = device->serial;
  if (!after) return;
  if (!lua_istable(L, after)) {
    follow(L, call->stream, after);
    return;
  }
  for (lua_pushnil(L); lua_next(L, after); lua_pop(L, 1)) follow(L, call->stream, lua_gettop(L));
}

gpl_call gpl_begin_call(lua_State *L, int subject, const char *argument, int options,
                        unsigned allowed) {
  gp_device *device = gp_device_of_sequence(gpl_check_input(L, subject, argument));
  gpl_call call = gpl_read_call_options(L, options, allowed | GPL_ALLOW(GPL_STREAM));
  gpl_choose_stream(L, &call, device ? device : gpl_chosen_device(L, &call.options));
  return call;
}

gpl_call gpl_begin_device_call(lua_State *L, int options) {
  gpl_call call = gpl_read_call_options(L, options, GPL_ALLOW(GPL_DEVICE) | GPL_ALLOW(GPL_STREAM));
  gpl_choose_stream(L, &call, gpl_chosen_device(L, &call.options));
  return call;
}

int gpl_return(lua_State *L, const gpl_call *call, int count, gpl_reader *read) {
  if (call->mode & GPL_ASYNC)
    return gpl_return_future(L, call->stream, call->serial_before, count, read);
  if (read) read(L, count);
  return count;
}
