// The arithmetic rules: turns one operation on typed operands into instructions.
#ifndef GPUPRIM_CORE_TYPING_H
#define GPUPRIM_CORE_TYPING_H

#include "core/builder.h"

// `expr` is a named operator or an operation. `result` may be one of the operands.
bool gp_apply_operation(gp_builder *builder, const gp_expr *expr, const gp_term *operand,
                        gp_term *result);

// As gp_common_type, with an error in place of GP_NO_TYPE.
bool gp_join_types(gp_type a, gp_type b, gp_type *common);

#endif
