// A stable sort by a comparison. An inconsistent comparison gives some permutation.
#ifndef GPUPRIM_ALGORITHM_MERGE_SORT_H
#define GPUPRIM_ALGORITHM_MERGE_SORT_H

#include "algorithm/launch.h"

typedef struct {
  gp_call call;
  const gp_expr *precedes; // of the parts of two elements. It gives a bool
  int count;               // of parts
  // Contiguous spans of one length. Each of `sorted` is the same as its `unsorted`, or else
  // overlaps nothing. The comparison reads none of `sorted`.
  gp_span unsorted[GP_MAX_RESULTS], sorted[GP_MAX_RESULTS];
} gp_merge_sort_request;

bool gp_merge_sort(const gp_merge_sort_request *request);

#endif
