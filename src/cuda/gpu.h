// What the process knows of one GPU. All Lua states share it, and it is never released.
#ifndef GPUPRIM_CUDA_GPU_H
#define GPUPRIM_CUDA_GPU_H

#include "core/kernel_table.h"
#include "core/stream.h"
#include "cuda/driver.h"

typedef struct {
  int architecture; // 90 for sm_90
  int multiprocessors;
  int shared_bytes; // the most for one block
  size_t memory;
  CUcontext context; // the primary one, which the CUDA runtime uses too
  CUmemoryPool pool;
  gp_kernel_table kernels;
} gp_gpu;

bool gp_count_gpus(int *count);
bool gp_describe_gpu(int ordinal, char description[GP_DESCRIPTION_SIZE]);
bool gp_open_gpu(int ordinal, gp_gpu **gpu);

static inline gp_gpu *gp_gpu_of(const gp_device *device) { return device->native; }

// Makes the GPU's context current for `work`, a bool, and then gives the host its own back.
#define GP_ON_GPU(gpu, work) (gp_enter_gpu(gpu) && gp_leave_gpu(work))
bool gp_enter_gpu(const gp_gpu *gpu);
bool gp_leave_gpu(bool result);

#endif
