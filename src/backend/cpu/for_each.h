// The CPU's for_each.
#ifndef GPUPRIM_BACKEND_CPU_FOR_EACH_H
#define GPUPRIM_BACKEND_CPU_FOR_EACH_H

#include "backend/cpu/evaluator.h"

bool gp_cpu_for_each(gp_evaluator *evaluators, int workers);

#endif
