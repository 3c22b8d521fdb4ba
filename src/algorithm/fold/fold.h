// Scans and reductions.
#ifndef GPUPRIM_ALGORITHM_FOLD_FOLD_H
#define GPUPRIM_ALGORITHM_FOLD_FOLD_H

#include "algorithm/fold/accumulator.h"

typedef struct {
  gp_call call;
  gp_source source;
  gp_combiner combiner;
  const gp_sequence *keys;   // if not NULL, the scan starts again wherever the key changes
  const gp_sequence *starts; // or else at each of these indices
  const gp_lines *lines;     // or else it scans each of these lines
  bool exclusive, reverse;
  gp_destination destination;
} gp_scan_request;

bool gp_scan(const gp_scan_request *request);

// Tries the scan's operator, and runs nothing.
bool gp_is_scan_doubtful(const gp_scan_request *request, bool *is_doubtful);

// Writes nothing. `out` has a total at the last element of each segment, and if the operator is
// doubtful, this faults unless those are the plain loop's.
bool gp_check_totals(const gp_scan_request *request);

// What a reduction requires of its source, and does with it.
typedef enum {
  GP_ANY_VALUES,
  GP_PREDICATE,         // it must give one bool
  GP_NEGATED_PREDICATE, // likewise, and the bool is inverted
} gp_source_role;

// A search is a reduction whose result is the first value that is true or not 0, or else the first
// that is false. It need not read what comes after that.
typedef enum { GP_NO_SEARCH, GP_SEARCH_TRUE, GP_SEARCH_FALSE } gp_search;

typedef struct {
  gp_call call;
  gp_source source;
  gp_source_role role;
  gp_search search;
  const gp_lines *lines; // if not NULL, there is a result for each of these
  bool may_wait;         // the caller is going to wait for the result anyway
  gp_combiner combiner;
  gp_destination destination;
} gp_reduce_request;

// An empty input with no init or identity has no result: the outputs are then not created.
bool gp_reduce(const gp_reduce_request *request);

#endif
