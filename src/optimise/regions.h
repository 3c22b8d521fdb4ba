// Finds the narrowest region in which each instruction is needed. A value that only one side of a
// choice uses is needed only where the condition chooses that side. The regions form a tree, and a
// value with several users belongs to the lowest region that holds them all.
#ifndef GPUPRIM_OPTIMISE_REGIONS_H
#define GPUPRIM_OPTIMISE_REGIONS_H

#include "optimise/optimiser.h"

enum { GP_WHOLE_ROUTINE = 1 }; // the tree's root

// Sets o->region and o->region_of for `from`, which has no branches yet. The instruction that ends
// a loop belongs to the loop's body.
void gp_find_regions(gp_optimiser *o);

// Conditions by which a function may be keeping an index within its vector.
enum {
  GP_ORDER_GUARD = 1, // `if j < n`
  GP_OTHER_GUARD = 2, // `if x ~= 0`, or a mask
};

// Prepares for gp_guards_of.
void gp_find_guards(gp_optimiser *o);

// The kinds of guard around an instruction, up to the start of `loop`, or with 0 of the routine. A
// read under a guard is expected to be out of bounds where it is not needed.
unsigned gp_guards_of(const gp_optimiser *o, gp_id id, gp_id loop);

#endif
