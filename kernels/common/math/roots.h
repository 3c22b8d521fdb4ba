// The reciprocal square root, and the length of a vector.
#ifndef GPUPRIM_KERNELS_COMMON_MATH_ROOTS_H
#define GPUPRIM_KERNELS_COMMON_MATH_ROOTS_H

#include "common/math/coefficients/roots.h"
#include "common/math/parts.h"

#define GP_FAMILY "common/math/roots.h"
#include "common/math/each_type.h"
#elif defined(TYPED)

// Newton's step. Rounding y * y costs at most 0.36 ulp, where rounding x * y would cost 0.5.
GP_INLINE real TYPED(refine_rsqrt)(real x, real y) {
  return FMA(y, FMA(x * (real)-0.5, y * y, (real)0.5), y);
}

// For a positive x such that neither x / 2 nor 1 / x is subnormal. It takes a GPU half the
// instructions of 1 / sqrt(x), which can also be 1.5 ulp off.
GP_INLINE real TYPED(ordinary_rsqrt)(real x) {
  real guess = TYPED(with_bits)(TYPED(rsqrt_bits) - (TYPED(bits_of)(x) >> 1));
  real distance = FMA(x * guess, guess, -TYPED(rsqrt_centre));
  real y = TYPED(refine_rsqrt)(x, guess * FMA(distance, distance, TYPED(rsqrt_least)));
  return FRACTION_BITS == 23 ? y : TYPED(refine_rsqrt)(x, y);
}

// Scales x towards 1 by a power of 4, which changes no bit of an ordinary result.
GP_INLINE real TYPED(any_rsqrt)(real x) {
  real scale = x < 1 ? TYPED(power_of_two)(32) : 1 / TYPED(power_of_two)(32);
  real y = TYPED(ordinary_rsqrt)(x * scale * scale) * scale;
  real limit = x == 0 ? COPYSIGN(TYPED(infinity)(), x) : x > 0 ? 0 : TYPED(nan)();
  return x > 0 && x < TYPED(infinity)() ? y : limit;
}

#ifdef __CUDACC__
GP_RARELY_CALLED real TYPED(unusual_rsqrt)(real x) { return TYPED(any_rsqrt)(x); }

GP_INLINE bool TYPED(is_unusual_for_rsqrt)(real x) {
  real_bits least = TYPED(bits_of)(1 / TYPED(power_of_two)(BIAS - 2));
  real_bits most = TYPED(bits_of)(TYPED(power_of_two)(BIAS - 2));
  return TYPED(bits_of)(x) - least > most - least;
}

// This is the inner loop of many simulations, and a branch costs a GPU less than the selections.
GP_INLINE real TYPED(rsqrt)(real x) {
  real y = TYPED(ordinary_rsqrt)(x);
  return TYPED(is_unusual_for_rsqrt)(x) ? TYPED(unusual_rsqrt)(x) : y;
}

// For kernels/common/counted_loop.cuh. Without the branch, a group's iterations can overlap.
GP_INLINE real TYPED(speculative_rsqrt)(real x, bool &has_met_rare_case) {
  has_met_rare_case |= TYPED(is_unusual_for_rsqrt)(x);
  return TYPED(ordinary_rsqrt)(x);
}
#else
GP_INLINE real TYPED(rsqrt)(real x) { return TYPED(any_rsqrt)(x); }
#endif

// Scales the longer side to near 1. The sum of the squares is rounded only once, so a result that
// the type can hold is exact.
GP_INLINE real TYPED(hypot)(real x, real y) {
  real longer = ABS(x) < ABS(y) ? ABS(y) : ABS(x), shorter = ABS(x) < ABS(y) ? ABS(x) : ABS(y);
  real most = TYPED(power_of_two)(BIAS - 1);
  real bounded = TYPED(at_most)(TYPED(at_least)(longer, 1 / most), most);
  real_bits exponent = (TYPED(bits_of)(bounded) >> FRACTION_BITS) - BIAS;
  real a = longer * TYPED(power_of_two)(0 - exponent),
       b = shorter * TYPED(power_of_two)(0 - exponent);
  real_pair first = TYPED(two_product)(a, a), second = TYPED(two_product)(b, b);
  real_pair sum = TYPED(fast_two_sum)(first.high, second.high);
  real length =
      SQRT(sum.high + (sum.low + (first.low + second.low))) * TYPED(power_of_two)(exponent);
  int is_infinite = ABS(x) == TYPED(infinity)() || ABS(y) == TYPED(infinity)();
  return is_infinite ? TYPED(infinity)() : TYPED(unless_nan)(length, length);
}

#endif
