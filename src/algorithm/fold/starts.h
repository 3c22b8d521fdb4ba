// Turns the option `starts` of a scan into a mark at each segment's first element.
#ifndef GPUPRIM_ALGORITHM_FOLD_STARTS_H
#define GPUPRIM_ALGORITHM_FOLD_STARTS_H

#include "algorithm/operands.h"

// Makes `marks`, which has a bool for each of `length` elements and one for the end. The caller
// frees it, even after a failure. Starts that fall or lie outside are a fault.
bool gp_mark_starts(const gp_call *call, const gp_sequence *starts, int64_t length,
                    gp_vector *marks);

#endif
