// Runs steps on a block of elements. A loop or a branch runs on all of them while most need it, on
// those that do once they are few, and not at all if none does.
#ifndef GPUPRIM_BACKEND_CPU_BLOCK_INTERPRETER_H
#define GPUPRIM_BACKEND_CPU_BLOCK_INTERPRETER_H

#include "backend/cpu/evaluator_state.h"

void gp_run_steps(gp_evaluator *evaluator, const gp_step *step, int length, size_t count);

static inline void gp_run_loop_of(void *const *slot, const gp_step *step, void *out, size_t count) {
  step->simd_loop(out, slot[step->operand[0]], slot[step->operand[1]], slot[step->operand[2]],
                  count);
}

#endif
