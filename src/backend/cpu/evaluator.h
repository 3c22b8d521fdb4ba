// One thread's means of running a plan, a block of elements at a time.
#ifndef GPUPRIM_CPU_EVALUATOR_H
#define GPUPRIM_CPU_EVALUATOR_H

#include "backend/cpu/plan.h"
#include "base/threads.h"

// A block keeps a few registers within the first-level cache. Threads take a chunk at a time.
enum { GP_BLOCK_BITS = 10, GP_BLOCK = 1 << GP_BLOCK_BITS, GP_CHUNK = 64 * GP_BLOCK };

// One array for each part of a tuple.
typedef struct {
  char *part[GP_MAX_PARTS];
} gp_columns;

typedef struct {
  _Alignas(GP_CACHE_LINE) const gp_plan *plan;
  const gp_job *job;
  void *allocation;
  void **slot;
  size_t column_bytes; // room for one block of any type, and padding
  char *staging;       // the plan's columns for inputs
  char *spare;         // the columns that were asked for beyond the registers
  char *next_spare;    // the first of those that is not taken
  char *packings;      // where the next one goes; see backend/cpu/packing.h
  bool streams;        // see backend/cpu/streaming.h
  int64_t lead;        // from a block that is streamed out to the one that is fetched meanwhile
  unsigned faults;     // those met so far
} gp_evaluator;

// Makes `count` evaluators for a job in one `allocation`, which the caller frees; NULL on failure.
gp_evaluator *gp_new_evaluators(const gp_plan *plan, const gp_job *job, int count,
                                size_t spare_columns);

// Takes `depth` spare columns for each part, and points at the first of each.
static inline void gp_take_columns(gp_evaluator *evaluator, gp_columns *columns, int parts,
                                   int depth) {
  for (int k = 0; k < parts; k++, evaluator->next_spare += (size_t)depth * evaluator->column_bytes)
    columns->part[k] = evaluator->next_spare;
}

// Prepares the load routine for the elements from `first` on.
void gp_seek(gp_evaluator *evaluator, int64_t first, size_t count);

// Points the left (side 0) or right parameters at accumulators.
static inline void gp_bind(gp_evaluator *evaluator, int side, const gp_columns *values, int parts) {
  for (int k = 0; k < parts; k++)
    evaluator->slot[GP_SLOT_PARAMETER + side * GP_MAX_PARTS + k] = values->part[k];
}

// Runs a routine and copies its results to `to`, which may be where its operands are.
void gp_run_into(gp_evaluator *evaluator, gp_routine_id routine, size_t count,
                 const gp_columns *to);

// Runs a routine and says where its results are, until it runs again.
void gp_run(gp_evaluator *evaluator, gp_routine_id routine, size_t count, gp_columns *results);

void gp_write_output(const gp_evaluator *evaluator, int k, const void *values, int64_t first,
                     size_t count);

// Runs the routine that gives the job's outputs, and stores them from index `first` on.
void gp_run_to_outputs(gp_evaluator *evaluator, int64_t first, size_t count);

static inline size_t gp_whole_lines(size_t bytes) {
  return (bytes + GP_CACHE_LINE - 1) / GP_CACHE_LINE * GP_CACHE_LINE;
}
static inline size_t gp_block_length(int64_t first, int64_t end) {
  return end - first < GP_BLOCK ? (size_t)(end - first) : GP_BLOCK;
}
static inline int64_t gp_chunk_count(int64_t length) { return (length + GP_CHUNK - 1) / GP_CHUNK; }
static inline int64_t gp_chunk_end(int64_t chunk, int64_t length) {
  return (chunk + 1) * GP_CHUNK < length ? (chunk + 1) * GP_CHUNK : length;
}

#endif
