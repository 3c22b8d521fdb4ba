// The Lua functions through which a scenario starts a shortage of memory, and calls gpuprim.h.
#include "host.h"

#include <lauxlib.h>

#include "allocations.h"
#include "base/error.h"
#include "gpu.h"
#include "gpuprim.h"
#include "runtime/interop/dlpack.h"

// call_in_shortage(allocator, first, length, fn) calls fn while those allocations fail. It returns
// how many allocations were asked for, and then what pcall would.
static int call_in_shortage(lua_State *L) {
  enum { FUNCTION = 4 };
  static const char *const allocators[] = {[BY_LUA] = "lua", [BY_LIBRARY] = "library", NULL};
  lua_settop(L, FUNCTION);
  begin_shortage(luaL_checkoption(L, 1, NULL, allocators), luaL_checkinteger(L, 2),
                 luaL_checkinteger(L, 3));
  int status = lua_pcall(L, 0, LUA_MULTRET, 0);
  lua_Integer asked = end_shortage();
  luaL_checkstack(L, 1, NULL);
  lua_pushinteger(L, asked);
  lua_replace(L, FUNCTION - 2);
  lua_pushboolean(L, status == LUA_OK);
  lua_replace(L, FUNCTION - 1);
  return lua_gettop(L) - 1;
}

// A failure must leave the stack with the `top` that it had.
static void check(lua_State *L, gpuprim_failure failure, int top) {
  if (failure) luaL_error(L, "%s", lua_gettop(L) == top ? failure : "a failure changed the stack");
}

// A release too many or too few leaves this count other than 0.
static void count_shared(int change) { count_held("buffers of the host", change); }

static void release_buffer(void *unused) {
  (void)unused;
  count_shared(-1);
}

// Gives a vector that shares the memory of its argument, which must outlast it.
static int wrap(lua_State *L) {
  gpuprim_span span = gpuprim_checkspan(L, 1);
  check(L, gpuprim_wrap(L, span, release_buffer, NULL), 1);
  count_shared(1);
  return 1;
}

static void (*original_deleter)(gp_tensor *tensor);

static void release_tensor(gp_tensor *tensor) {
  count_shared(-1);
  original_deleter(tensor);
}

static int pass_through_dlpack(lua_State *L) {
  struct DLManagedTensorVersioned *exported;
  check(L, gpuprim_todlpack(L, 1, GPUPRIM_WAIT, &exported), 1);
  gp_tensor *tensor = (gp_tensor *)exported;
  original_deleter = tensor->deleter;
  tensor->deleter = release_tensor;
  count_shared(1);
  gpuprim_failure failure = gpuprim_fromdlpack(L, exported);
  if (failure) tensor->deleter(tensor);
  check(L, failure, 1);
  return 1;
}

static int set_cache(lua_State *L) {
  check(L, gpuprim_setcache(L, luaL_checkstring(L, 1)), 1);
  return 0;
}

static int set_kernels(lua_State *L) {
  check(L, gpuprim_setkernels(L, luaL_checkstring(L, 1)), 1);
  return 0;
}

static int set_memory_limit(lua_State *L) {
  check(L, gpuprim_setmemorylimit(L, (size_t)luaL_checkinteger(L, 1)), 1);
  return 0;
}

static int give_stream(lua_State *L) {
  struct CUstream_st *stream;
  if (!find_host_stream(&stream)) return luaL_error(L, "%s", gp_last_error()->message);
  check(L, gpuprim_setstream(L, luaL_checkstring(L, 1), stream), 1);
  return 0;
}

int open_host(lua_State *L) {
  static const luaL_Reg functions[] = {{"call_in_shortage", call_in_shortage},
                                       {"wrap", wrap},
                                       {"pass_through_dlpack", pass_through_dlpack},
                                       {"set_cache", set_cache},
                                       {"set_kernels", set_kernels},
                                       {"set_memory_limit", set_memory_limit},
                                       {"give_stream", give_stream},
                                       {0}};
  luaL_newlib(L, functions);
  return 1;
}
