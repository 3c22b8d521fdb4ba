// What this process may use of the machine.
#ifndef GPUPRIM_CPU_MACHINE_H
#define GPUPRIM_CPU_MACHINE_H

#include "backend/cpu/loops.h"

// Both heed a container's limits.
size_t gp_find_memory_size(void);
int gp_find_core_count(void);

typedef struct {
  const char *name;
  const gp_loops *loops;
} gp_simd;

// The widest instructions that the processor has and GPUPRIM_SIMD allows.
bool gp_choose_simd(gp_simd *chosen);

#endif
