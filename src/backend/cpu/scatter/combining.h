// Runs a scatter that combines its values in any order, or enters them in a hash table.
#ifndef GPUPRIM_BACKEND_CPU_SCATTER_COMBINING_H
#define GPUPRIM_BACKEND_CPU_SCATTER_COMBINING_H

#include "backend/cpu/evaluator.h"

bool gp_scatter_combining(gp_evaluator *evaluators, int workers);

#endif
