// Scans and reductions: the accumulator's type, the init, and the program around the operator.
#ifndef GPUPRIM_CORE_FOLD_H
#define GPUPRIM_CORE_FOLD_H

#include "algorithm/accumulator.h"

bool gp_scan(const gp_request *request);

// An empty input with no init or identity has no result: the outputs are then not created.
bool gp_reduce(const gp_request *request);

// Builds a selection's accumulator, which starts again at each element that is `marked`. Its last
// part counts those, in `count_type`. Leaves the outputs to the caller.
bool gp_build_segment_fold(const gp_fold *fold, gp_term marked, gp_type count_type);

#endif
