// Expands an operator's graph into the program being built: substitutes arguments, inlines calls,
// visits shared nodes once, and enforces the limits on an operator's size.
#ifndef GPUPRIM_CORE_EXPANSION_H
#define GPUPRIM_CORE_EXPANSION_H

#include "compile/builder.h"

// Writes expr->result_count terms to `result`, which may be `argument`.
bool gp_expand(gp_builder *builder, const gp_expr *expr, const gp_term *argument,
               int argument_count, int max_operations, gp_term *result);

#endif
