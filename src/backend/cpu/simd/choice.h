// Chooses which set of compiled loops the CPU back end uses.
#ifndef GPUPRIM_BACKEND_CPU_SIMD_CHOICE_H
#define GPUPRIM_BACKEND_CPU_SIMD_CHOICE_H

#include "backend/cpu/simd/loops.h"

typedef struct {
  const char *name;
  const gp_loops *loops;
} gp_simd;

// The widest instructions that the processor has and GPUPRIM_SIMD allows.
bool gp_choose_simd(gp_simd *chosen);

#endif
