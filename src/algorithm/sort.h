// Sorts and merges of neighbouring elements on the stream's device: stable, and with NaN last.
#ifndef GPUPRIM_CORE_ORDERING_H
#define GPUPRIM_CORE_ORDERING_H

#include "runtime/vector.h"

// `unsorted` is `keys`, or else lies apart and there are no values. Values have 4 or 8 bytes, or no
// vector.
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
