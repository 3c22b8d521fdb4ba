// Pairwise order over at most a block of values, for any operator. Each level of the tree is one
// elementwise run of the operator, so it is vectorised like a transform.
#ifndef GPUPRIM_CPU_TREE_H
#define GPUPRIM_CPU_TREE_H

#include "backend/cpu/fold/accumulator.h"

typedef struct {
  size_t count;      // of values
  int levels;        // an even number; the tree may stop short of a single root
  gp_columns values; // a direct tree needs them padded, and reads them again on the way down
  gp_columns kept;   // from the way up for the way down
} gp_tree;

// Gives the total of each whole run of 2^levels values.
void gp_sweep_up(const gp_combiner *combiner, const gp_tree *tree, const gp_columns *totals);

// From the prefix before each such run, gives the one before each value, and after the last unless
// that ends a whole block. With `starts_empty`, the very first prefix is empty.
void gp_sweep_down(const gp_combiner *combiner, const gp_tree *tree, const gp_columns *above,
                   bool starts_empty, const gp_columns *prefixes);

#endif
