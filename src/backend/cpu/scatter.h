// Scatters and tallies, with an evaluator for each worker.
#ifndef GPUPRIM_CPU_SCATTER_H
#define GPUPRIM_CPU_SCATTER_H

#include "backend/cpu/evaluator.h"

void gp_cpu_scatter(gp_evaluator *evaluators, int workers);
bool gp_cpu_histogram(gp_evaluator *evaluators, int workers);

#endif
