// Scatters in plain CUDA C, for bench/scatter.lua. The indices count from 1.
#include <cstring>

#include "peers.cuh"

namespace {

enum Operation { STORE, ADD, MIN, MAX, BAND, BOR, BXOR };

template <Operation OPERATION>
__global__ void scatter(int *dst, const int *values, const int *indices, int length) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= length) return;
  int *place = dst + (indices[i] - 1), x = values[i];
  if (OPERATION == STORE) *place = x;
  if (OPERATION == ADD) atomicAdd(place, x);
  if (OPERATION == MIN) atomicMin(place, x);
  if (OPERATION == MAX) atomicMax(place, x);
  if (OPERATION == BAND) atomicAnd(place, x);
  if (OPERATION == BOR) atomicOr(place, x);
  if (OPERATION == BXOR) atomicXor(place, x);
}

// prepare(name, values, indices, dst) gives a function that queues one scatter of i32.
int prepare(lua_State *L) {
  const char *const names[] = {"store", "add", "min", "max", "band", "bor", "bxor", nullptr};
  const decltype(&scatter<STORE>) kernels[] = {scatter<STORE>, scatter<ADD>,  scatter<MIN>,
                                               scatter<MAX>,   scatter<BAND>, scatter<BOR>,
                                               scatter<BXOR>};
  auto kernel = kernels[luaL_checkoption(L, 1, nullptr, names)];
  gpuprim_span values = gpuprim_checkspan(L, 2), indices = gpuprim_checkspan(L, 3),
               dst = gpuprim_checkspan(L, 4);
  push_work(L, [=] {
    int length = (int)values.length;
    kernel<<<(length + 255) / 256, 256>>>((int *)dst.data, (const int *)values.data,
                                          (const int *)indices.data, length);
  });
  return 1;
}

} // namespace

extern "C" int luaopen_peers_scatter(lua_State *L) {
  lua_pushcfunction(L, prepare);
  return 1;
}
