// Scans and reductions: the accumulator's type, the init, and the program around the operator.
#ifndef GPUPRIM_CORE_FOLD_H
#define GPUPRIM_CORE_FOLD_H

#include "core/request.h"

bool gp_scan(const gp_request *request);

// An empty input with no init or identity has no result: the outputs are then not created.
bool gp_reduce(const gp_request *request);

#endif
