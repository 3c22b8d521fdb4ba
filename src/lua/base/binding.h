// What every file of the binding needs: the library's state within a Lua state, the registration
// of functions and classes, and the raising of errors. The binding is the only C that sees a
// lua_State, and the only C that raises; the layers below it return false and leave a message.
//
// Two rules hold throughout, because any call of Lua's API that allocates may raise an error, and
// may run finalizers:
// - An object is created empty, and gets its resource afterwards, so an error leaks nothing.
// - A finalizer may free or resize any vector, or call the library. So a function first reads its
//   arguments and creates its result objects. It then does its work in one call to a lower layer,
//   which looks up the vectors' addresses and lengths again.
#ifndef GPUPRIM_LUA_BASE_BINDING_H
#define GPUPRIM_LUA_BASE_BINDING_H

#include "base/error.h"
#include "compile/builder.h"
#include "lua/base/compat.h"
#include "lua/base/memory_pressure.h"
#include "runtime/context.h"

// The state.

// The kinds of userdata. Each has one metatable.
typedef enum {
  GPL_CLASS_SEQUENCE,
  GPL_CLASS_VIEW, // a sequence that owns no memory, and so has no __gc: a view or a slice
  GPL_CLASS_OPERATOR,
  GPL_CLASS_FUTURE,
  GPL_CLASS_STREAM,
  GPL_CLASS_RECORDING,
  GPL_CLASS_UNINITIALIZED,
  GPL_CLASS_TEXT,
  GPL_CLASS_ANCHOR,
  GPL_CLASS_COUNT
} gpl_class;

// A call in progress of a public function that is written in Lua, such as gp.sort. Errors in the
// functions that it calls must appear under its name, since that is the one the user wrote.
typedef struct {
  const char *name;     // NULL if there is no such call
  bool is_in_finalizer; // whether a finalizer made the call
} gpl_outer_call;

// There is one for each Lua state, in a userdata that the registry keeps until lua_close.
typedef struct {
  gp_context *context; // NULL once it is closed, and while hooks run in the middle of a call
  gp_builder *builder; // reused for the program of each call
  // A host may change settings before it opens the module, and opening may fail halfway, so the
  // state can exist without the module.
  bool is_module_open;
  gpl_outer_call outer;
  // What became of the hooks that the current call has run.
  enum { GPL_NO_HOOK, GPL_HOOK_RUNS, GPL_HOOK_WAS_REFUSED, GPL_HOOK_HAS_RAISED } hook;
  gpl_pressure pressure;
  // Each metatable's address, which identifies the class's objects without a lookup. The metatable
  // is registered under the address of its entry here.
  const void *metatable[GPL_CLASS_COUNT];
} gpl_state;

// Creates the state, unless it exists.
void gpl_open_state(lua_State *L);

// Looks the state up in the registry, and returns NULL if it does not exist. Within a function of
// the library, gpl_state_of is faster.
gpl_state *gpl_find_state(lua_State *L);

// Registration.

// A function to register. One C function can serve several names, and tells them apart by `mode`.
typedef struct {
  const char *name;
  lua_CFunction function;
  int mode;
} gpl_function;

// Bits of a mode that mean the same for all functions. The lower bits are each function's own.
enum {
  GPL_ASYNC = 1 << 16,       // it is in gp.async, so it returns a future and takes `after`
  GPL_TAKES_AFTER = 1 << 17, // it takes the option `after`, although it returns no future
};

// Every function of the library is a C closure, with this as its first upvalue.
typedef struct {
  gpl_state *state;
  const char *name;
  int mode;
  lua_CFunction function;
} gpl_function_info;

// Pushes that closure, which first checks the C stack. The bits of `extra_mode` are added to the
// function's mode.
void gpl_push_function(lua_State *L, const gpl_function *function, int extra_mode);

// The same without that check, for a function that needs little of it, and must be quick or not
// raise.
void gpl_push_unchecked_function(lua_State *L, const gpl_function *function);

// Replaces the value on top of the stack by a function that finds it at GPL_OWN_UPVALUE.
void gpl_push_closure(lua_State *L, const gpl_function *function);
#define GPL_OWN_UPVALUE lua_upvalueindex(2)

// Stores functions in the table on top of the stack. An entry without a name ends the list.
void gpl_set_functions(lua_State *L, const gpl_function *functions, int extra_mode);

// Pushes the class's metatable, with these metamethods set. Scripts cannot reach it: getmetatable
// gives them `name`.
void gpl_new_class(lua_State *L, gpl_class class, const char *name,
                   const gpl_function *metamethods);

// Pushes an object that is filled with zeros. The class's __gc must accept it in that state.
void *gpl_new_object(lua_State *L, const gpl_state *state, gpl_class class, size_t size,
                     int user_values);

// Returns NULL unless the value is an object of the class. A view counts as a sequence.
static inline void *gpl_to_object(lua_State *L, const gpl_state *state, int index,
                                  gpl_class class) {
  void *object = lua_touserdata(L, index);
  if (!object || !lua_getmetatable(L, index)) return NULL;
  const void *address = lua_topointer(L, -1);
  bool is_of_class = address == state->metatable[class] ||
                     (class == GPL_CLASS_SEQUENCE && address == state->metatable[GPL_CLASS_VIEW]);
  lua_pop(L, 1);
  return is_of_class ? object : NULL;
}

// Errors.

// Pushes a copy of the latest failure's message, say, before any finalizer can overwrite it.
static inline void gpl_push_message(lua_State *L, const char *message) {
  if (!gpl_push_bytes_at_once(L, message, strlen(message))) lua_error(L);
}

// Raises "file:line: gpuprim.name: message", with the caller's line. If the caller is the library's
// Lua, it raises a failure (failure.h) instead, to which the outer call adds its own name.
_Noreturn void gpl_raise_as(lua_State *L, const char *name, const char *message);

// Raises such a message past the library's Lua, which can neither catch nor reword it. It has the
// name and the line of the user's call. A plain lua_error does the same for any value.
_Noreturn void gpl_raise_to_user(lua_State *L, const char *message);

// These raise under the running function's name: the latest failure of a lower layer, a formatted
// message, and a formatted message after "argument 'name': ".
_Noreturn void gpl_raise_last(lua_State *L);
#define gpl_raise(L, ...) (gp_set_error(false, __VA_ARGS__), gpl_raise_last(L))
#define gpl_raise_argument(L, argument, ...)                                                       \
  (gp_set_error(false, __VA_ARGS__), gp_name_argument(argument), gpl_raise_last(L))

// Evaluates `work`, and raises the latest failure if it is false. If the cause is a lack of memory,
// it first collects garbage and tries again, up to twice. Finalizers run in between, so `work` must
// itself look up any address or length that it needs.
#define GPL_TRY(L, work)                                                                           \
  for (gpl_attempts attempts = {gpl_state_of(L), 0}; !GPL_WATCH(L, attempts.state, work);)         \
  gpl_recover(L, ++attempts.failures)
typedef struct {
  gpl_state *state;
  int failures;
} gpl_attempts;

// Gives the bool that `work` gives, and raises if a hook or the time limit interrupts it. All work
// that can wait or take long must go through this, or through GPL_TRY.
#define GPL_WATCH(L, state, work) (gpl_begin_watch(L, state), gpl_end_watch(L, state, work))

// Frees memory for another attempt, or raises if none should follow this many failures.
void gpl_recover(lua_State *L, int failures);

// Raises under this name unless the thread has the C stack that a call needs.
void gpl_check_stack(lua_State *L, const gpl_state *state, const char *name);

// Calls the function of the library's Lua on top of the stack, as an outer call, with all the
// values below it. Returns the number of its results. Its failures are raised again, with the name
// and the caller's line.
int gpl_call_library(lua_State *L, gpl_state *state, const char *name);

// The running function, which must have been registered through this header.

static inline const gpl_function_info *gpl_running(lua_State *L) {
  return lua_touserdata(L, lua_upvalueindex(1));
}
static inline gpl_state *gpl_state_of(lua_State *L) { return gpl_running(L)->state; }
static inline int gpl_mode(lua_State *L) { return gpl_running(L)->mode; }

// The name for errors: the outer call's, or else the function's own.
const char *gpl_name(lua_State *L);

// During lua_close, a script's finalizer may run after the context has been closed. And a hook may
// run while the context is in use. These four then raise an error.
_Noreturn void gpl_refuse_call(lua_State *L);
static inline gp_context *gpl_context_in(lua_State *L, const gpl_state *state) {
  if (!state->context) gpl_refuse_call(L);
  return state->context;
}
static inline gp_context *gpl_context(lua_State *L) { return gpl_context_in(L, gpl_state_of(L)); }
static inline void gpl_check_open(lua_State *L) { (void)gpl_context(L); }
static inline gp_builder *gpl_builder(lua_State *L) {
  const gpl_state *state = gpl_state_of(L);
  (void)gpl_context_in(L, state);
  return state->builder;
}

// Whether a hook is running in the middle of a call.
bool gpl_is_running_hooks(lua_State *L);

// For the start of each __gc, which must do nothing if this returns true. If a hook has started the
// collection in the middle of a call, it leaves the object for a later one. And when the state has
// been closed, that has already finalized the object.
bool gpl_postpone_finalizer(lua_State *L);

// The two halves of GPL_WATCH. The parts of an outer call share one time limit.
static inline void gpl_begin_watch(lua_State *L, const gpl_state *state) {
  gp_interrupt *interrupt = &gpl_context_in(L, state)->interrupt;
  if (!state->outer.name) gp_restart_clock(interrupt);
  gp_begin_watch(interrupt, L);
}
_Noreturn void gpl_raise_interrupt(lua_State *L, gpl_state *state);
static inline bool gpl_end_watch(lua_State *L, gpl_state *state, bool is_done) {
  if (gp_end_watch(&state->context->interrupt)) gpl_raise_interrupt(L, state);
  return is_done;
}

// For work in the binding that goes piece by piece, before the piece that starts at offset `first`.
// Raises if a hook or the time limit interrupts it. The pieces share one time limit.
void gpl_poll_before_piece(lua_State *L, int64_t first);

// To be called before taking memory that Lua does not see. It may run finalizers.
static inline void gpl_pace_collector(lua_State *L) {
  gpl_state *state = gpl_state_of(L);
  gpl_collect_if_due(L, gpl_context_in(L, state), &state->pressure);
}

#endif
