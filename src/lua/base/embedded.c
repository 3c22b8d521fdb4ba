// Embeds the bundle of Lua sources that the Makefile writes, and compiles a module from it when it
// is first required.
#include "lua/base/embedded.h"

#include <string.h>

#include "lua/base/failure.h"

// The bundle holds each module's name and then its source, each ended by a zero byte. An empty name
// ends it.
__asm__(".pushsection .rodata\n.globl gpl_bundle\n.hidden gpl_bundle\ngpl_bundle:\n"
        ".incbin \"" GP_LUA_BUNDLE "\"\n.byte 0\n.popsection");
extern const char gpl_bundle[];

// The upvalues of require_embedded.
enum { GLOBALS = 1, LOADED };

static const char *after(const char *text) { return text + strlen(text) + 1; }

static int require_embedded(lua_State *L) {
  const char *name = lua_tostring(L, 1), *entry = gpl_bundle;
  if (gpl_get_field(L, lua_upvalueindex(LOADED), name) != LUA_TNIL) return 1;
  while (*entry && strcmp(entry, name) != 0) entry = after(after(entry));
  if (!*entry) return luaL_error(L, "%s is not built in", name);
  const char *text = after(entry), *chunk_name = lua_pushfstring(L, "=%s", name);
  if (!gpl_load_source(L, text, strlen(text), chunk_name, lua_upvalueindex(GLOBALS)))
    return lua_error(L);
  gpl_keep_interpreted(L);
  lua_call(L, 0, 1);
  // A finalizer may have loaded the module meanwhile. There must be only one copy, so use that.
  if (gpl_get_field(L, lua_upvalueindex(LOADED), name) != LUA_TNIL) return 1;
  lua_pop(L, 1);
  lua_pushvalue(L, -1);
  lua_setfield(L, lua_upvalueindex(LOADED), name);
  return 1;
}

// Copies the globals that the embedded files use, so that a host may afterwards remove them from
// its scripts. `error` and `pcall` are the library's own.
static void push_globals(lua_State *L) {
  static const char *const names[] = {
      "assert",   "getmetatable", "ipairs", "math",
      "next",     "pairs",        "rawget", GPL_LUAJIT ? "unpack" : "rawlen",
      "select",   "setmetatable", "string", "table",
      "tonumber", "tostring",     "type"};
  lua_newtable(L);
  for (size_t k = 0; k < sizeof names / sizeof *names; k++) {
    if (gpl_get_global(L, names[k]) == LUA_TNIL)
      luaL_error(L, "gpuprim needs Lua's global '%s' while it is opened", names[k]);
    lua_setfield(L, -2, names[k]);
  }
  gpl_get_global(L, "error"); // for the compiler to know it in an operator
  lua_setfield(L, -2, "standard_error");
  static const char *const optional[] = {"rawequal", "rawset"}; // likewise, if the host has them
  for (size_t k = 0; k < sizeof optional / sizeof *optional; k++) {
    gpl_get_global(L, optional[k]);
    lua_setfield(L, -2, optional[k]);
  }
  lua_pushcfunction(L, gpl_library_error);
  lua_setfield(L, -2, "error");
  lua_pushcfunction(L, gpl_library_pcall);
  lua_setfield(L, -2, "pcall");
}

void gpl_push_embedded_require(lua_State *L) {
  push_globals(L);
  lua_pushvalue(L, -1);
  lua_newtable(L);
  lua_pushcclosure(L, require_embedded, LOADED);
  lua_pushvalue(L, -1);
  lua_setfield(L, -3, "require");
  lua_remove(L, -2);
}
