// Pairwise order within at most a block of values. The up-sweep combines neighbours, level by
// level, into totals. The down-sweep goes back through the levels, and gives the prefix before each
// value. Each level is one elementwise run of the operator, so any operator is vectorised.
#ifndef GPUPRIM_BACKEND_CPU_FOLD_TREE_H
#define GPUPRIM_BACKEND_CPU_FOLD_TREE_H

#include "backend/cpu/fold/accumulator.h"

typedef struct {
  size_t count;      // of values
  int levels;        // an even number; the tree may stop short of a single root
  gp_columns values; // specialised loops need them padded, and read them again in the down-sweep
  gp_columns saved;  // what the up-sweep saves for the down-sweep
} gp_tree;

// Gives the total of each whole group of 2^levels values.
void gp_sweep_up(const gp_cpu_combiner *combiner, const gp_tree *tree, const gp_columns *totals);

// `above` has the prefix before each such group. This gives the prefix before each value, and the
// one after the last value unless the tree is a whole block. With `starts_empty`, the very first
// prefix is empty.
void gp_sweep_down(const gp_cpu_combiner *combiner, const gp_tree *tree, const gp_columns *above,
                   bool starts_empty, const gp_columns *prefixes);

#endif
