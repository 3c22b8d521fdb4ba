// Runs an operator's loop for one element. With so few, calling a SIMD loop for each step would
// take several times as long as the step itself.
#ifndef GPUPRIM_BACKEND_CPU_SCALAR_INTERPRETER_H
#define GPUPRIM_BACKEND_CPU_SCALAR_INTERPRETER_H

#include "backend/cpu/evaluator_state.h"

// Runs the loop to its end for one element of the block. With `has_begun`, the block has counted
// the current iteration, and for a FOR all later ones. Uniform values stay as they are for the
// others.
void gp_interpret_loop(gp_evaluator *evaluator, const gp_step *loop, size_t element,
                       bool has_begun);

#endif
