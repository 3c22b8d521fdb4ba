// Loops that write floats as 128-bit integers, for exact sums.
#ifndef GPUPRIM_BACKEND_CPU_SIMD_FIXED_POINT_LOOPS_H
#define GPUPRIM_BACKEND_CPU_SIMD_FIXED_POINT_LOOPS_H

#include <stddef.h>
#include <stdint.h>

// Of biased exponents, in which subnormal numbers have 1. Zeros do not count, and if there is no
// other number, `least` is above `greatest`.
typedef struct {
  int least, greatest;
} gp_exponent_range;

// A float whose exponent lies in `taken` becomes its signed significand, shifted left by how far
// that exponent is above taken.least, which must be less than 64. Any other becomes 0. Returns the
// range of all the floats.
typedef gp_exponent_range gp_fixed_point_loop(uint64_t *low, uint64_t *high, const void *floats,
                                              size_t count, gp_exponent_range taken);

typedef struct {
  gp_fixed_point_loop *of_f32, *of_f64;
} gp_fixed_point_loops;

extern const gp_fixed_point_loops gp_fixed_point_loops_baseline, gp_fixed_point_loops_avx2,
    gp_fixed_point_loops_avx512;

#endif
