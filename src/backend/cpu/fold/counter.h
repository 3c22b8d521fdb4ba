// Pairwise order over equal runs, as a binary counter: one entry for each set bit of `count`.
#ifndef GPUPRIM_CPU_COUNTER_H
#define GPUPRIM_CPU_COUNTER_H

#include "backend/cpu/fold/accumulator.h"

enum { GP_COUNTER_DEPTH = 48 };

typedef struct {
  const gp_combiner *combiner;
  int64_t count;
  int depth, known; // prefixes are worked out when they are asked for, and known up to there
  gp_accumulator total[GP_COUNTER_DEPTH];
  gp_prefix prefix[GP_COUNTER_DEPTH + 1];
} gp_counter;

// `before` is NULL if nothing is.
void gp_start_counter(gp_counter *runs, const gp_combiner *combiner, const gp_prefix *before);

void gp_count_run(gp_counter *runs, const gp_accumulator *total);

// The prefix after the runs so far.
const gp_prefix *gp_counted_prefix(gp_counter *runs);

#endif
