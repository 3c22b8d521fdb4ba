// Pairwise order within a block, for any operator. Each level of the tree is one elementwise run of
// the operator, so it is vectorised like a transform.
#ifndef GPUPRIM_CPU_TREE_H
#define GPUPRIM_CPU_TREE_H

#include "cpu/evaluator.h"

enum { GP_TREE_COLUMNS = 5 }; // of the evaluator's spare ones, for each part of the accumulator

typedef struct {
  gp_value part[GP_MAX_PARTS];
} gp_accumulator;

// P(k). It is empty for k = 0 without an init, since an operator need not have an identity.
typedef struct {
  bool empty;
  gp_accumulator value;
} gp_prefix;

typedef struct {
  gp_evaluator *evaluator;
  int part_count;
  const size_t *size; // of each part
  size_t count;       // of elements in the block
  gp_columns loaded;
  gp_columns left;        // level after level, the left half of each pair and any unpaired value
  gp_columns right, sums; // of one level
  gp_columns prefixes[2]; // of two neighbouring levels
  const char *level[GP_MAX_PARTS][GP_BLOCK_BITS / 2 + 1]; // the values of a direct tree
} gp_tree;

void gp_init_tree(gp_tree *tree, gp_evaluator *evaluator);

void gp_initial_prefix(const gp_tree *tree, gp_prefix *prefix);

// `result` may be one of the others.
void gp_combine(const gp_tree *tree, gp_accumulator *result, const gp_accumulator *left,
                const gp_accumulator *right);

// Loads a block and builds its tree. `total` is that of a whole block, if this is one.
void gp_sweep_up(gp_tree *tree, int64_t first, size_t count, gp_accumulator *total);

// Finds the count + 1 prefixes from `before` on. A whole block may be the end of a larger one, so
// it must be told the prefix `after` it.
const gp_columns *gp_sweep_down(const gp_tree *tree, const gp_prefix *before,
                                const gp_accumulator *after);

void gp_skip(const gp_tree *tree, gp_columns *rest, const gp_columns *columns, size_t count);
void gp_point_at(const gp_tree *tree, gp_columns *columns, const gp_accumulator *value);

#endif
