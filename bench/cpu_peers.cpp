// A Lua module that runs memcpy, the C++ library and Thrust's OpenMP system on gpuprim's vectors.
#include <chrono>
#include <lua.hpp>

#include "gpuprim.h"

namespace {

// The time in seconds.
int now(lua_State *L) {
  auto since_start = std::chrono::steady_clock::now().time_since_epoch();
  lua_pushnumber(L, std::chrono::duration<double>(since_start).count());
  return 1;
}

} // namespace

extern "C" int luaopen_cpu_peers(lua_State *L) {
  static const luaL_Reg functions[] = {{"now", now}, {}};
  luaL_newlib(L, functions);
  return 1;
}
