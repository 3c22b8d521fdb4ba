// The operations that make a compiled Lua function behave as Lua would, where
// that depends on types: truth, equality and for loops. The rest decide which of its faults count.
// Lua runs statements one after another, so a compiled function carries the faults met so far as a
// value of their own.
#ifndef GPUPRIM_COMPILE_CONTROL_H
#define GPUPRIM_COMPILE_CONTROL_H

#include "compile/builder.h"

// `op` is one of GP_CONTROLS. `result` may be one of the operands.
bool gp_apply_control(gp_builder *builder, gp_op op, const gp_term *operand, gp_term *result);

#endif
