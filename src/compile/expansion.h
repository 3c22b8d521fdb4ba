// Expands operators and views into the program being built. It substitutes
// arguments, inlines calls, visits shared nodes once, and enforces the limits
// on an operator's size. This is how a chain of views and an operator are fused
// into one kernel.
#ifndef GPUPRIM_COMPILE_EXPANSION_H
#define GPUPRIM_COMPILE_EXPANSION_H

#include "compile/builder.h"
#include "compile/view.h"

// Writes expr->result_count terms to `result`, which may be `argument`.
bool gp_expand(gp_builder *builder, const gp_expr *expr, const gp_term *argument,
               int argument_count, int max_operations, gp_term *result);

// Gives a term for each part of a sequence, which gp_measure must have accepted. The kernel's
// element i is the i-th of `elements`. With `previous` it is the one before that,
// except at the start.
bool gp_read(gp_builder *builder, const gp_sequence *sequence, gp_progression elements,
             bool previous, gp_term *part);

// The types of a sequence's parts. It begins a new program, and fails
// if the sequence cannot be read.
bool gp_find_types(gp_builder *builder, const gp_sequence *sequence, gp_type *type);

#endif
