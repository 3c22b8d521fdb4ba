// Runs a histogram on the CPU.
#ifndef GPUPRIM_BACKEND_CPU_HISTOGRAM_H
#define GPUPRIM_BACKEND_CPU_HISTOGRAM_H

#include "backend/cpu/evaluator.h"

bool gp_cpu_histogram(gp_evaluator *evaluators, int workers);

#endif
