// Scans, selections and reductions on the CPU.
#ifndef GPUPRIM_CPU_FOLD_H
#define GPUPRIM_CPU_FOLD_H

#include "backend/cpu/evaluator.h"

// How many spare columns each evaluator needs.
size_t gp_scan_columns(const gp_job *job, int workers);
size_t gp_reduction_columns(const gp_job *job);

bool gp_cpu_scan(gp_evaluator *evaluators, int workers);
bool gp_cpu_reduce(gp_evaluator *evaluators, int workers);

#endif
