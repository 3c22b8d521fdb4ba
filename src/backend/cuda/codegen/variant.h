// Finds a job's variant: the flags, listed in layout.h, by which its alignment and length choose
// among its program's kernels.
#ifndef GPUPRIM_BACKEND_CUDA_CODEGEN_VARIANT_H
#define GPUPRIM_BACKEND_CUDA_CODEGEN_VARIANT_H

#include "ir/program.h"

unsigned gp_variant_of(const gp_job *job);

// Most scans, and reductions with loops, have one kernel for short inputs and one for long inputs.
// Given the variant of either, returns that of the other. For any other program it returns
// `variant`.
unsigned gp_variant_for_other_lengths(const gp_program *program, unsigned variant);

#endif
