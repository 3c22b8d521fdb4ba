// What the option `fast` allows: the GPU's own approximations for f32. Most take subnormal numbers
// for 0, which saves the instructions that would scale them.
#ifndef GPUPRIM_KERNELS_COMMON_APPROXIMATE_CUH
#define GPUPRIM_KERNELS_COMMON_APPROXIMATE_CUH

#include "common/scalar_types.h"
#include "common/utility.cuh"

#define GP_APPROXIMATION(name, instruction)                                                        \
  DEVICE gp_f32 gp_fast_##name##_f32(gp_f32 x) {                                                   \
    asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x));                                          \
    return x;                                                                                      \
  }
GP_APPROXIMATION(reciprocal, "rcp")
GP_APPROXIMATION(sqrt, "sqrt")
GP_APPROXIMATION(rsqrt, "rsqrt")
GP_APPROXIMATION(exp2, "ex2")
GP_APPROXIMATION(log2, "lg2")
GP_APPROXIMATION(sin, "sin")
GP_APPROXIMATION(cos, "cos")

// The reciprocal of a divisor that a loop does not change is then found only once.
DEVICE gp_f32 gp_fast_div_f32(gp_f32 a, gp_f32 b) { return a * gp_fast_reciprocal_f32(b); }

// The factors are log2(e), log(2) and log10(2).
DEVICE gp_f32 gp_fast_exp_f32(gp_f32 x) { return gp_fast_exp2_f32(x * 1.44269504f); }
DEVICE gp_f32 gp_fast_log_f32(gp_f32 x) { return gp_fast_log2_f32(x) * 0.693147181f; }
DEVICE gp_f32 gp_fast_log10_f32(gp_f32 x) { return gp_fast_log2_f32(x) * 0.301029996f; }

DEVICE gp_f32 gp_fast_tan_f32(gp_f32 x) {
  return gp_fast_div_f32(gp_fast_sin_f32(x), gp_fast_cos_f32(x));
}

#endif
