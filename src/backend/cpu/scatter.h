// Runs a scatter on the CPU.
#ifndef GPUPRIM_BACKEND_CPU_SCATTER_H
#define GPUPRIM_BACKEND_CPU_SCATTER_H

#include "backend/cpu/scatter/offsets.h"

bool gp_cpu_scatter(gp_evaluator *evaluators, int workers);

#endif
