// One pass of a sort by a comparison, on the CPU.
#ifndef GPUPRIM_BACKEND_CPU_MERGE_SORT_H
#define GPUPRIM_BACKEND_CPU_MERGE_SORT_H

#include "backend/cpu/evaluator.h"

size_t gp_merge_sort_columns(const gp_job *job, int workers);

bool gp_cpu_merge_runs(gp_evaluator *evaluators, int workers);

#endif
