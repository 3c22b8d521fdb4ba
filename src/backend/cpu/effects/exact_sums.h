// Float sums in one pass, for a program whose digit_bits is GP_EXACT_SUMS.
// kernels/common/float_sum.h says when they can stand in for the usual two passes.
#ifndef GPUPRIM_BACKEND_CPU_EFFECTS_EXACT_SUMS_H
#define GPUPRIM_BACKEND_CPU_EFFECTS_EXACT_SUMS_H

#include "backend/cpu/effects/operands.h"

// The sums for one of a job's tables.
typedef struct gp_exact_sums gp_exact_sums;

// NULL if there is no memory.
gp_exact_sums *gp_new_exact_sums(const gp_evaluator *evaluator, int table, gp_type type,
                                 int workers);
void gp_free_exact_sums(gp_exact_sums *sums);

void gp_add_exactly(const gp_evaluator *evaluator, gp_exact_sums *sums, gp_ordered_operands terms);

// Adds the sums to the table, once the workers have ended. If that might not give the bits of
// the two passes, it spoils the table and sets the element after it.
void gp_finish_exact_sums(gp_exact_sums *sums, void *table, gp_interrupt *interrupt);

#endif
