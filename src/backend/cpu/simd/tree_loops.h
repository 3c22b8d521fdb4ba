// Vectorised loops for the levels of the tree by which scans and reductions combine values in
// pairs. There is a table of them for each level of vector instructions.
#ifndef GPUPRIM_BACKEND_CPU_SIMD_TREE_LOOPS_H
#define GPUPRIM_BACKEND_CPU_SIMD_TREE_LOOPS_H

#include "ir/operations.h"

// Loops for one operation on one type, which do two levels of the tree at once and so work on
// quads: groups of four values. They round `quads` up to a whole vector register, so the arrays
// need padding. What lies in the padding affects no result.
typedef struct {
  // Gives the total of each quad.
  void (*sweep_up)(void *totals, const void *values, size_t quads);
  // Gives the prefix before each value, from the prefix before each quad, which is in `above`.
  void (*sweep_down)(void *prefixes, const void *above, const void *values, size_t quads);
} gp_specialised_loops;

typedef struct {
  // These two serve any operator. They are indexed by an element's size in bytes.
  void (*split[sizeof(gp_value) + 1])(void *even, void *odd, const void *in, size_t pairs);
  void (*interleave[sizeof(gp_value) + 1])(void *out, const void *even, const void *odd,
                                           size_t pairs);
  // There are loops for sums, products, minima and maxima of 4 or 8 bytes. Others give NULL.
  const gp_specialised_loops *(*find_specialised)(gp_op op, gp_type type);
} gp_tree_loops;

extern const gp_tree_loops gp_tree_loops_baseline, gp_tree_loops_avx2, gp_tree_loops_avx512;

#endif
