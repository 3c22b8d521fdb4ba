// Finds keys by their position in the order, in each row of a contiguous span, without sorting.
// common/radix_select_job.h says what the results are. None of them overlaps an input.
#ifndef GPUPRIM_ALGORITHM_RADIX_SELECT_H
#define GPUPRIM_ALGORITHM_RADIX_SELECT_H

#include "runtime/span.h"

// The keys, which are not empty, as `count` rows of one length.
typedef struct {
  gp_span keys;
  int64_t count;
  bool descending;
} gp_rows_to_search;

// `positions` has the type i64.
bool gp_order_statistics(gp_stream *stream, gp_rows_to_search rows, gp_span positions,
                         gp_span found);

// k follows from the length of the results. `indices` has the type i64.
bool gp_top_k(gp_stream *stream, gp_rows_to_search rows, gp_span keys, gp_span indices);

#endif
