// One pass of a scan or reduction along an axis, on the CPU.
#ifndef GPUPRIM_BACKEND_CPU_FOLD_LINES_H
#define GPUPRIM_BACKEND_CPU_FOLD_LINES_H

#include "backend/cpu/evaluator.h"

size_t gp_line_columns(const gp_job *job, int workers);

bool gp_cpu_fold_lines(gp_evaluator *evaluators, int workers);

#endif
