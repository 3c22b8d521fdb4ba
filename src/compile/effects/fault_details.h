// A fault's site and index are usually found by running its element once more. That cannot work if
// the fault depends on memory that the call has changed meanwhile. Such a program computes the two
// beside its fault value instead, and reports them itself.
#ifndef GPUPRIM_COMPILE_EFFECTS_FAULT_DETAILS_H
#define GPUPRIM_COMPILE_EFFECTS_FAULT_DETAILS_H

#include "compile/builder.h"

// Rewrites a finished for_each in that way, if it needs that.
bool gp_carry_fault_details(gp_builder *builder);

#endif
