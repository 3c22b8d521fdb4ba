// The order of sorts and merges, on the bits of keys. The C compiler and nvcc both read this file.
// The type and the direction are numbers here, so one loop serves all keys of a size.
#ifndef GPUPRIM_ORDER_H
#define GPUPRIM_ORDER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define GP_ORDERING static __host__ __device__ __forceinline__
#else
#define GP_ORDERING static inline __attribute__((always_inline, unused))
#endif

typedef struct {
  uint64_t magnitude; // the bits of a float but its sign, or all of an integer's
  uint64_t greatest;  // magnitude that is not a NaN
  uint64_t flip;      // turns two's complement into an unsigned number that rises with the order
} gp_order;

// A key's rank rises in the order. It is alike for all NaNs and for both zeros.
#define GP_RANK_OF_WIDTH(N)                                                                        \
  GP_ORDERING uint##N##_t gp_rank_##N(gp_order order, uint##N##_t key) {                           \
    uint##N##_t size = key & (uint##N##_t)order.magnitude;                                         \
    uint##N##_t negative = (uint##N##_t)((int##N##_t)(key ^ size) >> (N - 1));                     \
    uint##N##_t rank = (uint##N##_t)(((size ^ negative) - negative) ^ order.flip);                 \
    return size > (uint##N##_t)order.greatest ? UINT##N##_MAX : rank;                              \
  }

GP_RANK_OF_WIDTH(8)
GP_RANK_OF_WIDTH(16)
GP_RANK_OF_WIDTH(32)
GP_RANK_OF_WIDTH(64)

GP_ORDERING uint64_t gp_rank_of(gp_order order, uint64_t key, size_t size) {
  return size == 1   ? gp_rank_8(order, (uint8_t)key)
         : size == 2 ? gp_rank_16(order, (uint16_t)key)
         : size == 4 ? gp_rank_32(order, (uint32_t)key)
                     : gp_rank_64(order, key);
}

#endif
