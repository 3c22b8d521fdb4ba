// Builds `internal.limits`, which holds those limits that the Lua parts check.
#include "lua/base/limits.h"

#include "base/limits.h"
#include "common/scatter_mode.h"

static void set_limit(lua_State *L, const char *name, int value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, name);
}

void gpl_open_limits(lua_State *L) {
  lua_newtable(L);
  set_limit(L, "arguments", GP_MAX_ARGUMENTS);
  set_limit(L, "results", GP_MAX_RESULTS);
  set_limit(L, "operations", GP_MAX_OPERATIONS);
  set_limit(L, "call_depth", GP_MAX_CALL_DEPTH);
  set_limit(L, "captured_reads", GP_MAX_CAPTURED_READS);
  set_limit(L, "numbers", GP_MAX_NUMBERS);
  set_limit(L, "captured_numbers", GP_MAX_CAPTURED_NUMBERS);
  set_limit(L, "list_length", GP_MAX_LIST_LENGTH);
  set_limit(L, "bins", GP_MAX_BINS);
  set_limit(L, "short_scatter", GP_LONGEST_SHORT_SCATTER);
  lua_setfield(L, -2, "limits");
}
