#include "core/program.h"

#include <string.h>

int gp_operand_count(const gp_instruction *instruction) {
  if (instruction->op < GP_OPERATION_COUNT) return gp_operations[instruction->op].arity;
  return instruction->op == GP_OP_AT ? 2 : instruction->op == GP_OP_CAST;
}

void gp_find_last_uses(const gp_program *program, const gp_routine *routine, gp_id *last_use) {
  memset(last_use, 0, program->length * sizeof *last_use);
  for (int k = 0; k < routine->count; k++) last_use[routine->result[k]] = program->length;
  if (routine->fault) last_use[routine->fault] = program->length;
  for (int id = program->length - 1; id > 0; id--) {
    const gp_instruction *instruction = &program->code[id];
    for (int k = 0; last_use[id] && k < gp_operand_count(instruction); k++) {
      if (!last_use[instruction->argument[k]]) last_use[instruction->argument[k]] = (gp_id)id;
    }
  }
}
