// The class of futures: ready, wait and await.
#include "lua/device/future.h"

#include "lua/base/suggestions.h"
#include "lua/base/values.h"
#include "lua/vector/printing.h"
#include "lua/vector/sequence.h"
#include "runtime/event.h"
#include "runtime/faults.h"
#include "runtime/recording.h"
#include "runtime/transfer.h"
#include "runtime/vector.h"

#define FUTURE "gpuprim.future"

// Its user values are the call's results.
typedef struct {
  gp_event event;
  // The call's launches have serial numbers from serial_before + 1 to last_serial.
  int64_t serial_before, last_serial;
  int count;        // of the results
  gpl_reader *read; // NULL if the results need no conversion, or have had it
  bool is_checked;  // for faults of its own
  bool has_failed;  // the first user value is then the error's message
} future;

void gpl_refuse_future_while_recording(lua_State *L) {
  GPL_TRY(L, gp_refuse_while_recording(gpl_context(L), "gp.async cannot be used"));
}

// Replaces the vector at `index` by one on the host, into which the stream will download it.
static void start_download(lua_State *L, gp_stream *stream, int index) {
  bool is_temporary = !lua_rawequal(L, index, 1);
  if (is_temporary && gp_is_cpu(stream->device)) return;
  gp_vector *on_host = gpl_new_vector(L)->vector;
  GPL_TRY(L, gp_start_download(stream, on_host, gpl_check_span(L, index, "seq")));
  gpl_give_shape(L, 1, &gpl_to_sequence(L, index)->shape);
  if (is_temporary) gp_free_vector(gpl_to_sequence(L, index)->vector);
  lua_replace(L, index);
}

int gpl_return_future(lua_State *L, gp_stream *stream, int64_t serial_before, int count,
                      gpl_reader *read) {
  int first = lua_gettop(L) - count;
  for (int k = 1; read && k <= count; k++) {
    if (gpl_to_sequence(L, first + k)) start_download(L, stream, first + k);
  }
  future *made =
      gpl_new_object(L, gpl_state_of(L), GPL_CLASS_FUTURE, sizeof *made, count > 0 ? count : 1);
  made->count = count;
  made->read = read;
  made->serial_before = serial_before;
  made->last_serial = stream->device->serial;
  gpl_set_user_values(L, first + 1, count, 0);
  GPL_TRY(L, gp_record_event(stream, &made->event));
  return 1;
}

static future *check_future(lua_State *L, int index, const char *argument) {
  future *found = gpl_to_object(L, gpl_state_of(L), index, GPL_CLASS_FUTURE);
  if (!found) gpl_raise_expected(L, index, argument, "a future");
  gpl_check_open(L);
  return found;
}

const gp_event *gpl_check_event(lua_State *L, int index, const char *argument) {
  return &check_future(L, index, argument)->event;
}

static bool is_ready(lua_State *L) {
  const future *self = check_future(L, 1, "self");
  bool reached;
  GPL_TRY(L, gp_poll_event(&self->event, &reached));
  return reached;
}

static int future_ready(lua_State *L) {
  lua_pushboolean(L, is_ready(L));
  return 1;
}

// Waits for the work of the future, which is argument 1. Its own fault is raised at every wait. An
// earlier call's fault is raised too, since the results may depend on that call, but only once.
static void finish(lua_State *L, future *self) {
  gp_device *device = self->event.device;
  GPL_TRY(L, gp_refuse_reading(device->context) && gp_check_usable(device) &&
                 gp_wait_event(&self->event) &&
                 (!device->faults->has_faulted || gp_recover_from_interrupt(device)));
  gp_drop_event(&self->event);
  if (!self->is_checked && !gp_check_own_faults(device, self->serial_before, self->last_serial)) {
    gpl_push_message(L, gp_last_error()->message);
    gpl_set_user_value(L, 1, 1);
    self->has_failed = true;
  }
  self->is_checked = true;
  if (self->has_failed) {
    gpl_get_user_value(L, 1, 1);
    gpl_raise(L, "%s", lua_tostring(L, -1));
  }
  GPL_TRY(L, gp_check_faults(device, self->last_serial));
}

// Converted results replace the vectors, so each later wait returns the same values.
static int future_wait(lua_State *L) {
  future *self = check_future(L, 1, "self");
  lua_settop(L, 1);
  luaL_checkstack(L, 2 * self->count + LUA_MINSTACK, NULL);
  finish(L, self);
  for (int k = 1; k <= self->count; k++) gpl_get_user_value(L, 1, k);
  if (!self->read) return self->count;
  self->read(L, self->count);
  self->read = NULL;
  self->count = lua_gettop(L) - 1;
  for (int k = 1; k <= self->count; k++) {
    lua_pushvalue(L, 1 + k);
    gpl_set_user_value(L, 1, k);
  }
  return self->count;
}

// Whether `await` should yield. It raises nothing: after any failure, the wait says what is wrong.
static int is_pending(lua_State *L) {
  const gpl_state *state = gpl_state_of(L);
  const future *self = gpl_to_object(L, state, 1, GPL_CLASS_FUTURE);
  bool reached;
  lua_pushboolean(L, self && state->context && gp_refuse_reading(state->context) &&
                         gp_poll_event(&self->event, &reached) && !reached);
  return 1;
}

static void push_await(lua_State *L) {
  gpl_push_unchecked_function(L, &(gpl_function){"await", is_pending, 0});
  gpl_push_function(L, &(gpl_function){"await", future_wait, 0}, 0);
  gpl_push_yielding_function(L);
}

static int future_gc(lua_State *L) {
  if (gpl_postpone_finalizer(L)) return 0;
  gp_drop_event(&check_future(L, 1, "self")->event);
  return 0;
}

static void add_result(luaL_Buffer *text, int number) {
  lua_State *L = text->L;
  int type = gpl_get_user_value(L, 1, number);
  const gp_sequence *sequence = gpl_to_sequence(L, -1);
  if (sequence) {
    lua_pop(L, 1);
    gpl_add_type_and_length(text, sequence);
    return;
  }
  if (type == LUA_TSTRING || type == LUA_TTABLE) {
    gpl_push_formatted(L, "a %s of %zu", lua_typename(L, type), gpl_raw_length(L, -1));
  } else {
    gpl_push_as_string(L, -1);
  }
  lua_remove(L, -2);
  luaL_addvalue(text);
}

// Printing must not wait, nor use up a fault that `wait` should raise. So results that need
// converting are shown only after a wait.
static int future_to_string(lua_State *L) {
  const future *self = check_future(L, 1, "self");
  const char *progress = self->has_failed ? "failed" : is_ready(L) ? "ready" : "running";
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  luaL_addstring(&text, "future");
  for (int k = 1; !self->read && !self->has_failed && k <= self->count; k++) {
    luaL_addstring(&text, k == 1 ? " of " : ", ");
    add_result(&text, k);
  }
  lua_pushfstring(L, " on %s (%s)", self->event.device->name, progress);
  luaL_addvalue(&text);
  luaL_pushresult(&text);
  return 1;
}

void gpl_open_futures(lua_State *L) {
  gpl_new_class(
      L, GPL_CLASS_FUTURE, FUTURE,
      (const gpl_function[]){{"__gc", future_gc, 0}, {"__tostring", future_to_string, 0}, {0}});
  lua_newtable(L);
  gpl_set_functions(
      L, (const gpl_function[]){{"ready", future_ready, 0}, {"wait", future_wait, 0}, {0}}, 0);
  push_await(L);
  lua_setfield(L, -2, "await");
  gpl_suggest_methods(L);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
}
