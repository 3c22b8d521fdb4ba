// The algorithms that write each element at a place of its own: an offset in the request's `out`,
// from 0. An element whose place is outside is skipped.
#ifndef GPUPRIM_CORE_SCATTER_H
#define GPUPRIM_CORE_SCATTER_H

#include "algorithm/operands.h"

// The input's last part is the place, and the others are stored. Where two elements have one place
// either may win, except on the CPU `in_order`, where the later one does.
bool gp_scatter(const gp_request *request, bool in_order);

// Counts the elements at each place, which the transform gives as a u32. `is_done` is false, and
// nothing is written, unless `out` is a vector of 32- or 64-bit integers that is not read.
bool gp_histogram(const gp_request *request, bool *is_done);

#endif
