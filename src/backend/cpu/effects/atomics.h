// Runs the atomics, and the passes of float sums.
#ifndef GPUPRIM_BACKEND_CPU_EFFECTS_ATOMICS_H
#define GPUPRIM_BACKEND_CPU_EFFECTS_ATOMICS_H

#include "backend/cpu/effects/operands.h"

void gp_run_atomic(const gp_evaluator *evaluator, gp_ordered_operands operands);

// Combines `count` values into as many elements, as the atomic `op` would.
void gp_combine_tables(gp_op op, gp_type type, void *to, const void *from, size_t count);

#endif
