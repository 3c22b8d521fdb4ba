// Brings the elements that are still in an operator's loop side by side, so that its further turns
// spend nothing on those that have left.
#ifndef GPUPRIM_CPU_PACKING_H
#define GPUPRIM_CPU_PACKING_H

#include "backend/cpu/evaluator.h"

// Packings may nest if each has at most half the elements of the one around it.
size_t gp_packing_bytes(const gp_plan *plan, size_t block);

// Points the slots that the loop carries at copies of the first `count` elements that are going.
void gp_pack(gp_evaluator *evaluator, const gp_step *loop, size_t count);

// Undoes the latest packing, and puts what the loop has written where it belongs.
void gp_unpack(gp_evaluator *evaluator, const gp_step *loop, size_t count);

#endif
