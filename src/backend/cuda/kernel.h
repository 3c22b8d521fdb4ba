// Finds the kernel for a job: in memory, else on disk, else by compiling it.
#ifndef GPUPRIM_CUDA_KERNEL_H
#define GPUPRIM_CUDA_KERNEL_H

#include "backend/cuda/codegen/layout.h"
#include "backend/cuda/gpu.h"

typedef struct {
  CUmodule module;
  CUfunction function;
  gp_layout layout;
  int resident_blocks; // how many the GPU runs at once
} gp_kernel;

// The GPU's context must be current.
bool gp_kernel_for(gp_device *device, const gp_job *job, const gp_kernel **kernel);
void gp_drop_kernel(void *kernel);

#endif
