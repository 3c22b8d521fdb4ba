// Sorts contiguous spans on the stream's device. It is stable, and puts NaN last.
#ifndef GPUPRIM_ALGORITHM_SORT_H
#define GPUPRIM_ALGORITHM_SORT_H

#include "runtime/span.h"

// Sorts `unsorted` into `keys`, and reorders `values` alike. Either `unsorted` is `keys`, or it
// does not overlap them and `values` has no vector. Values have 4 or 8 bytes.
bool gp_sort(gp_stream *stream, gp_span unsorted, gp_span keys, gp_span values, bool descending);

#endif
