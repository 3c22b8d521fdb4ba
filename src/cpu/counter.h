// Pairwise order over equal blocks, as a binary counter: one entry for each set bit of `count`.
#ifndef GPUPRIM_CPU_COUNTER_H
#define GPUPRIM_CPU_COUNTER_H

#include "cpu/tree.h"

enum { GP_COUNTER_DEPTH = 48 };

typedef struct {
  const gp_tree *tree;
  int64_t count;
  int depth, known; // prefixes are worked out when they are asked for, and known up to there
  gp_accumulator total[GP_COUNTER_DEPTH];
  gp_prefix prefix[GP_COUNTER_DEPTH + 1];
} gp_counter;

// `before` is NULL if nothing is.
void gp_start_counter(gp_counter *blocks, const gp_tree *tree, const gp_prefix *before);

void gp_count_block(gp_counter *blocks, const gp_accumulator *total);

// The prefix after the blocks so far.
const gp_prefix *gp_counted_prefix(gp_counter *blocks);

#endif
