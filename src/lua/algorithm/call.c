#include "lua/algorithm/call.h"

#include <string.h>

#include "lua/base/suggestions.h"
#include "lua/base/values.h"
#include "lua/device/stream.h"
#include "lua/vector/sequence.h"
#include "runtime/devices.h"
#include "runtime/lifecycle.h"

// clang-format off
#define NAME(text) {text, sizeof(text) - 1}
// clang-format on
static const struct {
  const char *text;
  size_t size;
} option_names[GPL_OPTION_COUNT] = {NAME("out"),
                                    NAME("init"),
                                    NAME("type"),
                                    NAME("keys"),
                                    NAME("reverse"),
                                    NAME("assume_associative"),
                                    NAME("max_iterations"),
                                    NAME("max_turns"),
                                    NAME("device"),
                                    NAME("stream"),
                                    NAME("after"),
                                    NAME("arch")};

static _Noreturn void raise_unknown_option(lua_State *L, int key, unsigned allowed) {
  lua_newtable(L);
  for (int k = 0, count = 0; k < GPL_OPTION_COUNT; k++) {
    if (!(allowed & GPL_ALLOW(k))) continue;
    lua_pushstring(L, option_names[k].text);
    gpl_raw_set_at(L, -2, ++count);
  }
  gpl_raise(L, "%s", gpl_explain_unknown_option(L, key, lua_gettop(L)));
}

static int find_option(lua_State *L, int key, unsigned allowed) {
  size_t size = 0;
  const char *name = lua_type(L, key) == LUA_TSTRING ? lua_tolstring(L, key, &size) : "";
  for (int k = 0; k < GPL_OPTION_COUNT; k++) {
    if (allowed & GPL_ALLOW(k) && size == option_names[k].size &&
        memcmp(name, option_names[k].text, size) == 0)
      return k;
  }
  raise_unknown_option(L, key, allowed);
}

// Thrust takes a second input, the output and the initial value in this place.
static _Noreturn void refuse_options(lua_State *L, int index, unsigned allowed) {
  const char *advice = "";
  if (lua_type(L, index) == LUA_TNUMBER && allowed & GPL_ALLOW(GPL_INIT))
    advice = "; an initial value is { init = x }";
  if (gpl_to_sequence(L, index) && allowed & GPL_ALLOW(GPL_OUT))
    advice = "; two inputs are gp.zip(a, b), and an output is { out = v }";
  gpl_raise_argument(L, "options", "expected a table, got %s%s", gpl_describe(L, index), advice);
}

gpl_call gpl_read_options(lua_State *L, int index, unsigned allowed) {
  gpl_call call = {.mode = gpl_mode(L)};
  if (lua_gettop(L) != index) {
    gpl_check_argument_count(L, index);
    lua_settop(L, index);
  }
  luaL_checkstack(L, 3 * GPL_OPTION_COUNT + 3 * GP_MAX_ARGUMENTS + LUA_MINSTACK,
                  NULL); // for the whole call
  int type = lua_type(L, index);
  if (type == LUA_TNIL) return call;
  if (type != LUA_TTABLE) refuse_options(L, index, allowed);
  if (call.mode & (GPL_ASYNC | GPL_TAKES_AFTER)) allowed |= GPL_ALLOW(GPL_AFTER);
  lua_pushnil(L);
  for (int key = index + 1; lua_next(L, index); key += 2) {
    call.option[find_option(L, key, allowed)] = key + 1;
    lua_pushvalue(L, key);
  }
  return call;
}

bool gpl_check_flag(lua_State *L, const gpl_call *call, gpl_option option) {
  int index = call->option[option];
  if (index && !lua_isboolean(L, index))
    gpl_raise_expected(L, index, option_names[option].text, "true or false");
  return index && lua_toboolean(L, index);
}

gp_device *gpl_chosen_device(lua_State *L, const gpl_call *call) {
  gp_device *device;
  if (call->option[GPL_DEVICE]) return gpl_check_device(L, call->option[GPL_DEVICE], "device");
  if (call->option[GPL_STREAM]) return gpl_check_stream(L, call->option[GPL_STREAM])->device;
  GPL_TRY(L, gp_default_device(gpl_context(L), &device));
  return device;
}

static void follow(lua_State *L, gp_stream *stream, int future) {
  const gp_event *event = gpl_check_event(L, future, "after");
  GPL_TRY(L, gp_follow_event(stream, event));
}

void gpl_choose_stream(lua_State *L, gpl_call *call, gp_device *device) {
  int stream = call->option[GPL_STREAM], after = call->option[GPL_AFTER];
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
  gpl_call call = gpl_read_options(L, options, allowed | GPL_ALLOW(GPL_STREAM));
  gpl_choose_stream(L, &call, device ? device : gpl_chosen_device(L, &call));
  return call;
}

gpl_call gpl_begin_device_call(lua_State *L, int options) {
  gpl_call call = gpl_read_options(L, options, GPL_ALLOW(GPL_DEVICE) | GPL_ALLOW(GPL_STREAM));
  gpl_choose_stream(L, &call, gpl_chosen_device(L, &call));
  return call;
}

int gpl_return(lua_State *L, const gpl_call *call, int count, gpl_reader *read) {
  if (call->mode & GPL_ASYNC)
    return gpl_return_future(L, call->stream, call->serial_before, count, read);
  if (read) read(L, count);
  return count;
}
