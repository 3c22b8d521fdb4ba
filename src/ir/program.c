// Questions about a program's instructions: their operands, and which are live.
#include "ir/program.h"

#include <string.h>

bool gp_places(const gp_program *program, gp_placement placement) {
  return memchr(program->placement, (int)placement, program->routine[GP_STORE].count) != NULL;
}

bool gp_gives_fault(const gp_instruction *instruction) {
  if (instruction->op == GP_OP_VARIABLE)
    return instruction->type == GP_U8 && instruction->argument[2];
  return instruction->op >= GP_OP_FAULT && instruction->op <= GP_OP_CHOOSE_FAULT;
}

int gp_operand_count(const gp_instruction *instruction) {
  if (gp_writes_table(instruction->op)) return 3;
  switch (instruction->op) {
  case GP_OP_ARRAY_WRITE:
  case GP_OP_REPORT: return 4;
  case GP_OP_ORDERED_READ:
  case GP_OP_ARRAY_READ:
  case GP_OP_SUM_TOTAL:
  case GP_OP_QUOTIENT:
  case GP_OP_CHOOSE_FAULT: return 3;
  case GP_OP_FIRST_FAULT:
  case GP_OP_AT:
  case GP_OP_READ:
  case GP_OP_WIDE_READ:
  case GP_OP_FOR:
  case GP_OP_ASSIGN: return 2;
  case GP_OP_ARRAY:
  case GP_OP_FAULT:
  case GP_OP_CAST:
  case GP_OP_IF:
  case GP_OP_END_IF:
  case GP_OP_UNLIKELY:
  case GP_OP_MULTIPLIER:
  case GP_OP_QUOTIENT_SHIFT:
  case GP_OP_LOOP: return 1;
  case GP_OP_END_FOR: return instruction->argument[1] ? 2 : 1;
  case GP_OP_REPEAT: return instruction->argument[2] ? 3 : 2;
  case GP_OP_VARIABLE: return instruction->argument[0] != 0;
  default: return instruction->op < GP_OPERATION_COUNT ? gp_operations[instruction->op].arity : 0;
  }
}

gp_id gp_end_of_region(const gp_program *program, gp_id start) {
  gp_id id = start;
  while (!gp_ends_region(program->code[id].op) || program->code[id].argument[0] != start) id++;
  return id;
}

bool gp_has_ordered_between(const gp_program *program, gp_id start, gp_id end) {
  for (gp_id id = start + 1; program->has_ordered && id < end; id++) {
    if (gp_is_ordered(program->code[id].op)) return true;
  }
  return false;
}

bool gp_is_second_version(const gp_program *program, gp_id loop) {
  gp_id before = loop - 1;
  while (before > 0 && !gp_starts_loop(program->code[before].op)) before--;
  return before > 0 && program->code[before].op == GP_OP_FOR &&
         gp_runaway_site(program, before) == gp_runaway_site(program, loop);
}

gp_id gp_first_offset(const gp_program *program, gp_id read) {
  const gp_instruction *code = program->code, *offset = &code[code[read].argument[0]];
  if (offset->op != GP_OP_ADD) return 0;
  gp_id first = offset->argument[0], loop = offset->argument[1];
  if (code[loop].op == GP_OP_CAST) loop = code[loop].argument[0];
  bool is_carried = code[first].op == GP_OP_VARIABLE && code[first].argument[1] == loop;
  return code[loop].op == GP_OP_FOR && first < loop && !is_carried ? first : 0;
}

gp_instruction gp_renumber(gp_instruction instruction, const gp_id *map) {
  uint16_t *argument = instruction.argument;
  for (int k = gp_operand_count(&instruction) - 1; k >= 0; k--) argument[k] = map[argument[k]];
  if (instruction.op == GP_OP_VARIABLE) argument[1] = map[argument[1]];
  if (instruction.op == GP_OP_LOOP || instruction.op == GP_OP_FAULT) argument[2] = map[argument[2]];
  return instruction;
}

void gp_renumber_routine(gp_routine *routine, const gp_id *map) {
  for (int k = 0; k < routine->count; k++) routine->result[k] = map[routine->result[k]];
  routine->fault = map[routine->fault];
}

void gp_copy_live(gp_program *to, const gp_program *from, const gp_id *last_use, gp_id *map) {
  map[0] = 0;
  for (gp_id id = 1; id < from->length; id++) map[id] = last_use[id] ? to->length++ : 0;
  for (gp_id id = 1; id < from->length; id++) {
    if (map[id]) to->code[map[id]] = gp_renumber(from->code[id], map);
  }
}

// True if `used` was not live before.
static bool use(gp_id *last_use, gp_id used, gp_id user) {
  bool is_new = !last_use[used];
  if (last_use[used] < user) last_use[used] = user;
  return is_new;
}

// One backward pass. True if another is needed: a loop's variable or an array that has just become
// live makes its assignments live, which may come later in the program.
static bool sweep_back(const gp_program *program, gp_id *last_use) {
  bool found_variable = false;
  for (gp_id id = program->length - 1; id > 0; id--) {
    const gp_instruction *instruction = &program->code[id];
    bool ends_loop = instruction->op == GP_OP_ASSIGN || gp_ends_loop(instruction->op);
    if (ends_loop && last_use[instruction->argument[0]]) found_variable |= use(last_use, id, id);
    if (instruction->op == GP_OP_ARRAY_WRITE && last_use[instruction->argument[3]])
      use(last_use, id, id);
    if (!last_use[id]) continue;
    if (instruction->op == GP_OP_VARIABLE)
      found_variable |= use(last_use, instruction->argument[1], id);
    for (int k = 0; k < gp_operand_count(instruction); k++) {
      gp_id operand = instruction->argument[k];
      gp_op op = program->code[operand].op;
      found_variable |= use(last_use, operand, id) && (op == GP_OP_VARIABLE || op == GP_OP_ARRAY);
    }
  }
  return found_variable;
}

void gp_find_last_uses(const gp_program *program, const gp_routine *routine, gp_id *last_use) {
  memset(last_use, 0, program->length * sizeof *last_use);
  for (int k = 0; k < routine->count; k++) last_use[routine->result[k]] = program->length;
  if (routine->fault) last_use[routine->fault] = program->length;
  bool has_roots =
      routine == &program->routine[GP_LOAD] && (program->first_optimised || program->has_ordered);
  for (gp_id id = program->first_optimised; has_roots && id < program->length; id++) {
    const gp_instruction *instruction = &program->code[id];
    if (gp_is_effect(instruction->op) ? !gp_is_immediate(program, instruction->argument[0], false)
                                      : program->first_optimised && gp_ends_region(instruction->op))
      last_use[id] = id;
  }
  while (sweep_back(program, last_use)) {
  }
}
