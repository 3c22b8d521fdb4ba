// The CPU back end's merge, as runtime/backend.h describes it.
#ifndef GPUPRIM_BACKEND_CPU_MERGE_H
#define GPUPRIM_BACKEND_CPU_MERGE_H

#include "runtime/backend.h"

bool gp_cpu_merge(gp_stream *stream, const gp_merge_job *job, gp_workspace *workspace);

#endif
