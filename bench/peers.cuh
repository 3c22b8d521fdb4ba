// What the two sources of the module `peers` share.
#ifndef GPUPRIM_BENCH_PEERS_CUH
#define GPUPRIM_BENCH_PEERS_CUH

#include <functional>
#include <lua.hpp>

#include "gpuprim.h"

using Work = std::function<void()>;

void check(lua_State *L, cudaError_t result);

// Pushes a Lua function that queues the work.
void push_work(lua_State *L, Work work);

int prepare_primitive(lua_State *L);
int peak_memory(lua_State *L);

#endif
