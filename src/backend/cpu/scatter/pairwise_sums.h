// Runs a scatter in the mode GP_SCATTER_PAIRWISE_ADD.
#ifndef GPUPRIM_BACKEND_CPU_SCATTER_PAIRWISE_SUMS_H
#define GPUPRIM_BACKEND_CPU_SCATTER_PAIRWISE_SUMS_H

#include "backend/cpu/evaluator.h"

bool gp_scatter_pairwise_sums(gp_evaluator *evaluators, int workers);

#endif
