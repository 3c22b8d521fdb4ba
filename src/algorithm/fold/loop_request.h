// Describes a fold that is to be checked against the plain loop.
#ifndef GPUPRIM_ALGORITHM_FOLD_LOOP_REQUEST_H
#define GPUPRIM_ALGORITHM_FOLD_LOOP_REQUEST_H

#include "algorithm/fold/accumulator.h"

// Which of the loop's accumulators are the fold's results. Only those have to be right.
typedef enum {
  GP_EACH_PREFIX,    // of an inclusive scan
  GP_ALL_BUT_TOTALS, // of an exclusive scan
  GP_SEGMENT_TOTALS,
  GP_TOTAL,
} gp_fold_results;

typedef struct {
  const gp_call *call;
  const gp_source *source;
  const gp_fold *fold; // it has begun, and gives the types
  gp_fold_results results;
  // If not NULL, the loop starts again where a key changes, or where the first part of `marked` is
  // true. With `skips_unmarked`, the elements before the first mark give no result.
  const gp_sequence *keys, *marked;
  bool skips_unmarked;
  const gp_lines *lines; // if not NULL, there is a loop along each of these instead
  // The fold's outputs are vectors that already have each segment's total at its last element.
  // These are checked, in place of the totals in pairwise order.
  bool has_totals;
  bool may_wait; // the caller is going to wait for the result anyway
} gp_loop_request;

#endif
