// Shares the load routine out among threads by its work, which need not go with the elements'
// number.
#ifndef GPUPRIM_BACKEND_CPU_WORK_H
#define GPUPRIM_BACKEND_CPU_WORK_H

#include "backend/cpu/evaluator.h"

int gp_workers_for_load(const gp_plan *plan, const gp_job *job);

// Has the workers bind each block of the job's inputs in turn, and call `run` on it. `finish`,
// which may be NULL, is called after each of a worker's tasks.
typedef struct {
  void (*run)(gp_evaluator *evaluator, int64_t first, size_t count, const void *data);
  void (*finish)(void);
  const void *data;
} gp_block_work;
void gp_run_blocks(gp_evaluator *evaluators, int workers, gp_block_work work);

// Runs the load routine on all elements, after which the evaluators only look its results up. Those
// lie in one allocation, which the caller frees as loaded->part[0], even after a failure.
bool gp_preload(gp_evaluator *evaluators, int workers, gp_columns *loaded);

#endif
