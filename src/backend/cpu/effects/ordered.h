// Runs the ordered instructions: those that use memory which the program changes. A block's
// elements take each instruction together, so every element sees its own writes in order.
#ifndef GPUPRIM_BACKEND_CPU_EFFECTS_ORDERED_H
#define GPUPRIM_BACKEND_CPU_EFFECTS_ORDERED_H

#include "backend/cpu/evaluator_state.h"

void gp_run_ordered_on_block(gp_evaluator *evaluator, const gp_step *step, size_t count);

// On the registers of the scalar interpreter.
void gp_run_ordered_on_scalars(gp_evaluator *evaluator, const gp_step *step);

#endif
