// Computes each step as constant folding does, and finds the multipliers that stand for divisors.
#include "optimise/host_steps.h"

#include "common/quotient.h"
#include "ir/constant_folding.h"

// One of the two numbers that kernels/common/quotient.h asks for.
static gp_value describe_divisor(gp_op op, gp_type type, gp_value divisor) {
  int64_t number = gp_literal_from(type, &divisor).value.i64;
  bool is_negative = gp_is_signed(type) && number < 0;
  uint64_t magnitude = is_negative ? -(uint64_t)number : (uint64_t)number;
  if (magnitude == 0) return (gp_value){0}; // the program faults
  unsigned bits = magnitude == 1 ? 0 : 64 - (unsigned)__builtin_clzll(magnitude - 1);
  if (op == GP_OP_QUOTIENT_SHIFT) return (gp_value){.u64 = gp_pack_shift(bits, is_negative)};
  gp_wide_integer excess = ((gp_wide_integer)1 << bits) - magnitude;
  return (gp_value){.u64 = (uint64_t)((excess << 8 * gp_type_size(type)) / magnitude) + 1};
}

static gp_value run_step(const gp_host_step *step, const gp_value *constant) {
  const gp_instruction *instruction = &step->instruction;
  if (instruction->op == GP_OP_IMMEDIATE) return (gp_value){.u64 = instruction->argument[0]};
  gp_computation c = {instruction->op, step->operand_type, .to = instruction->type};
  for (int k = 0; k < gp_operand_count(instruction); k++)
    c.operand[k] = constant[instruction->argument[k]];
  return c.op <= GP_OP_CAST ? gp_compute(&c) : describe_divisor(c.op, c.type, c.operand[0]);
}

void gp_run_host_steps(const gp_host_step *step, int count, gp_value *constant, int first) {
  for (int k = 0; k < count; k++) constant[first + k] = run_step(&step[k], constant);
}
