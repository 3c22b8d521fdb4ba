// What the host computes before each launch of an optimised program: further constants, which
// follow from the call's own.
#ifndef GPUPRIM_OPTIMISE_HOST_STEPS_H
#define GPUPRIM_OPTIMISE_HOST_STEPS_H

#include "ir/program.h"

typedef struct {
  gp_instruction instruction; // its operands are the numbers of constants
  gp_type operand_type;
} gp_host_step;

// Step k sets constant[first + k].
void gp_run_host_steps(const gp_host_step *step, int count, gp_value *constant, int first);

#endif
