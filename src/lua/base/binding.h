// The library's place in a Lua state, and how its functions raise.
//
// Any Lua API call that allocates may run finalizers, and those may free or resize vectors or call
// the library. So a function first gathers its arguments and makes its result objects, and then
// does its work in one call to the core, which looks at the vectors anew.
#ifndef GPUPRIM_LUA_STATE_H
#define GPUPRIM_LUA_STATE_H

#include <lauxlib.h>
#include <lua.h>

#include "base/error.h"
#include "compile/builder.h"
#include "lua/base/memory_pressure.h"
#include "runtime/context.h"

// `detail` lets one C function serve several names.
typedef struct {
  const char *name;
  lua_CFunction function;
  int detail;
} gpl_function;

// In `detail`: the function was reached through gp.async; it takes `after` though it was not.
enum { GPL_ASYNC = 1 << 16, GPL_FOLLOWS = 1 << 17 };

// A running public function that is written in Lua. The functions that it calls take its name, and
// raise their messages alone, for it to pass on as its own.
typedef struct gpl_outer {
  const char *name;
  bool is_in_finalizer;
  struct gpl_outer *home; // where the state keeps the one that is running
} gpl_outer;

typedef enum {
  GPL_CLASS_SEQUENCE,
  GPL_CLASS_OPERATOR,
  GPL_CLASS_FUTURE,
  GPL_CLASS_STREAM,
  GPL_CLASS_RECORDING,
  GPL_CLASS_UNINITIALIZED,
  GPL_CLASS_TEXT,
  GPL_CLASS_COUNT
} gpl_class;

typedef struct {
  gp_context *context; // NULL once it is closed
  gp_builder *builder;
  bool is_module_open;
  gpl_outer outer;
  gpl_pressure pressure;
  struct {
    const void *address; // tells a class's objects without a search of the registry
    int reference;
  } metatable[GPL_CLASS_COUNT];
} gpl_state;

// Every function of the library is a closure with this as its first upvalue.
typedef struct {
  gpl_state *state;
  const char *name;
  int detail;
} gpl_identity;

// Makes sure that the Lua state has a context.
void gpl_open_state(lua_State *L);

// Needs no function of the library to be running. NULL before the state is open.
gpl_state *gpl_find_state(lua_State *L);

// A host's settings may come before the module, whose opening may also have failed halfway.
void gpl_note_module_open(lua_State *L);
bool gpl_is_module_open(lua_State *L);

void gpl_push_function(lua_State *L, const gpl_function *function, int extra_detail);

// Replaces the value on top of the stack by a function that has it at GPL_OWN_UPVALUE.
void gpl_push_closure(lua_State *L, const gpl_function *function);
#define GPL_OWN_UPVALUE lua_upvalueindex(2)

// Sets the functions, up to one without a name, in the table on top of the stack.
void gpl_set_functions(lua_State *L, const gpl_function *functions, int extra_detail);

// Pushes a protected metatable with these metamethods.
void gpl_new_class(lua_State *L, gpl_class class, const char *name,
                   const gpl_function *metamethods);

// Pushes a zeroed object of a class. All zeros must be a state in which it can be collected.
void *gpl_new_object(lua_State *L, const gpl_state *state, gpl_class class, size_t size,
                     int user_values);

bool gpl_is_in_finalizer(lua_State *L);

gpl_outer gpl_enter(lua_State *L, const char *name);
static inline void gpl_leave(gpl_outer before) { *before.home = before; }

// Raise "file:line: gpuprim.name: message" at the caller's line.
_Noreturn void gpl_raise_as(lua_State *L, const char *name, const char *message);
_Noreturn void gpl_raise_last(lua_State *L);
#define gpl_raise(L, ...) (gp_set_error(false, __VA_ARGS__), gpl_raise_last(L))
#define gpl_raise_argument(L, argument, ...)                                                       \
  (gp_set_error(false, __VA_ARGS__), gp_name_argument(argument), gpl_raise_last(L))

// These tell of the running function.
static inline const gpl_identity *gpl_running(lua_State *L) {
  return lua_touserdata(L, lua_upvalueindex(1));
}
static inline gpl_state *gpl_state_of(lua_State *L) { return gpl_running(L)->state; }
static inline int gpl_detail(lua_State *L) { return gpl_running(L)->detail; }
const char *gpl_name(lua_State *L);

// A finalizer may run after the context's, while the Lua state closes. These raise then.
static inline gp_context *gpl_context_in(lua_State *L, const gpl_state *state) {
  if (!state->context) gpl_raise_as(L, gpl_name(L), "the Lua state is closing");
  return state->context;
}
static inline gp_context *gpl_context(lua_State *L) { return gpl_context_in(L, gpl_state_of(L)); }
static inline void gpl_check_open(lua_State *L) { (void)gpl_context(L); }
static inline gp_builder *gpl_builder(lua_State *L) {
  const gpl_state *state = gpl_state_of(L);
  (void)gpl_context_in(L, state);
  return state->builder;
}

// NULL for any other value.
static inline void *gpl_to_object(lua_State *L, const gpl_state *state, int index,
                                  gpl_class class) {
  void *object = lua_touserdata(L, index);
  if (!object || !lua_getmetatable(L, index)) return NULL;
  bool is_of_class = lua_topointer(L, -1) == state->metatable[class].address;
  lua_pop(L, 1);
  return is_of_class ? object : NULL;
}

#endif
