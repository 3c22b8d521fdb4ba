// GPUPRIM_DUMP_DIR: keeps the CUDA source of each kernel that is called for, on any device.
#ifndef GPUPRIM_BACKEND_CUDA_CODEGEN_DUMP_H
#define GPUPRIM_BACKEND_CUDA_CODEGEN_DUMP_H

#include "runtime/context.h"

// Does nothing unless the variable is set.
void gp_dump_kernels_of(gp_context *context);

#endif
