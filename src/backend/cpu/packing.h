// Gathers the elements that take a branch, or are still active in a loop, into shorter arrays, so
// that no time is spent on the others.
#ifndef GPUPRIM_BACKEND_CPU_PACKING_H
#define GPUPRIM_BACKEND_CPU_PACKING_H

#include "backend/cpu/plan/plan.h"

// The size of the stack that holds packed arrays, for blocks of `block` elements. It allows for
// packings to nest, if each has at most half the elements of the one around it.
size_t gp_packing_bytes(const gp_plan *plan, size_t block);

// For each slot that the region carries, pushes a copy of the `count` elements of its mask on the
// stack, and points the slot at that copy.
void gp_pack(const gp_loops *loops, const gp_region_plan *region, void **slot, char **stack,
             size_t count);

// Undoes the latest gp_pack, and copies what the region has written back to the original arrays.
void gp_unpack(const gp_loops *loops, const gp_region_plan *region, void **slot, char **stack,
               size_t count);

#endif
