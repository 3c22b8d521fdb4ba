// Creates and closes the library's state, registers functions and classes, and
// raises errors.
#include "lua/base/binding.h"

#include <string.h>

#include "backend/cpu/backend.h"
#include "backend/cuda/backend.h"
#include "backend/cuda/codegen/dump.h"
#include "base/stack.h"
#include "lua/base/failure.h"
#include "lua/base/hooks.h"
#include "runtime/lifecycle.h"

#define STATE_KEY "gpuprim.state"

// The state's user value is a weak set of the objects that were created within finalizers. Lua
// finalizes an object that is created during lua_close too late or never, so close_state does that
// for these.
enum { LATE_OBJECTS = 1 };

// The state's __gc. Lua finalizes objects in reverse order of their creation, and the state is the
// library's first object, so this runs after the finalizers of all the others.
static int close_state(lua_State *L) {
  gpl_state *state = lua_touserdata(L, 1);
  if (!state->context) return 0;
  gpl_get_user_value(L, 1, LATE_OBJECTS);
  for (lua_pushnil(L); lua_next(L, 2); lua_settop(L, 3)) {
    if (gpl_get_metafield(L, 3, "__gc") == LUA_TNIL) continue;
    lua_pushvalue(L, 3);
    (void)lua_pcall(L, 1, 0, 0);
  }
  gp_close_context(state->context);
  gp_free_builder(state->builder);
  state->context = NULL;
  return 0;
}

// Returns whether the call must stop. The hooks may run any Lua code, so the context is taken away
// meanwhile. A hook that fails for want of it has not asked to stop.
static bool run_hooks(void *thread) {
  lua_State *L = thread;
  if (!gpl_has_hooks(L)) return false;
  gpl_state *state = gpl_state_of(L);
  gp_context *context = state->context;
  state->context = NULL;
  state->hook = GPL_HOOK_RUNS;
  bool has_raised = gpl_run_hooks(L) && state->hook != GPL_HOOK_WAS_REFUSED;
  state->hook = has_raised ? GPL_HOOK_HAS_RAISED : GPL_NO_HOOK;
  state->context = context;
  return has_raised;
}

bool gpl_is_running_hooks(lua_State *L) {
  const gpl_state *state = gpl_state_of(L);
  return state->hook == GPL_HOOK_RUNS || state->hook == GPL_HOOK_WAS_REFUSED;
}

void gpl_refuse_call(lua_State *L) {
  gpl_state *state = gpl_state_of(L);
  if (!gpl_is_running_hooks(L)) gpl_raise_as(L, gpl_name(L), "the Lua state is closing");
  state->hook = GPL_HOOK_WAS_REFUSED;
  gpl_raise_as(L, gpl_running(L)->name, "a hook cannot use gpuprim in the middle of another call");
}

bool gpl_postpone_finalizer(lua_State *L) {
  const gpl_function_info *running = gpl_running(L);
  if (running->state->context || strcmp(running->name, "__gc") != 0) return false;
  if (gpl_is_running_hooks(L)) gpl_finalize_again(L, 1);
  return true;
}

void gpl_raise_interrupt(lua_State *L, gpl_state *state) {
  if (state->hook == GPL_HOOK_HAS_RAISED) {
    state->hook = GPL_NO_HOOK;
    gpl_push_hook_error(L);
    lua_error(L);
  }
  (void)gp_fail_interrupted(&state->context->interrupt);
  gpl_raise_to_user(L, gp_last_error()->message);
}

void gpl_open_state(lua_State *L) {
  bool is_open = gpl_get_field(L, LUA_REGISTRYINDEX, STATE_KEY) != LUA_TNIL;
  lua_pop(L, 1);
  if (is_open) return;
  gpl_open_compat(L);
  gpl_state *opened = gpl_new_userdata(L, sizeof *opened, 1);
  *opened = (gpl_state){0};
  lua_newtable(L);
  lua_createtable(L, 0, 1);
  lua_pushliteral(L, "k");
  lua_setfield(L, -2, "__mode");
  lua_setmetatable(L, -2);
  gpl_set_user_value(L, -2, LATE_OBJECTS);
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, close_state);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
  if (!gp_open_context(&opened->context, &gp_cpu_backend, &gp_cuda_backend) ||
      !gp_new_builder(&opened->builder, opened->context))
    gpl_raise_as(L, "open", gp_last_error()->message);
  gp_dump_kernels_of(opened->context);
  gpl_open_hooks(L);
  opened->context->interrupt.wants_to_stop = run_hooks;
  lua_setfield(L, LUA_REGISTRYINDEX, STATE_KEY);
}

gpl_state *gpl_find_state(lua_State *L) {
  lua_getfield(L, LUA_REGISTRYINDEX, STATE_KEY);
  gpl_state *found = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return found;
}

void gpl_check_stack(lua_State *L, const gpl_state *state, const char *name) {
  if (!state->context) return; // the call will do no work
  int kib = state->context->has_gpu ? GP_GPU_CALL_STACK_KIB : GP_CALL_STACK_KIB;
  if (!(state->outer.name ? gp_check_stack_within_call(kib) : gp_check_stack(kib)))
    gpl_raise_as(L, name, gp_last_error()->message);
}

static int call_if_stack_suffices(lua_State *L) {
  const gpl_function_info *running = gpl_running(L);
  gpl_check_stack(L, running->state, running->name);
  return running->function(L);
}

// Freeing must never be refused, and access to elements is too quick to pay for a check. Neither
// needs much of the stack.
static lua_CFunction entry_of(const gpl_function *function) {
  static const char *const unchecked[] = {"__gc",  "__close", "free",
                                          "__len", "__index", "__newindex"};
  for (size_t k = 0; k < sizeof unchecked / sizeof *unchecked; k++) {
    if (strcmp(function->name, unchecked[k]) == 0) return function->function;
  }
  return call_if_stack_suffices;
}

static void push_info(lua_State *L, const gpl_function *function, int extra_mode) {
  gpl_function_info info = {gpl_find_state(L), function->name, function->mode | extra_mode,
                            function->function};
  *(gpl_function_info *)gpl_new_userdata(L, sizeof info, 0) = info;
}

void gpl_push_function(lua_State *L, const gpl_function *function, int extra_mode) {
  push_info(L, function, extra_mode);
  lua_pushcclosure(L, entry_of(function), 1);
}

void gpl_push_unchecked_function(lua_State *L, const gpl_function *function) {
  push_info(L, function, 0);
  lua_pushcclosure(L, function->function, 1);
}

void gpl_push_closure(lua_State *L, const gpl_function *function) {
  push_info(L, function, 0);
  lua_insert(L, -2);
  lua_pushcclosure(L, entry_of(function), 2);
}

void gpl_set_functions(lua_State *L, const gpl_function *functions, int extra_mode) {
  for (; functions->name; functions++) {
    gpl_push_function(L, functions, extra_mode);
    lua_setfield(L, -2, functions->name);
  }
}

void gpl_new_class(lua_State *L, gpl_class class, const char *name,
                   const gpl_function *metamethods) {
  gpl_state *state = gpl_find_state(L);
  if (!state->metatable[class]) {
    lua_newtable(L);
    lua_pushstring(L, name);
    lua_setfield(L, -2, "__name");
    const void *address = lua_topointer(L, -1);
    gpl_set_registered(L, &state->metatable[class]);
    state->metatable[class] = address;
  }
  gpl_get_registered(L, &state->metatable[class]);
  gpl_set_functions(L, metamethods, 0);
  lua_pushstring(L, name);
  lua_setfield(L, -2, "__metatable");
}

static void note_late_object(lua_State *L) {
  luaL_checkstack(L, 4, NULL);
  lua_getfield(L, LUA_REGISTRYINDEX, STATE_KEY);
  gpl_get_user_value(L, -1, LATE_OBJECTS);
  lua_pushvalue(L, -3);
  lua_pushboolean(L, true);
  lua_rawset(L, -3);
  lua_pop(L, 2);
}

void *gpl_new_object(lua_State *L, const gpl_state *state, gpl_class class, size_t size,
                     int user_values) {
  void *object = memset(gpl_new_userdata(L, size, user_values), 0, size);
  gpl_get_registered(L, &state->metatable[class]);
  lua_setmetatable(L, -2);
  if (gpl_may_be_in_finalizer(L)) note_late_object(L);
  return object;
}

// NULL outside an outer call, and in a finalizer that has interrupted one.
static const char *outer_name(lua_State *L, const gpl_state *state) {
  return state && state->outer.name && state->outer.is_in_finalizer == gpl_is_in_finalizer(L)
             ? state->outer.name
             : NULL;
}

// Starts an outer call, unless one is in progress. Returns what state->outer must become at its
// end.
static gpl_outer_call begin_outer_call(lua_State *L, gpl_state *state, const char *name) {
  gpl_outer_call before = state->outer;
  if (!before.name && state->context) gp_restart_clock(&state->context->interrupt);
  if (!outer_name(L, state)) state->outer = (gpl_outer_call){name, gpl_is_in_finalizer(L)};
  return before;
}

int gpl_call_library(lua_State *L, gpl_state *state, const char *name) {
  gpl_check_stack(L, state, name);
  gpl_outer_call before = begin_outer_call(L, state, name);
  lua_insert(L, 1);
  int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
  state->outer = before;
  if (status == LUA_OK) return lua_gettop(L);
  gpl_unwrap_failure(L);
  gpl_raise_as(L, name, lua_tostring(L, -1));
}

const char *gpl_name(lua_State *L) {
  const gpl_function_info *running = gpl_running(L);
  const char *outer = outer_name(L, running->state);
  return outer ? outer : running->name;
}

void gpl_poll_before_piece(lua_State *L, int64_t first) {
  gpl_state *state = gpl_state_of(L);
  gp_interrupt *interrupt = &gpl_context_in(L, state)->interrupt;
  if (first == 0) {
    if (!state->outer.name) gp_restart_clock(interrupt);
    return;
  }
  gp_begin_watch(interrupt, L);
  (void)gpl_end_watch(L, state, gp_poll_interrupt(interrupt));
}

static _Noreturn void raise_message(lua_State *L, const char *name, const char *message,
                                    bool out_of_memory) {
  luaL_checkstack(L, 4, NULL);
  const gpl_state *state = gpl_find_state(L);
  if (state && state->context) state->context->interrupt.watches = 0; // the error leaves them all
  // Copied before any finalizer can run, which could overwrite the latest failure.
  gpl_push_message(L, message);
  message = lua_tostring(L, -1);
  if (!gpl_is_called_by_library(L)) luaL_error(L, "gpuprim.%s: %s", name, message);
  if (!outer_name(L, state)) lua_pushfstring(L, "gpuprim.%s: %s", name, message);
  gpl_raise_failure(L, out_of_memory);
}

void gpl_raise_as(lua_State *L, const char *name, const char *message) {
  raise_message(L, name, message, false);
}

void gpl_raise_last(lua_State *L) {
  raise_message(L, gpl_running(L)->name, gp_last_error()->message, gp_last_error()->out_of_memory);
}

void gpl_raise_to_user(lua_State *L, const char *message) {
  luaL_checkstack(L, 4, NULL);
  gpl_push_message(L, message);
  gpl_push_user_position(L);
  lua_pushfstring(L, "%sgpuprim.%s: %s", lua_tostring(L, -1), gpl_name(L), lua_tostring(L, -2));
  lua_error(L);
  __builtin_unreachable();
}

// Trimming the memory pools waits for the devices, so it is left for the second retry. The second
// collection also frees what the first one's finalizers had kept alive.
void gpl_recover(lua_State *L, int failures) {
  if (failures > 2 || !gp_last_error()->out_of_memory) gpl_raise_last(L);
  gpl_collect_now(L, gpl_context(L), &gpl_state_of(L)->pressure);
  if (failures == 2) (void)GPL_WATCH(L, gpl_state_of(L), gp_trim(gpl_context(L)));
}
