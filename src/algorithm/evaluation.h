// Computes single values: an operator that is called directly, or one element
// of a view. They run on the device of the vectors that they read, or else on
// the CPU.
#ifndef GPUPRIM_ALGORITHM_EVALUATION_H
#define GPUPRIM_ALGORITHM_EVALUATION_H

#include "compile/builder.h"

// The results of an operator that reads no placeholder.
bool gp_evaluate(gp_builder *builder, const gp_expr *expr, gp_literal *result);

// Computes each part of one element. The index is from 0, and must be below the length that
// gp_measure has just given.
bool gp_evaluate_element(gp_builder *builder, const gp_sequence *sequence, int64_t index,
                         gp_literal *part);

#endif
