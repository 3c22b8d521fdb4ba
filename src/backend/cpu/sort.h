// The CPU back end's sort, which fills the slot of that name in runtime/backend.h.
#ifndef GPUPRIM_BACKEND_CPU_SORT_H
#define GPUPRIM_BACKEND_CPU_SORT_H

#include "runtime/backend.h"

bool gp_cpu_sort(gp_stream *stream, const gp_sort_job *job, gp_workspace *workspace);

#endif
