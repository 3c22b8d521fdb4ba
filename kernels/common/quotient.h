// Floor division of integers by a multiplication, after Granlund and Montgomery, "Division by
// invariant integers using multiplication" (1994). The C compiler and NVRTC both read this file.
//
// For a divisor d of a type with N bits, let L be the least number with 2^L >= |d|. The multiplier
// is 2^N * (2^L - |d|) // |d| + 1, and the shift is gp_pack_shift(L, d < 0).
#ifndef GPUPRIM_KERNELS_COMMON_QUOTIENT_H
#define GPUPRIM_KERNELS_COMMON_QUOTIENT_H

#include "common/scalar.h"

// Its lowest three bytes are two counts of bits and the divisor's sign.
GP_INLINE gp_u32 gp_pack_shift(gp_u32 bits, gp_u32 is_negative) {
  gp_u32 first = bits > 0;
  return first | (bits - first) << 8 | is_negative << 16;
}

#ifdef __CUDACC__
#define GP_HIGH_PRODUCT_u32 __umulhi
#else
#define GP_HIGH_PRODUCT_u32(a, b) (gp_u32)((gp_u64)(a) * (b) >> 32)
#endif
#define GP_HIGH_PRODUCT_u64 GP_HIGH_PRODUCT

// A signed division is an unsigned one, since n // d is ~(~n // d) for n < 0 < d, and
// ~((n - 1) // -d) for d < 0.
#define GP_QUOTIENTS(S, U)                                                                         \
  GP_INLINE gp_##U gp_quotient_##U(gp_##U n, gp_##U multiplier, gp_##U shift) {                    \
    gp_##U high = GP_HIGH_PRODUCT_##U(n, multiplier);                                              \
    return (high + ((n - high) >> (shift & 1))) >> (shift >> 8 & (8 * sizeof n - 1));              \
  }                                                                                                \
  GP_INLINE gp_##S gp_quotient_##S(gp_##S n, gp_##S multiplier, gp_##S shift) {                    \
    gp_##S is_negative = shift >> 16 & 1;                                                          \
    gp_##U sign = 0 - (gp_##U)(n < is_negative), magnitude = ((gp_##U)n - is_negative) ^ sign;     \
    return (gp_##S)(gp_quotient_##U(magnitude, multiplier, shift) ^ sign ^ -is_negative);          \
  }
GP_QUOTIENTS(i32, u32)
GP_QUOTIENTS(i64, u64)

#endif
