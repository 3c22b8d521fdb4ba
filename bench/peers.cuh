// What the sources of the module `peers` share.
#ifndef GPUPRIM_BENCH_PEERS_CUH
#define GPUPRIM_BENCH_PEERS_CUH

#include <functional>
#include <lua.hpp>
#include <memory>

#include "gpuprim.h"

using Work = std::function<void()>;

void check(lua_State *L, cudaError_t result);

// Pushes a Lua function that queues the work.
void push_work(lua_State *L, Work work);

// GPU memory, which is freed with the last copy of the pointer.
inline std::shared_ptr<char> allocate(lua_State *L, size_t bytes) {
  char *data = nullptr;
  check(L, cudaMalloc(&data, bytes));
  return {data, cudaFree};
}

// As push_work, for a call of CUB. Given no memory, that only says how much it needs.
template <class Call> int push_with_memory(lua_State *L, Call call) {
  size_t bytes = 0;
  check(L, call(nullptr, bytes));
  push_work(L, [=, memory = allocate(L, bytes + 1)]() mutable { call(memory.get(), bytes); });
  return 1;
}

int prepare_primitive(lua_State *L);
int peak_memory(lua_State *L);

#endif
