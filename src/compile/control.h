// The operations that make a compiled Lua function behave as Lua would, where
// that depends on types: truth, equality and for loops. The rest decide which of its faults count.
// Lua runs statements one after another, so a compiled function carries the faults met so far as a
// value of their own.
#ifndef GPUPRIM_COMPILE_CONTROL_H
#define GPUPRIM_COMPILE_CONTROL_H

#include "compile/builder.h"

// `op` is one of GP_CONTROLS that needs only its operands. `result` may be one of the operands.
bool gp_apply_control(gp_builder *builder, gp_op op, const gp_term *operand, gp_term *result);

// Lowers GP_OP_ASSERT: a fault with this text, or NULL for Lua's own, unless the bool holds.
gp_term gp_assert(gp_builder *builder, gp_term holds, const char *text);

// Lowers GP_OP_CHECK_INDEX: a fault unless an i64 lies between two Lua integers, the first and the
// last index of a list. `name` may be NULL.
gp_term gp_check_list_index(gp_builder *builder, const gp_term *operand, const char *name);

// Lowers GP_OP_RELOCATE. A node is computed once even if its code stands in two places, as in both
// branches of an `if`. This gives its fault, which has a site at `place`, a site at the current
// one.
gp_term gp_relocate(gp_builder *builder, gp_term shared, const char *place);

#endif
