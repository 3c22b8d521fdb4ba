// The passes, in the order in which they run. Each has a file of its own, which says what it does.
// None changes a result or a fault.
#ifndef GPUPRIM_OPTIMISE_PASSES_H
#define GPUPRIM_OPTIMISE_PASSES_H

#include "optimise/optimiser.h"

// The first pass, which the others rely on. False if the routine cannot be optimised.
bool gp_lower_faults(gp_optimiser *o);

void gp_hoist_invariants(gp_optimiser *o);
void gp_hoist_bounds_checks(gp_optimiser *o);
void gp_use_ranges(gp_optimiser *o);
void gp_divide_by_multipliers(gp_optimiser *o);
void gp_move_uniforms_to_host(gp_optimiser *o);

// After this one, instructions keep their places.
void gp_form_branches(gp_optimiser *o);

void gp_select_cheap_branches(gp_optimiser *o);
void gp_unroll_loops(gp_optimiser *o);
void gp_widen_loads(gp_optimiser *o);

#endif
