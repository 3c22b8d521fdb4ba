// Sorts and merges contiguous spans on the stream's device. Both are stable,
// and put NaN last. They take no operator, so back ends have their code ready
// and need no program.
#ifndef GPUPRIM_ALGORITHM_SORT_H
#define GPUPRIM_ALGORITHM_SORT_H

#include "runtime/span.h"

// Sorts `unsorted` into `keys`, and reorders `values` alike. Either `unsorted` is `keys`, or it
// does not overlap them and `values` has no vector. Values have 4 or 8 bytes.
bool gp_sort(gp_stream *stream, gp_span unsorted, gp_span keys, gp_span values, bool descending);

// The first column holds the keys. A column has one type, and no output overlaps anything else.
typedef struct {
  int count;
  gp_span a[GP_MAX_MERGED_COLUMNS], b[GP_MAX_MERGED_COLUMNS], merged[GP_MAX_MERGED_COLUMNS];
} gp_merged_columns;

// Keys that are not sorted are a fault.
bool gp_merge(gp_stream *stream, const gp_merged_columns *columns, bool descending,
              const char *caller);

#endif
