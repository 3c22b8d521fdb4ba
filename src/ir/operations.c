// The table of operations as data, and what follows from its columns.
#include "ir/operations.h"

#define ROW(id, name, arity, rule, identity, types) {#name, arity, GP_RULE_##rule, identity},
const gp_operation gp_operations[GP_OPERATION_COUNT] = {GP_OPERATIONS(ROW)};

gp_result_class gp_result_class_of(gp_op op) {
  switch (gp_operations[op].rule) {
  case GP_RULE_COMPARISON:
  case GP_RULE_LOGIC: return GP_GIVES_BOOL;
  case GP_RULE_BITWISE:
  case GP_RULE_SAME:
  case GP_RULE_CHOICE: return GP_GIVES_EITHER;
  case GP_RULE_CONTROL: return op == GP_OP_WITH_FAULT ? GP_GIVES_EITHER : GP_GIVES_BOOL;
  default: return GP_GIVES_NUMBER;
  }
}

gp_value gp_identity_value(gp_identity identity, gp_type type) {
  if (identity == GP_IDENTITY_LEAST) return gp_least_value(type);
  if (identity == GP_IDENTITY_GREATEST) return gp_greatest_value(type);
  int64_t integer = identity == GP_IDENTITY_ALL_BITS ? -1 : identity == GP_IDENTITY_ONE;
  gp_value value = {.i64 = type == GP_BOOL ? integer != 0 : integer};
  if (gp_is_float(type)) (void)gp_literal_to(gp_integer_literal(integer), type, &value);
  return value;
}
