// The accumulators of a scan or reduction, alone and in columns.
#ifndef GPUPRIM_CPU_ACCUMULATOR_H
#define GPUPRIM_CPU_ACCUMULATOR_H

#include "backend/cpu/evaluator.h"

typedef struct {
  gp_value part[GP_MAX_PARTS];
} gp_accumulator;

// P(k). It is empty for k = 0 without an init, since an operator need not have an identity.
typedef struct {
  bool empty;
  gp_accumulator value;
} gp_prefix;

// One thread's means of combining them.
typedef struct {
  gp_evaluator *evaluator;
  int part_count;
  const size_t *size;     // of each part
  gp_columns right, sums; // room for one level of a tree
} gp_combiner;

enum { GP_COMBINER_COLUMNS = 2 }; // of the evaluator's spare ones, for each part

// Takes the first of the spare columns, and so ends any earlier use of them.
void gp_init_combiner(gp_combiner *combiner, gp_evaluator *evaluator);

void gp_initial_prefix(const gp_combiner *combiner, gp_prefix *prefix);

// `result` may be one of the others.
void gp_combine(const gp_combiner *combiner, gp_accumulator *result, const gp_accumulator *left,
                const gp_accumulator *right);

static inline void gp_combine_columns(const gp_combiner *combiner, const gp_columns *results,
                                      const gp_columns *left, const gp_columns *right,
                                      size_t count) {
  gp_bind(combiner->evaluator, 0, left, combiner->part_count);
  gp_bind(combiner->evaluator, 1, right, combiner->part_count);
  gp_run_into(combiner->evaluator, GP_COMBINE, count, results);
}

static inline void gp_skip(const gp_combiner *combiner, gp_columns *rest, const gp_columns *columns,
                           size_t count) {
  for (int k = 0; k < combiner->part_count; k++)
    rest->part[k] = columns->part[k] + count * combiner->size[k];
}

// Points the columns at one accumulator, and returns them.
const gp_columns *gp_point_at(const gp_combiner *combiner, gp_columns *columns,
                              const gp_accumulator *value);

void gp_copy_one(const gp_combiner *combiner, const gp_columns *to, size_t to_index,
                 const gp_columns *from, size_t from_index);

#endif
