// for_each: runs a Lua function on each element, for its writes.
#ifndef GPUPRIM_ALGORITHM_FOR_EACH_H
#define GPUPRIM_ALGORITHM_FOR_EACH_H

#include "algorithm/operands.h"

// The source's transform is the function. Its one result only carries its effects and faults.
bool gp_for_each(const gp_call *call, const gp_source *source);

#endif
