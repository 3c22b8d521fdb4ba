// Runs a scan or a selection on the CPU.
#ifndef GPUPRIM_BACKEND_CPU_FOLD_SCAN_H
#define GPUPRIM_BACKEND_CPU_FOLD_SCAN_H

#include "backend/cpu/evaluator.h"

// How many spare columns each evaluator needs.
size_t gp_scan_columns(const gp_job *job, int workers);

bool gp_cpu_scan(gp_evaluator *evaluators, int workers);

#endif
