// The greatest k floats by a radix select in plain CUDA C, for bench/order_statistics.lua. Like
// CUB's top-k, which the toolkit's CUB lacks, it gives keys alone and in no order. Each pass after
// the first copies the remaining candidates, so only two passes read the whole input.
#include <cub/block/block_scan.cuh>

#include "peers.cuh"

namespace {

constexpr int THREADS = 512, DIGITS = 2048, LOADS = 4, PASSES = 4;

struct State {
  unsigned histogram[DIGITS], candidates[PASSES], finished_blocks, written;
  unsigned prefix, beaten_by; // the digits so far, and how many keys are greater than that
};

// Greater floats get lower ranks.
__device__ unsigned rank_of(float x) {
  unsigned bits = __float_as_uint(x);
  return bits >> 31 ? bits : bits ^ 0x7fffffff;
}

__device__ constexpr int shift_of(int pass) { return pass == 0 ? 21 : pass == 1 ? 10 : 0; }

__device__ void choose_digit(State *state, int shift, unsigned k) {
  using Scan = cub::BlockScan<unsigned, THREADS>;
  constexpr int N = DIGITS / THREADS;
  __shared__ Scan::TempStorage storage;
  unsigned count[N], before[N], wanted = k - 1 - state->beaten_by;
  for (int i = 0; i < N; i++) count[i] = atomicExch(&state->histogram[threadIdx.x * N + i], 0);
  Scan(storage).ExclusiveSum(count, before);
  for (int i = 0; i < N; i++) {
    if (wanted - before[i] >= count[i]) continue;
    state->prefix |= (threadIdx.x * N + i) << shift;
    state->beaten_by += before[i];
  }
}

// A block reserves room for a whole tile's candidates with one atomic.
template <int PASS>
__global__ __launch_bounds__(THREADS) void select_pass(const float *keys, unsigned length,
                                                       float *kept, float *top, unsigned k,
                                                       State *state) {
  using Scan = cub::BlockScan<unsigned, THREADS>;
  __shared__ Scan::TempStorage storage;
  __shared__ unsigned histogram[DIGITS], reserved;
  __shared__ float staged[THREADS * LOADS * 4];
  if (PASS > 1) length = state->candidates[PASS - 1];
  for (int i = threadIdx.x; i < DIGITS; i += THREADS) histogram[i] = 0;
  __syncthreads();
  unsigned prefix = state->prefix, span = PASS == 0 ? ~0u : (1u << shift_of(PASS - 1)) - 1;
  constexpr unsigned TILE = THREADS * LOADS * 4;
  for (unsigned first = blockIdx.x * TILE; first < length; first += gridDim.x * TILE) {
    float4 loaded[LOADS];
    for (int i = 0; i < LOADS; i++) {
      unsigned at = first + (i * THREADS + threadIdx.x) * 4;
      if (at < length) loaded[i] = *(const float4 *)(keys + at);
    }
    unsigned marks = 0, slot, total;
#pragma unroll
    for (int i = 0; i < 4 * LOADS; i++) {
      float key = ((float *)loaded)[i];
      unsigned rank = rank_of(key);
      if (first + (i / 4 * THREADS + threadIdx.x) * 4 + i % 4 >= length) continue;
      if (rank < prefix) top[atomicAdd(&state->written, 1)] = key;
      if (rank - prefix > span) continue;
      marks |= 1 << i;
      if (PASS < 3) atomicAdd(&histogram[(rank - prefix) >> shift_of(PASS)], 1);
      if (PASS == 3 && (slot = state->beaten_by + atomicAdd(&state->candidates[3], 1)) < k)
        top[slot] = key;
    }
    if (PASS == 0 || PASS == 3 || !__syncthreads_or(marks)) continue;
    Scan(storage).ExclusiveSum(__popc(marks), slot, total);
    if (threadIdx.x == 0) reserved = atomicAdd(&state->candidates[PASS], total);
#pragma unroll
    for (int i = 0; i < 4 * LOADS; i++) {
      if (marks >> i & 1) staged[slot++] = ((float *)loaded)[i];
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; i < total; i += THREADS) kept[reserved + i] = staged[i];
  }
  if (PASS == 3) return;
  __syncthreads();
  for (int i = threadIdx.x; i < DIGITS; i += THREADS) {
    if (histogram[i]) atomicAdd(&state->histogram[i], histogram[i]);
  }
  __threadfence();
  __syncthreads();
  if (__syncthreads_or(threadIdx.x == 0 &&
                       atomicInc(&state->finished_blocks, gridDim.x - 1) == gridDim.x - 1))
    choose_digit(state, shift_of(PASS), k);
}

// top_k(keys, top) gives a function that queues the work. #keys is a multiple of 4.
int prepare_top_k(lua_State *L) {
  gpuprim_span keys = gpuprim_checkspan(L, 1), top = gpuprim_checkspan(L, 2);
  unsigned n = keys.length, k = top.length;
  int multiprocessors;
  check(L, cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  push_work(L, [=, room = allocate(L, 2 * sizeof(float) * n + sizeof(State))] {
    float *first = (float *)room.get(), *second = first + n, *out = (float *)top.data;
    State *state = (State *)(second + n);
    int blocks = 2 * multiprocessors;
    cudaMemsetAsync(state, 0, sizeof *state);
    select_pass<0><<<blocks, THREADS>>>((const float *)keys.data, n, nullptr, out, k, state);
    select_pass<1><<<blocks, THREADS>>>((const float *)keys.data, n, first, out, k, state);
    select_pass<2><<<blocks, THREADS>>>(first, n, second, out, k, state);
    select_pass<3><<<blocks, THREADS>>>(second, n, nullptr, out, k, state);
  });
  return 1;
}

} // namespace

extern "C" int luaopen_peers_order_statistics(lua_State *L) {
  static const luaL_Reg functions[] = {{"top_k", prepare_top_k}, {}};
  luaL_newlib(L, functions);
  return 1;
}
