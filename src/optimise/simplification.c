// A rule or two for each operation that has any.
#include "optimise/simplification.h"

gp_id gp_negated(const gp_program *program, gp_id id) {
  const gp_instruction *instruction = &program->code[id];
  bool negates = instruction->op == GP_OP_BXOR && instruction->type == GP_BOOL &&
                 gp_is_immediate(program, instruction->argument[1], true);
  return negates ? instruction->argument[0] : 0;
}

static gp_id simplify_cast(const gp_program *program, gp_instruction *cast) {
  const gp_instruction *value = &program->code[cast->argument[0]];
  if (value->type == cast->type) return cast->argument[0];
  if (!gp_is_integer(cast->type) || !gp_is_integer(value->type)) return 0;
  if (value->op == GP_OP_IMMEDIATE && value->argument[0] <= INT8_MAX) {
    *cast = (gp_instruction){GP_OP_IMMEDIATE, cast->type, {value->argument[0]}};
    return 0;
  }
  // A cast between integers that keeps all the bits which this one keeps can be left out.
  if (value->op != GP_OP_CAST || !gp_is_integer(program->code[value->argument[0]].type) ||
      gp_type_size(value->type) < gp_type_size(cast->type))
    return 0;
  cast->argument[0] = value->argument[0];
  return program->code[cast->argument[0]].type == cast->type ? cast->argument[0] : 0;
}

// `decides` is the operand that makes the other irrelevant: false for `and`, and true for `or`.
static gp_id simplify_logic(const gp_program *program, gp_id a, gp_id b, bool decides) {
  if (a == b || gp_is_immediate(program, a, decides) || gp_is_immediate(program, b, !decides))
    return a;
  return gp_is_immediate(program, b, decides) || gp_is_immediate(program, a, !decides) ? b : 0;
}

static gp_id simplify_negation(const gp_program *program, gp_instruction *negation) {
  gp_id operand = negation->argument[0];
  if (program->code[operand].op != GP_OP_IMMEDIATE) return gp_negated(program, operand);
  *negation = (gp_instruction){GP_OP_IMMEDIATE, GP_BOOL, {!program->code[operand].argument[0]}};
  return 0;
}

static gp_id simplify_choice(const gp_program *program, gp_instruction *choice) {
  uint16_t *argument = choice->argument;
  gp_id opposite = gp_negated(program, argument[0]);
  if (opposite)
    *choice = (gp_instruction){GP_OP_WHERE, choice->type, {opposite, argument[2], argument[1]}};
  for (int side = 1; side <= 2; side++) {
    const gp_instruction *inner = &program->code[argument[side]];
    if (inner->op == GP_OP_WHERE && inner->argument[0] == argument[0])
      argument[side] = inner->argument[side];
  }
  gp_id condition = argument[0], yes = argument[1], no = argument[2];
  if (yes == no || gp_is_immediate(program, condition, true)) return yes;
  if (gp_is_immediate(program, condition, false)) return no;
  if (choice->type != GP_BOOL) return 0;
  if (gp_is_immediate(program, yes, true) && gp_is_immediate(program, no, false)) return condition;
  if (gp_is_immediate(program, yes, false) && gp_is_immediate(program, no, true))
    *choice = (gp_instruction){GP_OP_BXOR, GP_BOOL, {condition, no}};
  return 0;
}

gp_id gp_simplify(const gp_program *program, gp_instruction *instruction) {
  gp_id a = instruction->argument[0], b = instruction->argument[1];
  bool is_bool = instruction->type == GP_BOOL;
  switch (instruction->op) {
  case GP_OP_CAST: return simplify_cast(program, instruction);
  case GP_OP_WHERE: return simplify_choice(program, instruction);
  case GP_OP_BAND: return is_bool ? simplify_logic(program, a, b, false) : 0;
  case GP_OP_BOR: return is_bool ? simplify_logic(program, a, b, true) : 0;
  case GP_OP_BXOR:
    return is_bool && gp_is_immediate(program, b, true) ? simplify_negation(program, instruction)
                                                        : 0;
  case GP_OP_ADD:
  case GP_OP_SUB: return gp_is_integer(instruction->type) && gp_is_immediate(program, b, 0) ? a : 0;
  case GP_OP_UNLIKELY: return program->code[a].op == GP_OP_IMMEDIATE ? a : 0;
  default: return 0;
  }
}
