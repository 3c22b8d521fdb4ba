// The CPU's `prepare` and `run`, as runtime/backend.h describes them.
#ifndef GPUPRIM_BACKEND_CPU_RUN_H
#define GPUPRIM_BACKEND_CPU_RUN_H

#include "runtime/backend.h"

bool gp_cpu_prepare(gp_device *device, const gp_job *job);
bool gp_cpu_run(gp_stream *stream, const gp_job *job);

#endif
