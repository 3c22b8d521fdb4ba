#include "ir/constant_folding.h"

enum { MAX_FOLDED = 32 }; // more than any one operation turns into

void gp_fold_constants(gp_builder *builder, gp_checkpoint mark, gp_term *result) {
  const gp_program *program = &builder->program;
  gp_type type = gp_term_type(builder, *result);
  if (!result->id || builder->overflowed || program->length - mark.length > MAX_FOLDED) return;
  if (type != GP_BOOL && type != GP_I64 && type != GP_F64) return;

  gp_value value[MAX_FOLDED] = {{0}};
  for (int id = mark.length; id < program->length; id++) {
    const gp_instruction *instruction = &program->code[id];
    gp_value operand[3] = {{0}}, *computed = &value[id - mark.length];
    for (int k = 0; k < gp_operand_count(instruction); k++)
      operand[k] = value[instruction->argument[k] - mark.length];
    if (instruction->op == GP_OP_CONSTANT) {
      *computed = builder->constant[instruction->argument[0]];
    } else if (instruction->op == GP_OP_SMALL) {
      computed->u64 = instruction->argument[0];
    } else {
      *computed = gp_compute_on_host(program, instruction, operand);
    }
  }
  if (result->fault && value[result->fault - mark.length].u8) return;
  *result = gp_literal_term(gp_literal_from(type, &value[result->id - mark.length]));
  gp_rewind(builder, mark);
}
