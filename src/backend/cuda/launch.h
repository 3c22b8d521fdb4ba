// Turns a job into the launch of a kernel. The GPU's context must be current.
#ifndef GPUPRIM_BACKEND_CUDA_LAUNCH_H
#define GPUPRIM_BACKEND_CUDA_LAUNCH_H

#include "backend/cuda/stream_state.h"
#include "common/arguments.h"
#include "runtime/command.h"

// From this architecture on, a kernel may start before the previous one has ended, and waits for it
// by itself (programmatic dependent launch).
enum { GP_FIRST_TO_START_EARLY = 90 };

// All that a launch needs, whether it goes to a stream or into a graph.
typedef struct {
  CUfunction function;
  unsigned blocks, threads, shared_bytes;
  void *stop_flag; // if there is one, its 32 bits must be cleared first
  struct {
    gp_arguments arguments;
    uint64_t word[2 * (GP_MAX_INPUTS + GP_MAX_OUTPUTS) + 2 * GP_MAX_TABLES + GP_MAX_CONSTANTS];
  } parameters;
} gp_cuda_launch;

// Finds the kernel. If its scratch memory is too small, that is replaced in the stream's order.
bool gp_plan_launch(gp_stream *stream, gp_scratches *scratches, const gp_job *job,
                    gp_cuda_launch *launch);

bool gp_launch_job(gp_stream *stream, const gp_job *job);

// Calls the function in kernels/device/ that queues a job of runtime/precompiled_jobs.h. Returns
// NULL, or the CUDA runtime's message for a failure.
const char *gp_queue_precompiled(const gp_command *command, gp_workspace *workspace,
                                 CUstream stream);

#endif
