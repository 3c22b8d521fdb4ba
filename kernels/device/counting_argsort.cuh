// The argsort of a short vector. A warp finds one key's place by counting the keys that precede it.
// That is quadratic work, but it spreads over the whole GPU, where a merge sort would keep one
// block busy for several times as long.
#ifndef GPUPRIM_KERNELS_DEVICE_COUNTING_ARGSORT_CUH
#define GPUPRIM_KERNELS_DEVICE_COUNTING_ARGSORT_CUH

#include "common/order.h"
#include "common/utility.cuh"

template <class Bits>
__global__ void counting_argsort(gp_order order, const void *unsorted, int length,
                                 gp_i64 *positions) {
  const Bits *keys = (const Bits *)unsorted;
  int own = (blockIdx.x * blockDim.x + threadIdx.x) / 32, place = 0;
  if (own >= length) return;
  Bits own_rank = (Bits)gp_rank_of(order, keys[own], sizeof(Bits));
#pragma unroll 16
  for (int other = lane_index(); other < length; other += 32) {
    Bits rank = (Bits)gp_rank_of(order, keys[other], sizeof(Bits));
    place += other < own ? rank <= own_rank : rank < own_rank;
  }
  FOR_UNROLLED (int distance = 16; distance > 0; distance /= 2)
    place += __shfl_down_sync(~0u, place, distance);
  if (lane_index() == 0) positions[place] = own + 1;
}

#endif
