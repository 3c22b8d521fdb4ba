// Lowers each control operation to primitives, now that its operands have types.
#include "compile/control.h"

#include "compile/typing.h"

static gp_term boolean(bool value, gp_id fault) {
  return (gp_term){.fault = fault, .literal_type = GP_BOOL, .literal_value = {value}};
}

static bool apply(gp_builder *builder, gp_op op, gp_term a, gp_term b, gp_term *result) {
  return gp_apply_operation(builder, op, (gp_term[]){a, b}, result);
}

static bool is_bool(const gp_builder *builder, gp_term term) {
  return gp_term_type(builder, term) == GP_BOOL;
}

// Whether a `for` loop with a step of 1 goes on after `index`. The integer form cannot overflow.
static bool for_continues(gp_builder *builder, gp_term index, gp_term limit, gp_term *result) {
  if (!gp_is_float(gp_term_type(builder, index)) && !gp_is_float(gp_term_type(builder, limit)))
    return apply(builder, GP_OP_LT, index, limit, result);
  gp_term next;
  return apply(builder, GP_OP_ADD, index, gp_literal_term(gp_integer_literal(1)), &next) &&
         apply(builder, GP_OP_LE, next, limit, result);
}

static bool check_step(gp_builder *builder, gp_term step, gp_term *result) {
  gp_term is_zero;
  if (!apply(builder, GP_OP_EQ, step, gp_literal_term(gp_integer_literal(0)), &is_zero))
    return false;
  *result =
      boolean(true, gp_fault_if(builder, gp_cast(builder, is_zero, GP_BOOL).id, GP_FAULT_STEP));
  return true;
}

// Faults unless `holds`. `precondition` is a Lua number, the gp_precondition to report. A program
// can report only one.
static gp_term check(gp_builder *builder, gp_term holds, gp_term precondition) {
  gp_term fails = gp_binary(builder, GP_OP_BXOR, gp_cast(builder, holds, GP_BOOL),
                            gp_immediate(builder, GP_BOOL, 1));
  builder->precondition = (gp_precondition)(precondition.literal_value.u64 % GP_PRECONDITION_COUNT);
  return boolean(
      true, gp_merge_faults(builder, holds.fault, gp_fault_if(builder, fails.id, GP_FAULT_CHECK)));
}

bool gp_apply_control(gp_builder *builder, gp_op op, const gp_term *operand, gp_term *result) {
  gp_term a = operand[0];
  switch (op) {
  case GP_OP_FOR_CONTINUES: return for_continues(builder, a, operand[1], result);
  case GP_OP_CHECK_STEP: return check_step(builder, a, result);
  case GP_OP_CHECK: *result = check(builder, a, operand[1]); break;
  case GP_OP_SAME: // Lua's ==, by which no number is a boolean
    if (is_bool(builder, a) == is_bool(builder, operand[1]))
      return apply(builder, GP_OP_EQ, a, operand[1], result);
    *result = boolean(false, 0);
    break;
  case GP_OP_TRUTH: // every number is true
    *result = is_bool(builder, a) ? a : a.id ? gp_immediate(builder, GP_BOOL, 1) : boolean(true, 0);
    break;
  case GP_OP_BOTH_FAULTS:
    *result = boolean(true, gp_merge_faults(builder, a.fault, operand[1].fault));
    break;
  case GP_OP_EITHER_FAULT: { // a condition, then the faults of its two branches
    gp_id yes = operand[1].fault, no = operand[2].fault;
    *result = boolean(
        true, yes == no ? yes : gp_choose_fault(builder, gp_cast(builder, a, GP_BOOL).id, yes, no));
    break;
  }
  default: // GP_OP_WITH_FAULT: the second operand's value, with only the first's fault
    *result = operand[1];
    result->fault = a.fault;
  }
  return true;
}
