// Calls each function of the released gpuprim.h, on the CPU, and prints what it did. Compiled with
// -Werror, it also fails if a declaration has changed.
#include <lauxlib.h>
#include <lualib.h>

#include "gpuprim.h"

#ifndef GPUPRIM_VERSION
#error "GPUPRIM_VERSION is gone"
#endif

typedef struct DLManagedTensorVersioned tensor;

static const struct {
  lua_CFunction open;
  const char *(*setmemorylimit)(lua_State *, size_t);
  const char *(*setcache)(lua_State *, const char *);
  const char *(*setkernels)(lua_State *, const char *);
  const char *(*setstream)(lua_State *, const char *, struct CUstream_st *);
  const char *(*wrap)(lua_State *, gpuprim_span, void (*)(void *), void *);
  const char *(*tospan)(lua_State *, int, gpuprim_order, gpuprim_span *);
  gpuprim_span (*checkspan)(lua_State *, int);
  const char *(*todlpack)(lua_State *, int, gpuprim_order, tensor **);
  const char *(*fromdlpack)(lua_State *, tensor *);
} api = {luaopen_gpuprim,   gpuprim_setmemorylimit, gpuprim_setcache, gpuprim_setkernels,
         gpuprim_setstream, gpuprim_wrap,           gpuprim_tospan,   gpuprim_checkspan,
         gpuprim_todlpack,  gpuprim_fromdlpack};

static void report(const char *name, gpuprim_failure failure) {
  printf("%s %s\n", name, failure ? "fails" : "succeeds");
}

static void run(lua_State *L, const char *code) {
  report(code, luaL_dostring(L, code) ? "" : NULL);
  lua_settop(L, 0);
}

static void count_release(void *count) { ++*(int *)count; }

static void share_memory(lua_State *L, int32_t numbers[3], int *releases) {
  gpuprim_span span = {.data = numbers, .length = 3, .type = "i32", .device = "cpu"};
  tensor *exported = NULL;
  report("wrap", api.wrap(L, span, count_release, releases));
  span = (gpuprim_span){0};
  report("tospan", api.tospan(L, -1, GPUPRIM_WAIT, &span));
  printf("%d %s on %s, shared %d\n", (int)span.length, span.type, span.device,
         span.data == numbers);
  report("todlpack", api.todlpack(L, -1, GPUPRIM_ON_STREAM, &exported));
  report("fromdlpack", api.fromdlpack(L, exported));
  printf("checkspan, shared %d\n", api.checkspan(L, -1).data == numbers);
  lua_setglobal(L, "v");
  run(L, "v:sort()");
}

int main(void) {
  int32_t numbers[] = {3, 1, 2};
  int releases = 0;
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  luaL_requiref(L, "gp", api.open, 1);
  printf("span of %zu bytes with fields at %zu %zu %zu %zu, orders %d %d\n", sizeof(gpuprim_span),
         offsetof(gpuprim_span, data), offsetof(gpuprim_span, length), offsetof(gpuprim_span, type),
         offsetof(gpuprim_span, device), GPUPRIM_WAIT, GPUPRIM_ON_STREAM);
  run(L, "gp.set_device('cpu')");
  share_memory(L, numbers, &releases);
  report("setcache", api.setcache(L, NULL));
  run(L, "gp.precompile(function() v:transform('neg') end, { arch = 90 })");
  report("setkernels", api.setkernels(L, "."));
  report("setstream for the CPU", api.setstream(L, "cpu", NULL));
  run(L, "gp.vector('u8', 100000)");
  report("setmemorylimit", api.setmemorylimit(L, 50000));
  run(L, "gp.vector('u8', 100000)");
  lua_close(L);
  printf("%d %d %d, released %d\n", numbers[0], numbers[1], numbers[2], releases);
  return 0;
}
