// The order of sorts and merges, on the bits of keys. The C compiler and nvcc both read this file.
// The type and the direction are numbers here, so one kernel serves all keys of a size.
#ifndef GPUPRIM_ORDER_H
#define GPUPRIM_ORDER_H

#include <stdint.h>

#ifdef __CUDACC__
#define GP_ORDERING static __host__ __device__ __forceinline__
#else
#define GP_ORDERING static inline __attribute__((always_inline, unused))
#endif

// A key's code is its bits, turned reversibly so that they rise as unsigned numbers. Its rank is
// its code, but alike for all NaNs and for both zeros, which so keep their order.
typedef struct {
  uint64_t flip, negative_flip; // bits to invert: in all keys, and also in those with a sign
  uint64_t rotation;            // takes the NaNs from before the first number to the end
  uint64_t first_nan, first_zero, second_zero; // codes
} gp_order;

#define GP_ORDER_OF_WIDTH(N)                                                                       \
  GP_ORDERING uint##N##_t gp_flip_negative_##N(gp_order order, uint##N##_t bits) {                 \
    return (uint##N##_t)(bits ^ ((int##N##_t)bits >> (N - 1) & (uint##N##_t)order.negative_flip)); \
  }                                                                                                \
  GP_ORDERING uint##N##_t gp_encode_##N(gp_order order, uint##N##_t key) {                         \
    return (uint##N##_t)((gp_flip_negative_##N(order, key) ^ order.flip) - order.rotation);        \
  }                                                                                                \
  GP_ORDERING uint##N##_t gp_decode_##N(gp_order order, uint##N##_t code) {                        \
    return gp_flip_negative_##N(order, (uint##N##_t)((code + order.rotation) ^ order.flip));       \
  }                                                                                                \
  GP_ORDERING uint##N##_t gp_rank_##N(gp_order order, uint##N##_t code) {                          \
    uint##N##_t nan = (uint##N##_t)order.first_nan, rank = code < nan ? code : nan;                \
    return code == (uint##N##_t)order.first_zero ? (uint##N##_t)order.second_zero : rank;          \
  }

GP_ORDER_OF_WIDTH(8)
GP_ORDER_OF_WIDTH(16)
GP_ORDER_OF_WIDTH(32)
GP_ORDER_OF_WIDTH(64)

#ifdef __CUDACC__
#define GP_OVERLOAD(name, N)                                                                       \
  GP_ORDERING uint##N##_t name(gp_order order, uint##N##_t bits) {                                 \
    return gp_##name##_##N(order, bits);                                                           \
  }
#define GP_OVERLOADS(N) GP_OVERLOAD(encode, N) GP_OVERLOAD(decode, N) GP_OVERLOAD(rank, N)
GP_OVERLOADS(8)
GP_OVERLOADS(16)
GP_OVERLOADS(32)
GP_OVERLOADS(64)
#endif

#endif
