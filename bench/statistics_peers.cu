// Counts and sums by group with atomicAdd, for bench/statistics.lua.
#include "peers.cuh"

namespace {

constexpr int THREADS = 256;

template <class Index, class Total>
__global__ void add_by_group(const Index *indices, const Total *weights, size_t length,
                             Total *totals) {
  size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
  if (i < length) atomicAdd(totals + indices[i] - 1, weights ? weights[i] : Total(1));
}

template <class Index, class Total>
Work work_for(gpuprim_span indices, gpuprim_span totals, const void *weights) {
  return [=] {
    cudaMemsetAsync(totals.data, 0, totals.length * sizeof(Total));
    add_by_group<<<(indices.length + THREADS - 1) / THREADS, THREADS>>>(
        (const Index *)indices.data, (const Total *)weights, indices.length, (Total *)totals.data);
  };
}

// bincount(indices, totals [, weights]) gives a function that queues that work. The indices are
// i32, and the totals i64 counts or f32 sums.
int bincount(lua_State *L) {
  gpuprim_span indices = gpuprim_checkspan(L, 1), totals = gpuprim_checkspan(L, 2);
  push_work(L, lua_isnoneornil(L, 3)
                   ? work_for<int, unsigned long long>(indices, totals, nullptr)
                   : work_for<int, float>(indices, totals, gpuprim_checkspan(L, 3).data));
  return 1;
}

} // namespace

extern "C" int luaopen_peers_statistics(lua_State *L) {
  const luaL_Reg functions[] = {{"bincount", bincount}, {nullptr, nullptr}};
  luaL_newlib(L, functions);
  return 1;
}
