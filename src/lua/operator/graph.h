// How the compiler of Lua functions makes the core's nodes.
#ifndef GPUPRIM_LUA_GRAPH_H
#define GPUPRIM_LUA_GRAPH_H

#include "lua/base/state.h"

// Adds `node` and `arity` to the table on top of the stack.
void gpl_open_graph(lua_State *L);

#endif
