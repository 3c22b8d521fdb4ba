// Sorts contiguous spans on the stream's device. It is stable, and puts NaN last.
#ifndef GPUPRIM_ALGORITHM_SORT_H
#define GPUPRIM_ALGORITHM_SORT_H

#include "runtime/span.h"

// Sorts `unsorted` into `keys`, and reorders `values` alike. Either `unsorted` is `keys`, or it
// does not overlap them and `values` has no vector. Values have 4 or 8 bytes. If `keys` has no
// vector, it is an argsort into `values`. common/sort_job.h explains that, and rows and starts.
typedef struct {
  gp_span unsorted, keys, values;
  int64_t row_length;
  gp_span starts; // of i64, if it has a vector. It is not empty, and overlaps nothing written
  bool descending;
} gp_sort_request;

bool gp_sort(gp_stream *stream, const gp_sort_request *request);

#endif
