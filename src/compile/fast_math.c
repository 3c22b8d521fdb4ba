// Contracts a * b + c here rather than in NVRTC, which would also contract inside the library
// functions, whose error terms depend on each rounding.
#include "compile/fast_math.h"

static gp_id negative(gp_builder *builder, gp_id value) {
  return gp_emit(builder, GP_OP_NEG, builder->program.code[value].type, value, 0, 0);
}

// Gives 0 if neither operand is a product.
static gp_id contract(gp_builder *builder, gp_instruction sum) {
  for (int k = 0; k < 2; k++) {
    gp_instruction product = builder->program.code[sum.argument[k]];
    if (product.op != GP_OP_MUL) continue;
    gp_id factor = product.argument[0], other = sum.argument[!k];
    if (sum.op == GP_OP_SUB && k == 0) other = negative(builder, other);
    if (sum.op == GP_OP_SUB && k == 1) factor = negative(builder, factor);
    return gp_emit(builder, GP_OP_FMA, sum.type, factor, product.argument[1], other);
  }
  return 0;
}

// Those of kernels/common/approximate.cuh. A power is not among them, since the GPU's is wrong for
// a negative base, as in x ^ 2.
static bool has_approximation(const gp_instruction *instruction) {
  switch (instruction->op) {
  case GP_OP_DIV:
  case GP_OP_SQRT:
  case GP_OP_RSQRT:
  case GP_OP_EXP:
  case GP_OP_EXP2:
  case GP_OP_LOG:
  case GP_OP_LOG2:
  case GP_OP_LOG10:
  case GP_OP_SIN:
  case GP_OP_COS:
  case GP_OP_TAN: return instruction->type == GP_F32;
  default: return false;
  }
}

gp_term gp_relax(gp_builder *builder, gp_id first, gp_term result) {
  gp_instruction *instruction = &builder->program.code[result.id];
  if (result.id < first || !gp_is_float(instruction->type)) return result;
  if (has_approximation(instruction)) instruction->argument[2] = GP_APPROXIMATE;
  bool is_sum = instruction->op == GP_OP_ADD || instruction->op == GP_OP_SUB;
  gp_id contracted = is_sum ? contract(builder, *instruction) : 0;
  if (contracted) result.id = contracted;
  return result;
}
