// Arithmetic on Lua numbers alone gives a Lua number, as it would in Lua. So in x * (dt / 2) the
// right operand still adapts to the type of x.
#ifndef GPUPRIM_CORE_FOLDING_H
#define GPUPRIM_CORE_FOLDING_H

#include "compile/builder.h"

// `result` was built since `mark`, from constants only. If it is a Lua value and did not fault,
// takes its instructions back and gives that value instead.
void gp_fold_constants(gp_builder *builder, gp_checkpoint mark, gp_term *result);

#endif
