// Selection (stream compaction) and reduction by key, each in one pass. The
// library's Lua builds copy_if, partition, unique and their kin on these.
#ifndef GPUPRIM_ALGORITHM_SELECT_H
#define GPUPRIM_ALGORITHM_SELECT_H

#include "algorithm/fold/accumulator.h"

// The parts of `out` get the marked elements, and after those the totals of the segments, if these
// are asked for.
typedef struct {
  gp_call call;
  const gp_sequence *marked; // a bool for each element, then the parts to keep of it
  bool marks_first;          // the first element is marked, whatever its bool says
  bool ignores_unmarked; // the caller has no use for the fold of what precedes the first true bool
  gp_source values;      // if it has an input, that is reduced from each mark up to the next
  gp_combiner combiner;  // the operator and options of that reduction
  gp_argument out;
  gp_argument rejected; // if it has a sequence, that gets the other elements. It excludes `values`
  const gp_sequence *count; // a vector of one integer, which gets the number of marked elements
} gp_select_request;

bool gp_select(const gp_select_request *request);

// The types in which gp_select would reduce `values`, one for each value. `out` may be NULL; only
// the types of its parts count.
bool gp_find_segment_types(const gp_call *call, const gp_source *values,
                           const gp_combiner *combiner, const gp_sequence *out, gp_type *type);

#endif
