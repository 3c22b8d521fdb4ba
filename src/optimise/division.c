// Replaces a division of integers by one of the call's numbers with a multiplication. The host
// finds the multiplier for each call, so the kernel serves every divisor.
#include "optimise/passes.h"
#include "optimise/simplification.h"

static bool divides_by_uniform(const gp_optimiser *o, gp_id id) {
  const gp_instruction *instruction = gp_old(o, id);
  return (instruction->op == GP_OP_IDIV || instruction->op == GP_OP_MOD) &&
         gp_is_integer(instruction->type) && !o->from->is_uniform[id] &&
         o->from->is_uniform[instruction->argument[1]];
}

static gp_id divide(gp_optimiser *o, const gp_instruction *division) {
  gp_id dividend = o->map[division->argument[0]], divisor = o->map[division->argument[1]];
  gp_id multiplier = gp_combined(o, GP_OP_MULTIPLIER, divisor, 0);
  gp_id shift = gp_combined(o, GP_OP_QUOTIENT_SHIFT, divisor, 0);
  gp_id quotient = gp_value_of(o, GP_OP_QUOTIENT, division->type, dividend, multiplier, shift);
  if (division->op == GP_OP_IDIV) return quotient;
  return gp_combined(o, GP_OP_SUB, dividend, gp_combined(o, GP_OP_MUL, quotient, divisor));
}

void gp_divide_by_multipliers(gp_optimiser *o) {
  gp_begin_pass(o);
  GP_EACH_TO_COPY(o, id) {
    if (divides_by_uniform(o, id))
      o->map[id] = divide(o, gp_old(o, id));
    else
      gp_copy_instruction(o, id);
  }
  gp_end_pass(o);
}
