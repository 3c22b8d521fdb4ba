// The library's place in a Lua state, and how its functions raise.
//
// Any Lua API call that allocates may run finalizers, and those may free or resize vectors or call
// the library. So a function first gathers its arguments and makes its result objects, and then
// does its work in one call to the core, which looks at the vectors anew.
#ifndef GPUPRIM_LUA_STATE_H
#define GPUPRIM_LUA_STATE_H

#include <lauxlib.h>
#include <lua.h>

#include "core/context.h"
#include "core/error.h"
#include "lua/pressure.h"

// Every function of the library is a closure with these upvalues.
enum {
  GPL_UPVALUE_STATE = 1,
  GPL_UPVALUE_NAME,
  GPL_UPVALUE_DETAIL,
  GPL_UPVALUE_COUNT = GPL_UPVALUE_DETAIL
};

// `detail` lets one C function serve several names.
typedef struct {
  const char *name;
  lua_CFunction function;
  int detail;
} gpl_function;

// In `detail`: the function was reached through gp.async; it takes `after` though it was not.
enum { GPL_ASYNC = 1 << 16, GPL_FOLLOWS = 1 << 17 };

// Makes sure that the Lua state has a context.
void gpl_open_state(lua_State *L);

// A host's settings may come before the module, whose opening may also have failed halfway.
void gpl_note_module_open(lua_State *L);
bool gpl_is_module_open(lua_State *L);

void gpl_push_function(lua_State *L, const gpl_function *function, int extra_detail);

// Sets the functions, up to one without a name, in the table on top of the stack.
void gpl_set_functions(lua_State *L, const gpl_function *functions, int extra_detail);

// Pushes a protected metatable with these metamethods.
void gpl_new_class(lua_State *L, const char *name, const gpl_function *metamethods);

// Pushes a zeroed object of a class. All zeros must be a state in which it can be collected.
void *gpl_new_object(lua_State *L, const char *class_name, size_t size, int user_values);

// A finalizer may run after the context's, while the Lua state closes. This raises then.
void gpl_check_open(lua_State *L);

bool gpl_is_in_finalizer(lua_State *L);

// A running public function that is written in Lua. The functions that it calls take its name, and
// raise their messages alone, for it to pass on as its own.
typedef struct gpl_outer {
  const char *name;
  bool is_in_finalizer;
  struct gpl_outer *home; // where the state keeps the one that is running
} gpl_outer;

gpl_outer gpl_enter(lua_State *L, const char *name);
static inline void gpl_leave(gpl_outer before) { *before.home = before; }

// These tell of the running function.
gp_context *gpl_context(lua_State *L);
gpl_pressure *gpl_pressure_of(lua_State *L);
const char *gpl_name(lua_State *L);
int gpl_detail(lua_State *L);

// Raise "file:line: gpuprim.name: message" at the caller's line.
_Noreturn void gpl_raise_as(lua_State *L, const char *name, const char *message);
_Noreturn void gpl_raise_last(lua_State *L);
#define gpl_raise(L, ...) (gp_set_error(false, __VA_ARGS__), gpl_raise_last(L))
#define gpl_raise_argument(L, argument, ...)                                                       \
  (gp_set_error(false, __VA_ARGS__), gp_name_argument(argument), gpl_raise_last(L))

#endif
