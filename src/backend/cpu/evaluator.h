// Runs a plan's routines on one thread, a block of elements at a time. Each worker thread of a job
// has an evaluator.
#ifndef GPUPRIM_BACKEND_CPU_EVALUATOR_H
#define GPUPRIM_BACKEND_CPU_EVALUATOR_H

#include "backend/cpu/evaluator_state.h"

// Makes `count` evaluators, each with `spare_columns` for the caller. They lie in one `allocation`,
// which the caller frees. NULL if there is no memory.
gp_evaluator *gp_new_evaluators(const gp_plan *plan, const gp_job *job, int count,
                                size_t spare_columns, gp_interrupt *interrupt);

// Takes `depth` consecutive spare columns for each part, and points `columns` at each part's first.
static inline void gp_take_columns(gp_evaluator *evaluator, gp_columns *columns, int parts,
                                   int depth) {
  for (int k = 0; k < parts; k++, evaluator->next_spare += (size_t)depth * evaluator->column_bytes)
    columns->part[k] = evaluator->next_spare;
}

// Gives the load routine its inputs for the block that starts at `first`.
void gp_bind_inputs(gp_evaluator *evaluator, int64_t first, size_t count);

// Gives a routine its left (side 0) or right (side 1) accumulators.
static inline void gp_bind_parameters(gp_evaluator *evaluator, int side, const gp_columns *values,
                                      int parts) {
  for (int k = 0; k < parts; k++)
    evaluator->slot[GP_SLOT_PARAMETER + side * GP_MAX_PARTS + k] = values->part[k];
}

// Runs a routine on `count` elements and copies its results to `to`, which may be its operands.
void gp_run_into(gp_evaluator *evaluator, gp_routine_id routine, size_t count,
                 const gp_columns *to);

// Runs a routine and points `results` at its results, which last until that routine runs again.
void gp_run(gp_evaluator *evaluator, gp_routine_id routine, size_t count, gp_columns *results);

// Stores `count` values in the job's output k, from index `first` on.
void gp_write_output(const gp_evaluator *evaluator, int k, const void *values, int64_t first,
                     size_t count);

// Runs the routine that gives the job's outputs, and stores its results from index `first` on.
void gp_run_to_outputs(gp_evaluator *evaluator, int64_t first, size_t count);

#endif
