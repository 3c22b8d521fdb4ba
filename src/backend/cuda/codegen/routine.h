// Writes the statements of one routine as CUDA source. Instruction n becomes the variable tn.
#ifndef GPUPRIM_BACKEND_CUDA_CODEGEN_ROUTINE_H
#define GPUPRIM_BACKEND_CUDA_CODEGEN_ROUTINE_H

#include "base/text.h"
#include "ir/program.h"

// How much a routine's fault values say.
typedef enum {
  GP_WHETHER, // only whether there is a fault, which is the cheapest
  GP_SITE,    // the site's byte, which an accumulator can carry
  GP_IN_FULL, // a Fault of kernels/common/fault.cuh. Such a routine is cold, and returns only that
} gp_fault_detail;

// `last_use` says which instructions the routine has. `element` is the expression for the index
// that a runaway loop reports.
void gp_put_statements(gp_text *text, const gp_program *program, const gp_id *last_use,
                       gp_fault_detail detail, const char *element);

#endif
