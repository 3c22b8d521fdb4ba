// Runs a reduction on the CPU.
#ifndef GPUPRIM_BACKEND_CPU_FOLD_REDUCE_H
#define GPUPRIM_BACKEND_CPU_FOLD_REDUCE_H

#include "backend/cpu/evaluator.h"

// How many spare columns each evaluator needs.
size_t gp_reduction_columns(const gp_job *job, int workers);

bool gp_cpu_reduce(gp_evaluator *evaluators, int workers);

#endif
