// Scans and reductions.
#ifndef GPUPRIM_ALGORITHM_FOLD_H
#define GPUPRIM_ALGORITHM_FOLD_H

#include "algorithm/accumulator.h"

typedef struct {
  gp_call call;
  gp_source source;
  gp_combiner combiner;
  const gp_sequence *keys; // if not NULL, the scan starts again wherever the key changes
  bool exclusive, reverse;
  gp_destination destination;
} gp_scan_request;

bool gp_scan(const gp_scan_request *request);

// What a reduction requires of its source, and does with it.
typedef enum {
  GP_ANY_VALUES,
  GP_PREDICATE,         // it must give one bool
  GP_NEGATED_PREDICATE, // likewise, and the bool is inverted
} gp_source_role;

typedef struct {
  gp_call call;
  gp_source source;
  gp_source_role role;
  gp_combiner combiner;
  gp_destination destination;
} gp_reduce_request;

// An empty input with no init or identity has no result: the outputs are then not created.
bool gp_reduce(const gp_reduce_request *request);

#endif
