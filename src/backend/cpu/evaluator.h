// Runs a plan's routines on one thread, a block of elements at a time. Each worker thread of a job
// has an evaluator, which holds its registers and all its other working memory.
#ifndef GPUPRIM_BACKEND_CPU_EVALUATOR_H
#define GPUPRIM_BACKEND_CPU_EVALUATOR_H

#include "backend/cpu/blocks.h"
#include "backend/cpu/plan/plan.h"
#include "backend/cpu/plan/ramps.h"
#include "base/threads.h"

// A column is an array with a value for each element of a block. A block of tuples is stored as one
// column for each part of the tuple.
typedef struct {
  char *part[GP_MAX_PARTS];
} gp_columns;

// Aligned so that no two threads write to one cache line.
typedef struct {
  _Alignas(GP_CACHE_LINE) const gp_plan *plan;
  const gp_job *job;
  void *allocation;            // of all the job's evaluators
  void **slot;                 // for each of the plan's slots, where its values are now
  gp_value *scalar;            // for each slot, its value in the scalar interpreter
  const gp_columns *preloaded; // the load routine's results for all elements, or NULL
  gp_ramp *ramp;               // those of the current stretch
  int64_t
      stretch_savings; // what stretches have saved of late, in elements; below 0 they are not used
  size_t column_bytes; // enough for a block of any type, with padding
  char *staging;       // columns for copies of inputs that cannot be read in place
  char *spare;         // columns for the caller, which gp_take_columns hands out
  char *next_spare;    // the first of those that is not taken
  char *packing_stack; // the top of the stack that gp_pack uses
  bool is_streaming;   // outputs are written past the cache
  int64_t prefetch_distance; // in elements, from a streamed block to the inputs to prefetch
  int64_t first_input;       // the index of the first element that load is given
  int64_t first_result;      // and of the first result that store gives
  gp_fault fault;            // the one to report, of those met so far
  bool lacks_memory;         // to find the details of a fault
  bool has_run_away;         // a loop has passed its limit
  gp_interrupt *interrupt;
  int worker;
  size_t work; // since it last looked for an interrupt: the steps run, times their elements
} gp_evaluator;

// Makes `count` evaluators, each with `spare_columns` for the caller. They lie in one `allocation`,
// which the caller frees. NULL if there is no memory.
gp_evaluator *gp_new_evaluators(const gp_plan *plan, const gp_job *job, int count,
                                size_t spare_columns, gp_interrupt *interrupt);

// False after an interrupt. It looks for one only after so much work that this costs nothing: from
// some microseconds to some milliseconds, depending on the operations.
static inline bool gp_may_go_on(gp_evaluator *evaluator) {
  enum { WORK_BETWEEN_POLLS = 1 << 18 };
  if (evaluator->work < WORK_BETWEEN_POLLS) return true;
  if (gp_worker_must_stop(evaluator->interrupt, evaluator->worker)) return false;
  evaluator->work = 0;
  return true;
}

// Takes `depth` consecutive spare columns for each part, and points `columns` at each part's first.
static inline void gp_take_columns(gp_evaluator *evaluator, gp_columns *columns, int parts,
                                   int depth) {
  for (int k = 0; k < parts; k++, evaluator->next_spare += (size_t)depth * evaluator->column_bytes)
    columns->part[k] = evaluator->next_spare;
}

static inline void gp_note_fault(gp_evaluator *evaluator, gp_fault fault) {
  if (gp_fault_precedes(&fault, &evaluator->fault)) evaluator->fault = fault;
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
