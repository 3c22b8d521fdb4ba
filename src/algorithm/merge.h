// Merges and set operations of contiguous spans, on the stream's device. They are stable, and put
// NaN last.
#ifndef GPUPRIM_ALGORITHM_MERGE_H
#define GPUPRIM_ALGORITHM_MERGE_H

#include "common/merge_job.h"
#include "runtime/span.h"

// The first column holds the keys. A column has one type, and no output overlaps anything else.
// The spans that a set operation can do without (see gp_merge_job) may have no vector.
typedef struct {
  int column_count;
  gp_span a[GP_MAX_MERGED_COLUMNS], b[GP_MAX_MERGED_COLUMNS], merged[GP_MAX_MERGED_COLUMNS];
  bool descending;
  unsigned keeps;   // 0 for a merge, which ignores the next two fields
  int64_t capacity; // the length of the outputs
  gp_span count;    // gets the result's length
} gp_merge_request;

// Keys that are not sorted are a fault.
bool gp_merge(gp_stream *stream, const gp_merge_request *request, const char *caller);

#endif
