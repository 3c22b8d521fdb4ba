// The CPU back end's sort, as runtime/backend.h describes it.
#ifndef GPUPRIM_BACKEND_CPU_SORT_H
#define GPUPRIM_BACKEND_CPU_SORT_H

#include "runtime/backend.h"

bool gp_cpu_sort(gp_stream *stream, const gp_sort_job *job, gp_workspace *workspace);

#endif
