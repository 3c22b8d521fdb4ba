// Emits the lists that a Lua function writes at computed indices. Each is an array in its element's
// own memory. That of gp.op.array has a declared type. A plain Lua list takes the common type of
// all that is written to it, so the operator is built again until none widens.
#ifndef GPUPRIM_COMPILE_EFFECTS_LISTS_H
#define GPUPRIM_COMPILE_EFFECTS_LISTS_H

#include "compile/builder.h"

// Lowers NEW_LIST (path, length), LIST_GET (path, list, offset) or LIST_SET (path, list, offset,
// value). The result replaces the first operand.
bool gp_apply_to_list(gp_builder *builder, const gp_expr *expr, gp_term *operand);

// After an operator is built, for its lists, from `first` on: whether it must be built again.
bool gp_widen_lists(gp_builder *builder, int first);

#endif
