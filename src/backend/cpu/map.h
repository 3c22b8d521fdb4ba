// Runs a map on the CPU.
#ifndef GPUPRIM_BACKEND_CPU_MAP_H
#define GPUPRIM_BACKEND_CPU_MAP_H

#include "backend/cpu/evaluator.h"

bool gp_cpu_map(gp_evaluator *evaluators, int workers);

#endif
