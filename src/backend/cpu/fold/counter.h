// Combines the totals of consecutive tiles or chunks in pairwise order, as they arrive. It works
// like a binary counter: there is a partial total for each set bit of the count, and a carry
// combines two of equal size. After 7 totals it holds those of 4, 2 and 1.
#ifndef GPUPRIM_BACKEND_CPU_FOLD_COUNTER_H
#define GPUPRIM_BACKEND_CPU_FOLD_COUNTER_H

#include "backend/cpu/fold/accumulator.h"

enum { GP_COUNTER_DEPTH = 48 };

typedef struct {
  const gp_cpu_combiner *combiner;
  int64_t count; // of the totals added
  // `depth` partial totals are held, the largest first. Prefixes are computed only when they are
  // asked for, and are up to date as far as prefix[known].
  int depth, known;
  gp_accumulator total[GP_COUNTER_DEPTH];
  gp_prefix prefix[GP_COUNTER_DEPTH + 1]; // prefix[k] is the prefix before total[k]
} gp_counter;

// `before` is the prefix before the first total, or NULL if that is empty.
void gp_start_counter(gp_counter *counter, const gp_cpu_combiner *combiner,
                      const gp_prefix *before);

// All totals must be of the same number of elements, which is a power of two.
void gp_add_total(gp_counter *counter, const gp_accumulator *total);

// The prefix after all the totals added so far.
const gp_prefix *gp_prefix_so_far(gp_counter *counter);

#endif
