// Loops for the commonest operations with an operand that is the same for all elements. They read
// only its first value, so it need not fill a column, and leaves room in the cache.
#ifndef GPUPRIM_BACKEND_CPU_SIMD_UNIFORM_LOOPS_H
#define GPUPRIM_BACKEND_CPU_SIMD_UNIFORM_LOOPS_H

#include "backend/cpu/simd/simd_loop.h"
#include "ir/operations.h"

typedef struct {
  // By the position of the uniform operand, and the type of the last. NULL where there is none.
  gp_simd_loop *primitive[3][GP_OPERATION_COUNT][GP_TYPE_COUNT];
  gp_simd_loop *quotient[GP_TYPE_COUNT]; // whose multiplier and shift are both uniform
} gp_uniform_loops;

extern const gp_uniform_loops gp_uniform_loops_baseline, gp_uniform_loops_avx2,
    gp_uniform_loops_avx512;

#endif
