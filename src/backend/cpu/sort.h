// The CPU back end's sort and merge. The functions are those of gp_backend.
#ifndef GPUPRIM_CPU_ORDERING_H
#define GPUPRIM_CPU_ORDERING_H

#include "runtime/stream.h"

bool gp_cpu_sort(gp_stream *stream, const gp_sort_job *job, gp_workspace *workspace);
bool gp_cpu_merge(gp_stream *stream, const gp_merge_job *job, gp_workspace *workspace);

#endif
