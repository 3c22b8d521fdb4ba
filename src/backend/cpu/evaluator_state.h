// What an evaluator holds: a worker thread's registers, and all its other working memory for a job.
#ifndef GPUPRIM_BACKEND_CPU_EVALUATOR_STATE_H
#define GPUPRIM_BACKEND_CPU_EVALUATOR_STATE_H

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
  int64_t stretch_savings;     // of late, in elements; below 0, stretches are not used
  size_t column_bytes;         // enough for a block of any type, with padding
  char *staging;               // columns for copies of inputs that cannot be read in place
  char *spare;                 // columns for the caller, which gp_take_columns hands out
  char *next_spare;            // the first of those that is not taken
  char *packing_stack;         // the top of the stack that gp_pack uses
  char *arrays;                // an element of one array is `lanes` elements before the next
  size_t lanes;
  // For each table, the memory that this thread's atomics have to themselves; NULL if they share
  // the job's.
  void *const *own_table;
  bool is_streaming;         // outputs are written past the cache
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

static inline void gp_note_fault(gp_evaluator *evaluator, gp_fault fault) {
  if (gp_fault_precedes(&fault, &evaluator->fault)) evaluator->fault = fault;
}

// False after an interrupt. It looks for one only after so much work that this costs nothing: from
// some microseconds to some milliseconds, depending on the operations.
static inline bool gp_may_go_on(gp_evaluator *evaluator) {
  enum { WORK_BETWEEN_POLLS = 1 << 18 };
  if (evaluator->work < WORK_BETWEEN_POLLS) return true;
  if (gp_worker_must_stop(evaluator->interrupt, evaluator->worker)) return false;
  evaluator->work = 0;
  return true;
}

#endif
