// The loops for the levels of a tree. They are compiled and chosen as those of loops.h are.
#ifndef GPUPRIM_CPU_TREE_LOOPS_H
#define GPUPRIM_CPU_TREE_LOOPS_H

#include "ir/operations.h"

// Two levels at once, for an operator that is a single operation. They round the fours up to
// a whole register of them, so arrays need padding. What lies there affects no result.
typedef struct {
  // The total of each four values.
  void (*ascend)(void *totals, const void *values, size_t fours);
  // The prefix before each value, from the prefix before each four.
  void (*descend)(void *prefixes, const void *above, const void *values, size_t fours);
} gp_direct_loops;

typedef struct {
  // By the size of an element.
  void (*split[sizeof(gp_value) + 1])(void *even, void *odd, const void *in, size_t pairs);
  void (*interleave[sizeof(gp_value) + 1])(void *out, const void *even, const void *odd,
                                           size_t pairs);
  // NULL if there are none.
  const gp_direct_loops *(*direct_for)(gp_op op, gp_type type);
} gp_tree_loops;

extern const gp_tree_loops gp_tree_loops_baseline, gp_tree_loops_avx2, gp_tree_loops_avx512;

#endif
