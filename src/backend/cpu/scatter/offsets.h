// Loads the elements of a scatter or a histogram.
#ifndef GPUPRIM_BACKEND_CPU_SCATTER_OFFSETS_H
#define GPUPRIM_BACKEND_CPU_SCATTER_OFFSETS_H

#include "backend/cpu/evaluator.h"

// Runs the load routine on a block, and returns its last result: the elements' output offsets.
static inline const void *gp_load_with_offsets(gp_evaluator *evaluator, int64_t first, size_t count,
                                               gp_columns *loaded) {
  gp_bind_inputs(evaluator, first, count);
  gp_run(evaluator, GP_LOAD, count, loaded);
  return loaded->part[evaluator->plan->routine[GP_LOAD].result_count - 1];
}

#endif
