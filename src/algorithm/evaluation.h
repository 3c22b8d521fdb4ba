// Single values, computed on the device of the vectors that they come from, or else on the CPU.
#ifndef GPUPRIM_CORE_EVALUATION_H
#define GPUPRIM_CORE_EVALUATION_H

#include "compile/view.h"

// The results of an operator that reads no placeholder.
bool gp_evaluate(gp_context *context, const gp_expr *expr, gp_literal *result);

// The parts of an element (index from 0) that lies within a measured sequence.
bool gp_evaluate_element(gp_context *context, const gp_sequence *sequence, int64_t index,
                         gp_literal *part);

#endif
