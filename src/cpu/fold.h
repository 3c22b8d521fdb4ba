// Scans and reductions on the CPU.
#ifndef GPUPRIM_CPU_FOLD_H
#define GPUPRIM_CPU_FOLD_H

#include "cpu/evaluator.h"

// The evaluators have GP_TREE_COLUMNS spare columns for each part of the accumulator.
bool gp_cpu_fold(gp_evaluator *evaluators, int workers);

#endif
