// The algorithms that write each element at a place of its own. That is the last part of the
// request's input: an offset in `out`, from 0. An element whose place is outside is skipped.
#ifndef GPUPRIM_CORE_SCATTER_H
#define GPUPRIM_CORE_SCATTER_H

#include "core/request.h"

// Stores the other parts. Where two elements have one place, either may win, except on the CPU
// `in_order`, where the later one does.
bool gp_scatter(const gp_request *request, bool in_order);

// Adds 1, to a vector of integers of 32 or 64 bits. The place is taken as a u32.
bool gp_tally(const gp_request *request);

#endif
