// A compiled kernel that has been loaded into a CUDA context.
#ifndef GPUPRIM_BACKEND_CUDA_LOADED_KERNEL_H
#define GPUPRIM_BACKEND_CUDA_LOADED_KERNEL_H

#include "backend/cuda/codegen/kinds.h"
#include "backend/cuda/driver.h"

typedef struct {
  CUmodule module;
  CUfunction function;
  gp_kernel_plan plan;
  int resident_blocks; // how many blocks the GPU runs at once
} gp_kernel;

// Unloads a gp_kernel and frees it. Its context must be current.
void gp_drop_kernel(void *kernel);

#endif
