// Merges contiguous spans on the stream's device. It is stable, and puts NaN last.
#ifndef GPUPRIM_ALGORITHM_MERGE_H
#define GPUPRIM_ALGORITHM_MERGE_H

#include "runtime/span.h"

// The first column holds the keys. A column has one type, and no output overlaps anything else.
typedef struct {
  int count;
  gp_span a[GP_MAX_MERGED_COLUMNS], b[GP_MAX_MERGED_COLUMNS], merged[GP_MAX_MERGED_COLUMNS];
} gp_merged_columns;

// Keys that are not sorted are a fault.
bool gp_merge(gp_stream *stream, const gp_merged_columns *columns, bool descending,
              const char *caller);

#endif
