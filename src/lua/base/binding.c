#include "lua/base/binding.h"

#include <stdio.h>
#include <string.h>

#include "backend/cpu/backend.h"
#include "backend/cuda/backend.h"
#include "backend/cuda/codegen/dump.h"
#include "runtime/lifecycle.h"

#define STATE_KEY "gpuprim.state"

// The state's user value: a weak set of the objects that finalizers have made. Lua does not
// finalize those that are made while it closes.
enum { LATE_OBJECTS = 1 };

// Finalizers run in reverse order of creation, so this follows those of all the library's objects.
static int close_state(lua_State *L) {
  gpl_state *own = lua_touserdata(L, 1);
  if (!own->context) return 0;
  lua_getiuservalue(L, 1, LATE_OBJECTS);
  for (lua_pushnil(L); lua_next(L, 2); lua_settop(L, 3)) {
    if (luaL_getmetafield(L, 3, "__gc") == LUA_TNIL) continue;
    lua_pushvalue(L, 3);
    (void)lua_pcall(L, 1, 0, 0);
  }
  gp_close_context(own->context);
  gp_free_builder(own->builder);
  own->context = NULL;
  return 0;
}

void gpl_open_state(lua_State *L) {
  bool is_open = lua_getfield(L, LUA_REGISTRYINDEX, STATE_KEY) != LUA_TNIL;
  lua_pop(L, 1);
  if (is_open) return;
  gpl_state *opened = lua_newuserdatauv(L, sizeof *opened, 1);
  *opened = (gpl_state){0};
  lua_newtable(L);
  lua_createtable(L, 0, 1);
  lua_pushliteral(L, "k");
  lua_setfield(L, -2, "__mode");
  lua_setmetatable(L, -2);
  lua_setiuservalue(L, -2, LATE_OBJECTS);
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, close_state);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
  if (!gp_open_context(&opened->context, &gp_cpu_backend, &gp_cuda_backend) ||
      !gp_new_builder(&opened->builder, opened->context))
    gpl_raise_as(L, "open", gp_last_error()->message);
  gp_dump_kernels_of(opened->context);
  lua_setfield(L, LUA_REGISTRYINDEX, STATE_KEY);
}

gpl_state *gpl_find_state(lua_State *L) {
  lua_getfield(L, LUA_REGISTRYINDEX, STATE_KEY);
  gpl_state *found = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return found;
}

static void push_identity(lua_State *L, const gpl_function *function, int extra_detail) {
  gpl_identity identity = {gpl_find_state(L), function->name, function->detail | extra_detail};
  *(gpl_identity *)lua_newuserdatauv(L, sizeof identity, 0) = identity;
}

void gpl_push_function(lua_State *L, const gpl_function *function, int extra_detail) {
  push_identity(L, function, extra_detail);
  lua_pushcclosure(L, function->function, 1);
}

void gpl_push_closure(lua_State *L, const gpl_function *function) {
  push_identity(L, function, 0);
  lua_insert(L, -2);
  lua_pushcclosure(L, function->function, 2);
}

void gpl_set_functions(lua_State *L, const gpl_function *functions, int extra_detail) {
  for (; functions->name; functions++) {
    gpl_push_function(L, functions, extra_detail);
    lua_setfield(L, -2, functions->name);
  }
}

void gpl_new_class(lua_State *L, gpl_class class, const char *name,
                   const gpl_function *metamethods) {
  gpl_state *own = gpl_find_state(L);
  if (!own->metatable[class].address) {
    lua_newtable(L);
    lua_pushstring(L, name);
    lua_setfield(L, -2, "__name");
    const void *address = lua_topointer(L, -1);
    own->metatable[class].reference = luaL_ref(L, LUA_REGISTRYINDEX);
    own->metatable[class].address = address;
  }
  lua_rawgeti(L, LUA_REGISTRYINDEX, own->metatable[class].reference);
  gpl_set_functions(L, metamethods, 0);
  lua_pushstring(L, name);
  lua_setfield(L, -2, "__metatable");
}

static void note_late_object(lua_State *L) {
  luaL_checkstack(L, 4, NULL);
  lua_getfield(L, LUA_REGISTRYINDEX, STATE_KEY);
  lua_getiuservalue(L, -1, LATE_OBJECTS);
  lua_pushvalue(L, -3);
  lua_pushboolean(L, true);
  lua_rawset(L, -3);
  lua_pop(L, 2);
}

void *gpl_new_object(lua_State *L, const gpl_state *state, gpl_class class, size_t size,
                     int user_values) {
  void *object = memset(lua_newuserdatauv(L, size, user_values), 0, size);
  lua_rawgeti(L, LUA_REGISTRYINDEX, state->metatable[class].reference);
  lua_setmetatable(L, -2);
  if (gpl_is_in_finalizer(L)) note_late_object(L);
  return object;
}

void gpl_note_module_open(lua_State *L) { gpl_find_state(L)->is_module_open = true; }
bool gpl_is_module_open(lua_State *L) { return gpl_find_state(L)->is_module_open; }

// The collector takes no orders while it runs a finalizer.
bool gpl_is_in_finalizer(lua_State *L) { return lua_gc(L, LUA_GCISRUNNING) < 0; }

// A finalizer that interrupts the outer function is no part of it.
static const char *outer_name(lua_State *L, const gpl_state *own) {
  return own && own->outer.name && own->outer.is_in_finalizer == gpl_is_in_finalizer(L)
             ? own->outer.name
             : NULL;
}

gpl_outer gpl_enter(lua_State *L, const char *name) {
  gpl_state *own = gpl_find_state(L);
  gpl_outer before = own->outer;
  before.home = &own->outer;
  if (!outer_name(L, own)) own->outer = (gpl_outer){name, gpl_is_in_finalizer(L), NULL};
  return before;
}

const char *gpl_name(lua_State *L) {
  const gpl_identity *running = gpl_running(L);
  const char *outer = outer_name(L, running->state);
  return outer ? outer : running->name;
}

void gpl_raise_as(lua_State *L, const char *name, const char *message) {
  char kept[GP_MESSAGE_SIZE]; // a finalizer could replace the last error
  (void)snprintf(kept, sizeof kept, "%s", message);
  luaL_checkstack(L, 2, NULL);
  if (outer_name(L, gpl_find_state(L))) {
    lua_pushstring(L, kept);
    lua_error(L);
  }
  luaL_error(L, "gpuprim.%s: %s", name, kept);
  __builtin_unreachable();
}

void gpl_raise_last(lua_State *L) { gpl_raise_as(L, gpl_name(L), gp_last_error()->message); }
