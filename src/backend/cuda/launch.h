// Turns a job into the launch of a kernel. The GPU's context must be current.
#ifndef GPUPRIM_CUDA_LAUNCH_H
#define GPUPRIM_CUDA_LAUNCH_H

#include "backend/cuda/stream_state.h"

enum { GP_FIRST_TO_START_EARLY = 90 }; // see kernels/common/dependent_launch.cuh

typedef struct {
  CUfunction function;
  unsigned blocks, threads, shared_bytes;
  void *stop_flag; // if there is one, its 32 bits must be cleared first
  struct {
    gp_arguments arguments;
    uint64_t word[2 * (GP_MAX_INPUTS + GP_MAX_OUTPUTS) + GP_MAX_TABLES + GP_MAX_CONSTANTS];
  } parameters;
} gp_cuda_launch;

// Finds the kernel, and grows the scratches in the stream's order if need be.
bool gp_plan_launch(gp_stream *stream, gp_scratches *scratches, const gp_job *job,
                    gp_cuda_launch *launch);

bool gp_launch_job(gp_stream *stream, const gp_job *job);

#endif
