// If GPUPRIM_DUMP_DIR names a folder, the CUDA source for each job is written there, even if the
// job runs on the CPU.
#ifndef GPUPRIM_BACKEND_CUDA_CODEGEN_DUMP_H
#define GPUPRIM_BACKEND_CUDA_CODEGEN_DUMP_H

#include "runtime/context.h"

// Starts to dump this context's kernels, if the variable is set.
void gp_dump_kernels_of(gp_context *context);

#endif
