// Builds the routines of a scan or reduction around the user's operator. They
// add what segments and faults need.
#ifndef GPUPRIM_ALGORITHM_FOLD_ROUTINES_H
#define GPUPRIM_ALGORITHM_FOLD_ROUTINES_H

#include "algorithm/fold/accumulator.h"

typedef struct {
  bool has_init;
  bool exclusive;
  const gp_sequence *keys; // NULL, or the fold starts again wherever the key changes
  bool keys_are_marks;     // or rather wherever that bool is true
} gp_fold_variant;

// Builds all the routines of a fold that has begun, and adds its outputs.
bool gp_build_fold(const gp_fold *fold, gp_fold_variant variant);

// Builds load and combine for a selection, whose accumulator starts again at each element that is
// `marked`. Its last part counts those, in `count_type`. The outputs are left to the caller.
bool gp_build_segment_fold(const gp_fold *fold, gp_term marked, gp_type count_type);

#endif
