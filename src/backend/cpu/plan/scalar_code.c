// Looks the codes up in tables that are made from the same lists as the interpreter's labels.
#include "backend/cpu/plan/scalar_code.h"

#define LIST_OPERATION(TYPE, T, id, name, operands) [GP_OP_##id][GP_##TYPE] = id##_##TYPE,
#define LIST_CAST(TO, To, FROM, From, kind) [GP_##TO][GP_##FROM] = TO##_FROM_##FROM,

uint16_t gp_scalar_code(gp_op op, gp_type operand_type, gp_type result_type) {
  static const uint16_t operations[GP_OP_QUOTIENT + 1][GP_TYPE_COUNT] = {
      GP_SCALAR_OPERATIONS(LIST_OPERATION)};
  static const uint16_t casts[GP_TYPE_COUNT][GP_TYPE_COUNT] = {GP_SCALAR_CASTS(LIST_CAST)};
  if (op == GP_OP_ASSIGN) return ASSIGN;
  if (op == GP_OP_WHERE || op == GP_OP_CHOOSE_FAULT) return CHOOSE;
  if (gp_reads_table(op)) return operand_type == GP_U32 ? READ_BY_U32 : READ_BY_U64;
  if (op == GP_OP_CAST)
    return operand_type == result_type ? COPY : casts[result_type][operand_type];
  return op <= GP_OP_QUOTIENT ? operations[op][operand_type] : BY_SIMD_LOOP;
}

void gp_pass_latest_result(const gp_step *before, gp_step *step) {
  if (before->kind != GP_STEP_COMPUTE || step->scalar_code < CHOOSE) return;
  int version = step->operand[0] == before->out ? 1 : step->operand[1] == before->out ? 2 : 0;
  step->scalar_code += (uint16_t)(version * CODE_COUNT);
}
