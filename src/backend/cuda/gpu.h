// What is kept for one CUDA context on one GPU. All Lua states share that of the primary context,
// for as long as the process lasts. A state has that of a host's own context to itself.
#ifndef GPUPRIM_CUDA_GPU_H
#define GPUPRIM_CUDA_GPU_H

#include "backend/cuda/pinned.h"
#include "ir/kernel_table.h"
#include "runtime/stream.h"

typedef struct gp_gpu {
  int architecture; // 90 for sm_90
  int multiprocessors;
  int shared_bytes; // the most for one block
  size_t memory;
  CUcontext context;
  unsigned long long context_id; // a reset of the device changes this, though not the handle
  bool is_primary;
  CUmemoryPool pool;
  gp_pinned_pool pinned;
  gp_kernel_table kernels;
} gp_gpu;

bool gp_count_gpus(int *count);
bool gp_describe_gpu(int ordinal, char description[GP_DESCRIPTION_SIZE]);
bool gp_find_architecture(int ordinal, int *architecture);

// The most shared memory for one block on such a GPU, or 0 if the architecture is unknown.
int gp_shared_bytes_of(int architecture);

// The context that a host's stream runs in, or NULL for the primary one of that GPU.
bool gp_find_host_context(int ordinal, CUstream stream, CUcontext *context);

// `context` is NULL for the primary one.
bool gp_open_gpu(int ordinal, CUcontext context, gp_gpu **gpu);
void gp_close_gpu(gp_gpu *gpu);

static inline gp_gpu *gp_gpu_of(const gp_device *device) { return device->native; }

// Makes the GPU's context current for `work`, a bool, and then gives the host its own back.
#define GP_ON_GPU(gpu, work) (gp_enter_gpu(gpu) && gp_leave_gpu(work))
bool gp_enter_gpu(const gp_gpu *gpu);
bool gp_leave_gpu(bool result);

#endif
