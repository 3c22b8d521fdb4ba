// Declares the CPU's function for each job of runtime/precompiled_jobs.h. Given a workspace without
// data, such a function only sets how many bytes it needs.
#ifndef GPUPRIM_BACKEND_CPU_PRECOMPILED_H
#define GPUPRIM_BACKEND_CPU_PRECOMPILED_H

#include "runtime/backend.h"

#define GP_DECLARE(KIND, name)                                                                     \
  bool gp_cpu_##name(gp_stream *stream, const gp_##name##_job *job, gp_workspace *workspace);
GP_PRECOMPILED_JOBS(GP_DECLARE)
#undef GP_DECLARE

#endif
