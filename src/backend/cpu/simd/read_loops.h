// Loops that look up the offsets a in the table c, whose length is the first value of b. Outside
// the table they give 0, even for a GP_OP_READ, since they also run for elements that do not need
// it.
#ifndef GPUPRIM_BACKEND_CPU_SIMD_READ_LOOPS_H
#define GPUPRIM_BACKEND_CPU_SIMD_READ_LOOPS_H

#include "backend/cpu/simd/simd_loop.h"
#include "base/types.h"

typedef struct {
  gp_simd_loop *by_u32[GP_TYPE_COUNT], *by_u64[GP_TYPE_COUNT]; // by the type of the table
} gp_read_loops;

extern const gp_read_loops gp_read_loops_baseline, gp_read_loops_avx2, gp_read_loops_avx512;

#endif
