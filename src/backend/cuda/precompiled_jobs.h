// Calls the function in kernels/device/ that queues a job of runtime/precompiled_jobs.h.
#ifndef GPUPRIM_BACKEND_CUDA_PRECOMPILED_JOBS_H
#define GPUPRIM_BACKEND_CUDA_PRECOMPILED_JOBS_H

#include "runtime/command.h"

// Returns NULL, or the CUDA runtime's message for a failure.
static inline const char *gp_queue_precompiled(const gp_command *command, gp_workspace *workspace,
                                               struct CUstream_st *stream) {
  switch (command->kind) {
#define GP_CASE(KIND, name)                                                                        \
  case GP_##KIND: return gp_queue_##name(command->name, workspace, stream);
    GP_PRECOMPILED_JOBS(GP_CASE)
#undef GP_CASE
  default: __builtin_unreachable();
  }
}

#endif
