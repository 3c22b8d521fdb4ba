// What the compiler of Lua functions (lua/gpuprim/compiler/) needs to build an expression graph.
#ifndef GPUPRIM_LUA_OPERATOR_GRAPH_H
#define GPUPRIM_LUA_OPERATOR_GRAPH_H

#include "lua/base/binding.h"

// Adds `node`, `loop`, `arity` and `result_class` to the internal API, which is on top of
// the stack. lua/gpuprim/internal.lua gives their types.
void gpl_open_graph(lua_State *L);

#endif
