// Finds the kernel for a job: in memory, else on disk, else by compiling it.
#ifndef GPUPRIM_BACKEND_CUDA_KERNEL_H
#define GPUPRIM_BACKEND_CUDA_KERNEL_H

#include "backend/cuda/gpu.h"
#include "backend/cuda/loaded_kernel.h"

// The GPU's context must be current. The kernel stays in the GPU's table, which owns it.
bool gp_kernel_for(gp_device *device, const gp_job *job, const gp_kernel **kernel);

#endif
