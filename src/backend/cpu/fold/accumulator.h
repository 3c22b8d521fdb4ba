// The accumulator is the tuple that a scan or reduction combines. These functions combine and copy
// accumulators, either singly or a block at a time, in columns.
#ifndef GPUPRIM_BACKEND_CPU_FOLD_ACCUMULATOR_H
#define GPUPRIM_BACKEND_CPU_FOLD_ACCUMULATOR_H

#include "backend/cpu/evaluator.h"

typedef struct {
  gp_value part[GP_MAX_PARTS];
} gp_accumulator;

// The combination of the init, if there is one, and all elements before some position. It is empty
// at position 0 without an init, since an operator need not have an identity.
typedef struct {
  bool empty;
  gp_accumulator value;
} gp_prefix;

// What one thread needs to combine accumulators.
typedef struct {
  gp_evaluator *evaluator;
  int part_count;
  const size_t *size;     // of each part, in bytes
  gp_columns right, sums; // working space for one level of a tree
} gp_cpu_combiner;

// How many of the evaluator's spare columns a combiner takes for each part.
enum { GP_COMBINER_COLUMNS = 2 };

// Takes the first of the evaluator's spare columns. Any that were taken before are free again.
void gp_init_combiner(gp_cpu_combiner *combiner, gp_evaluator *evaluator);

// The prefix before the first element.
void gp_initial_prefix(const gp_cpu_combiner *combiner, gp_prefix *prefix);

// `result` may be the same as `left` or `right`.
void gp_combine(const gp_cpu_combiner *combiner, gp_accumulator *result, const gp_accumulator *left,
                const gp_accumulator *right);

static inline void gp_combine_columns(const gp_cpu_combiner *combiner, const gp_columns *results,
                                      const gp_columns *left, const gp_columns *right,
                                      size_t count) {
  gp_bind_parameters(combiner->evaluator, 0, left, combiner->part_count);
  gp_bind_parameters(combiner->evaluator, 1, right, combiner->part_count);
  gp_run_into(combiner->evaluator, GP_COMBINE, count, results);
}

// Points `rest` at what follows the first `count` accumulators of `columns`.
static inline void gp_offset_columns(const gp_cpu_combiner *combiner, gp_columns *rest,
                                     const gp_columns *columns, size_t count) {
  for (int k = 0; k < combiner->part_count; k++)
    rest->part[k] = columns->part[k] + count * combiner->size[k];
}

// Points `columns` at a single accumulator, and returns them.
const gp_columns *gp_columns_of(const gp_cpu_combiner *combiner, gp_columns *columns,
                                const gp_accumulator *value);

void gp_copy_one(const gp_cpu_combiner *combiner, const gp_columns *to, size_t to_index,
                 const gp_columns *from, size_t from_index);

#endif
