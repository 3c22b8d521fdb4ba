// The module gpuprim.ffi, which shares memory with LuaJIT's FFI. It makes pointers only from types
// that `require "ffi"` gives, so it does not open where the host has taken the FFI away.
#include "lua/ffi.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "gpuprim.h"
#include "lua/base/options.h"
#include "lua/base/suggestions.h"
#include "lua/vector/sequence.h"
#include "runtime/interop/interop.h"
#include "runtime/lifecycle.h"

#if GPL_LUAJIT
// The own upvalue of both functions is a list. It has the pointer type for each gp_type, counted
// from 1, and then these.
enum { VOID_POINTER = GP_TYPE_COUNT + 1, SIZE_OF };

// The registry's table of the module and its functions, each under its topic in gp.help.
static const char TOPICS[] = "gpuprim.ffi.topics";

// Wrapped memory may be in use after its vector is gone, by a recording or by queued work. So the
// registry keeps the owners, and an anchor looks in each cycle of the collector whether it still
// must. The anchor and the buffer's deleter, which may run on any thread, share a count of users.
typedef struct {
  atomic_int *users;
  bool has_owners; // registered under the anchor's address
} anchor;

static void leave(void *users) {
  if (atomic_fetch_sub((atomic_int *)users, 1) == 1) free(users);
}

static int anchor_gc(lua_State *L) {
  anchor *self = lua_touserdata(L, 1);
  if (gpl_state_of(L)->context ? self->users && *self->users > 1 : gpl_is_running_hooks(L)) {
    gpl_finalize_again(L, 1);
    return 0;
  }
  if (self->users) leave(self->users);
  if (self->has_owners) {
    lua_pushnil(L);
    gpl_set_registered(L, self);
  }
  *self = (anchor){0};
  return 0;
}

// Pushes an anchor for the values at two indices. The second is 0 if there is only one.
static anchor *push_anchor(lua_State *L, int pointer, int owner) {
  anchor *made = gpl_new_object(L, gpl_state_of(L), GPL_CLASS_ANCHOR, sizeof *made, 0);
  lua_createtable(L, 2, 0);
  lua_pushvalue(L, pointer);
  gpl_raw_set_at(L, -2, 1);
  lua_pushvalue(L, owner ? owner : pointer);
  gpl_raw_set_at(L, -2, 2);
  gpl_set_registered(L, made);
  made->has_owners = true;
  return made;
}

static bool import(gp_context *context, gp_vector *vector, gpuprim_span buffer, anchor *kept) {
  atomic_int *users = malloc(sizeof *users);
  if (!users) return gp_fail_host_memory();
  atomic_init(users, 2);
  if (!gp_import_buffer(context, vector, buffer, (gp_deleter){leave, users})) {
    free(users);
    return false;
  }
  kept->users = users;
  return true;
}

// A cdata's lua_topointer is the address of its contents.
static void **contents_of_pointer(lua_State *L, int index) {
  return (void **)lua_topointer(L, index);
}

static void *check_address(lua_State *L, int index) {
  if (lua_type(L, index) == GPL_TCDATA) {
    gpl_raw_get_at(L, GPL_OWN_UPVALUE, VOID_POINTER);
    lua_pushvalue(L, index);
    int status = lua_pcall(L, 1, 1, 0);
    if (status == LUA_OK) return *contents_of_pointer(L, -1);
    if (lua_type(L, -1) != LUA_TSTRING || !strstr(lua_tostring(L, -1), "cannot convert"))
      lua_error(L);
  }
  gpl_raise_expected(L, index, "pointer", "an FFI pointer or array that is not const");
}

// An array or a struct holds the memory itself, so its size is known.
static void check_room(lua_State *L, int index, gpuprim_span buffer, gp_type type) {
  if (buffer.data != lua_topointer(L, index)) return;
  gpl_raw_get_at(L, GPL_OWN_UPVALUE, SIZE_OF);
  lua_pushvalue(L, index);
  lua_call(L, 1, 1);
  int64_t room = gpl_to_integer(L, -1) / (int64_t)gp_type_size(type);
  if (buffer.length > room) {
    gpl_raise_argument(L, "n", "the array has room for %" PRId64 " elements of %s, not %" PRId64,
                       room, buffer.type, buffer.length);
  }
}

static int wrap(lua_State *L) {
  enum { POINTER = 1, TYPE, LENGTH, OPTIONS };
  gpl_options options = {0};
  gpl_read_options(L, OPTIONS, GPL_ALLOW(GPL_DEVICE) | GPL_ALLOW(GPL_OWNER), &options);
  int device = options.index[GPL_DEVICE];
  void *data = check_address(L, POINTER);
  gp_type type = gpl_check_type(L, TYPE, "type");
  gpuprim_span buffer = {data, gpl_check_length(L, LENGTH, "n"), gp_type_name(type),
                         device ? gpl_check_name(L, device, "device") : "cpu"};
  check_room(L, POINTER, buffer, type);
  anchor *kept = push_anchor(L, POINTER, options.index[GPL_OWNER]);
  gp_vector *vector = gpl_new_vector(L)->vector;
  GPL_TRY(L, import(gpl_context(L), vector, buffer, kept));
  return 1;
}

// The pointer is made first, and filled in afterwards, since making it may run finalizers.
static int pointer(lua_State *L) {
  gp_type type = gpl_check_span(L, 1, "v").vector->type;
  gpl_check_argument_count(L, 1);
  gpl_raw_get_at(L, GPL_OWN_UPVALUE, 1 + type);
  lua_call(L, 0, 1);
  gp_poll_releases(gpl_context(L));
  gpuprim_span span;
  GPL_TRY(L, gp_export_buffer(gpl_check_span(L, 1, "v"), GPUPRIM_WAIT, &span));
  *contents_of_pointer(L, -1) = span.data;
  return 1;
}

// Pushes what `require "ffi"` gives with these globals, and returns whether that is a table.
static bool push_ffi(lua_State *L, int globals) {
  lua_getfield(L, globals, "require");
  lua_pushliteral(L, "ffi");
  int status = lua_pcall(L, 1, 1, 0);
  if (status == LUA_ERRMEM) lua_error(L);
  return status == LUA_OK && lua_istable(L, -1);
}

static _Noreturn void refuse_to_open(lua_State *L) {
  gpl_raise_as(L, "ffi", "it opens only where require \"ffi\" gives LuaJIT's FFI");
}

// A sandbox may give a script an environment of its own, with a `require` that refuses only "ffi".
// So each caller must get the same FFI. The search ends at a main chunk, so that such a script can
// still load a trusted module that needs this one.
static void check_callers(lua_State *L, int ffi) {
  bool is_main_chunk = false;
  for (int k = 1; !is_main_chunk && gpl_push_running_function(L, k, &is_main_chunk); k++) {
    lua_getfenv(L, -1);
    bool has_own_globals = !lua_iscfunction(L, -2) && !lua_rawequal(L, -1, LUA_GLOBALSINDEX);
    if (has_own_globals && !(push_ffi(L, -1) && lua_rawequal(L, -1, ffi))) refuse_to_open(L);
    lua_settop(L, ffi);
  }
}

// A script can replace `require`. But without the FFI it has no cdata that can be called.
static void push_types(lua_State *L) {
  static const char *const names[] = {
      [GP_BOOL] = "bool *",    [GP_I8] = "int8_t *",    [GP_U8] = "uint8_t *",
      [GP_I16] = "int16_t *",  [GP_U16] = "uint16_t *", [GP_I32] = "int32_t *",
      [GP_U32] = "uint32_t *", [GP_I64] = "int64_t *",  [GP_U64] = "uint64_t *",
      [GP_F32] = "float *",    [GP_F64] = "double *",   [VOID_POINTER - 1] = "void *"};
  if (!push_ffi(L, LUA_GLOBALSINDEX)) refuse_to_open(L);
  int ffi = lua_gettop(L);
  check_callers(L, ffi);
  lua_createtable(L, SIZE_OF, 0);
  for (int k = 0; k < VOID_POINTER; k++) {
    if (gpl_get_field(L, ffi, "typeof") != LUA_TFUNCTION) refuse_to_open(L);
    lua_pushstring(L, names[k]);
    lua_call(L, 1, 1);
    if (lua_type(L, -1) != GPL_TCDATA || gpl_is_number(L, -1)) refuse_to_open(L);
    gpl_raw_set_at(L, -2, 1 + k);
  }
  lua_getfield(L, ffi, "sizeof");
  gpl_raw_set_at(L, -2, SIZE_OF);
}

GPUPRIM_API int luaopen_gpuprim_ffi(lua_State *L);
int luaopen_gpuprim_ffi(lua_State *L) {
  static const gpl_function functions[] = {{"ffi.wrap", wrap, 0}, {"ffi.pointer", pointer, 0}};
  const char *wrong_lua = gpl_find_wrong_lua(L);
  if (wrong_lua) return luaL_error(L, "%s", wrong_lua);
  push_types(L);
  int types = lua_gettop(L);
  const gpl_state *state = gpl_find_state(L);
  if (!state || !state->is_module_open) {
    gpl_get_global(L, "require");
    lua_pushliteral(L, "gpuprim");
    lua_call(L, 1, 0);
    state = gpl_find_state(L);
    if (!state || !state->is_module_open) gpl_raise_as(L, "ffi", "gpuprim has not been opened");
  }
  gpl_new_class(L, GPL_CLASS_ANCHOR, "gpuprim.anchor",
                (const gpl_function[]){{"__gc", anchor_gc, 0}, {0}});
  gpl_push_registry_table(L, TOPICS);
  int topics = lua_gettop(L);
  lua_newtable(L);
  lua_pushvalue(L, -1);
  lua_setfield(L, topics, "ffi");
  for (size_t k = 0; k < sizeof functions / sizeof *functions; k++) {
    lua_pushvalue(L, types);
    gpl_push_closure(L, &functions[k]);
    lua_pushvalue(L, -1);
    lua_setfield(L, topics, functions[k].name);
    lua_setfield(L, -2, functions[k].name + strlen("ffi."));
  }
  gpl_suggest_fields(L, "ffi.");
  return 1;
}

void gpl_preload_ffi(lua_State *L, int internal) {
  gpl_push_registry_table(L, TOPICS);
  lua_setfield(L, internal, "ffi_topics");
  gpl_push_registry_table(L, "_PRELOAD");
  lua_pushcfunction(L, luaopen_gpuprim_ffi);
  lua_setfield(L, -2, "gpuprim.ffi");
  lua_pop(L, 1);
}
#else
void gpl_preload_ffi(lua_State *L, int internal) {
  (void)L;
  (void)internal;
}
#endif
