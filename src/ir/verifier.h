// Checks that a program is well formed. Kernels trust their programs with memory, so a mistake of
// the optimiser should end as an error, and never reach a device.
#ifndef GPUPRIM_IR_VERIFIER_H
#define GPUPRIM_IR_VERIFIER_H

#include "ir/program.h"

// The error names the first instruction that breaks a rule, and the rule.
bool gp_verify_program(const gp_program *program);

#endif
