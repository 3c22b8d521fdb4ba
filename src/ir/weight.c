// The weight of each instruction. Inputs and constants weigh nothing.
#include "ir/weight.h"

// The unary functions of kernels/common/math/ take about 25 to 45 instructions for f32.
enum { FUNCTION_WEIGHT = 32, APPROXIMATION_WEIGHT = 4 };

int gp_weight_of(const gp_instruction *instruction) {
  gp_op op = instruction->op;
  if (gp_operand_count(instruction) == 0) return 0;
  if (op == GP_OP_QUOTIENT) return 2 * (int)gp_type_size(instruction->type);
  if (op == GP_OP_ARRAY) return instruction->argument[3] ? instruction->argument[1] : 1;
  if (op == GP_OP_SUM_TERM || op == GP_OP_SUM_TOTAL || op == GP_OP_REPORT) return FUNCTION_WEIGHT;
  if (op >= GP_OPERATION_COUNT)
    return gp_starts_loop(op) ? 2 * GP_LIBRARY_CALL_WEIGHT : op != GP_OP_ASSIGN;
  if (gp_is_approximate(instruction)) return APPROXIMATION_WEIGHT;
  switch (op) {
  case GP_OP_PRECEDES_ASCENDING:
  case GP_OP_PRECEDES_DESCENDING: return 4;
  case GP_OP_POW: // most powers are squares, which skip the long path
  case GP_OP_SQRT:
  case GP_OP_DIV:
  case GP_OP_IDIV:
  case GP_OP_MOD:
  case GP_OP_FMOD: return GP_LIBRARY_CALL_WEIGHT;
  default: break;
  }
  gp_rule rule = gp_operations[op].rule;
  return rule == GP_RULE_FLOAT  ? FUNCTION_WEIGHT
         : rule == GP_RULE_BITS ? GP_LIBRARY_CALL_WEIGHT
                                : 1;
}

int gp_weight_between(const gp_program *program, const gp_id *last_use, int first, int end) {
  int weight = 0;
  for (int id = first; id < end; id++)
    weight += !last_use || last_use[id] ? gp_weight_of(&program->code[id]) : 0;
  return weight;
}
