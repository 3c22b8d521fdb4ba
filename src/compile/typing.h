// The arithmetic rules: turns one operation on typed operands into instructions.
#ifndef GPUPRIM_CORE_TYPING_H
#define GPUPRIM_CORE_TYPING_H

#include "compile/builder.h"

// `expr` is a named operator or an operation. `result` may be one of the operands.
bool gp_apply_operation(gp_builder *builder, const gp_expr *expr, const gp_term *operand,
                        gp_term *result);

// For operands that have instructions, and one type where the primitive needs that.
gp_term gp_binary(gp_builder *builder, gp_op op, gp_term a, gp_term b);
gp_term gp_choice(gp_builder *builder, gp_term condition, gp_term yes, gp_term no);

// The fault of the branch that is taken, or 0 if neither has one.
gp_id gp_choose_fault(gp_builder *builder, gp_id condition, gp_id yes, gp_id no);

bool gp_common_type_of(const gp_builder *builder, const gp_term *operand, int count,
                       gp_type *common);

// In compile/control.c.
bool gp_apply_control(gp_builder *builder, gp_op op, const gp_term *operand, gp_term *result);

// As gp_common_type, with an error in place of GP_NO_TYPE.
void gp_refuse_types(gp_type a, gp_type b);
static inline bool gp_join_types(gp_type a, gp_type b, gp_type *common) {
  gp_type joined = a == GP_NO_TYPE || a == b ? b : gp_common_type(a, b);
  if (joined == GP_NO_TYPE) {
    gp_refuse_types(a, b);
    return false;
  }
  *common = joined;
  return true;
}

#endif
