// Lua's collector does not see the library's memory, so the library drives it.
#ifndef GPUPRIM_LUA_PRESSURE_H
#define GPUPRIM_LUA_PRESSURE_H

#include <lua.h>

// Levels of the memory that is held. All zeros is a fresh start.
typedef struct {
  size_t least;   // since the last collection that the library asked for
  size_t proven;  // just after that. A frame that frees its own vectors may return to it
  size_t stepped; // up to which the collector was stepped in vain
} gpl_pressure;

// To be called before memory is taken.
void gpl_feel_pressure(lua_State *L);

// Does `work`, a bool, or raises. If memory ran out, first collects garbage, trims, and tries
// again.
#define GPL_TRY(L, work)                                                                           \
  for (int failures = 1; !(work); failures++) gpl_recover(L, failures)
void gpl_recover(lua_State *L, int failures);

#endif
