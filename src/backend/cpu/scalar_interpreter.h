// Runs an operator's loop for one element. With so few, calling a SIMD loop for each step would
// take several times as long as the step itself.
#ifndef GPUPRIM_BACKEND_CPU_SCALAR_INTERPRETER_H
#define GPUPRIM_BACKEND_CPU_SCALAR_INTERPRETER_H

#include "backend/cpu/evaluator.h"

// The `scalar_code` of a step that computes. That of any other step is its kind. A masked
// assignment is given as GP_OP_ASSIGN.
uint16_t gp_scalar_code(gp_op op, gp_type operand_type, gp_type result_type);

// Lets a step take an operand straight from the one before it, which must always run just before.
void gp_pass_latest_result(const gp_step *before, gp_step *step);

// Runs the loop to its end for one element of the block. With `has_begun`, the block has counted
// the current iteration, and for a FOR all later ones. Uniform values stay as they are for the
// others.
void gp_interpret_loop(gp_evaluator *evaluator, const gp_step *loop, size_t element,
                       bool has_begun);

#endif
