// A sweep forwards finds what depends on a root, and one backwards what the roots need.
#include "backend/cuda/codegen/roots.h"

// Each holds two registers until the branch.
enum { MAX_ROOTS = 8 };

static int turn_of(const gp_root_group *group, int id) {
  return id >= group->first ? group->turn[id - group->first] : GP_UNUSED;
}

// Here GP_BEFORE_ROOTS only says that an instruction could come before them.
static int find_roots(const gp_program *program, const gp_id *last_use, gp_root_group *group) {
  int roots = 0, end = group->first + GP_MAX_GROUP_LENGTH;
  for (int id = group->first; id < end && id < program->length && roots < MAX_ROOTS; id++) {
    const gp_instruction *instruction = &program->code[id];
    uint8_t *turn = &group->turn[id - group->first];
    *turn = GP_UNUSED;
    if (!last_use[id]) continue;
    if (instruction->op >= GP_OP_VARIABLE || gp_is_ordered(instruction->op)) break;
    *turn = gp_is_exact_f32_root(instruction) ? GP_ROOT : GP_BEFORE_ROOTS;
    for (int k = 0; k < gp_operand_count(instruction); k++) {
      if (turn_of(group, instruction->argument[k]) >= GP_ROOT) *turn = GP_AFTER_ROOTS;
    }
    if (*turn != GP_ROOT) continue;
    roots++;
    group->length = id - group->first + 1;
  }
  return roots;
}

bool gp_find_root_group(const gp_program *program, const gp_id *last_use, gp_id first,
                        gp_root_group *group) {
  if (!gp_is_exact_f32_root(&program->code[first])) return false;
  group->first = first;
  if (find_roots(program, last_use, group) < 2) return false;
  bool is_needed[GP_MAX_GROUP_LENGTH] = {false};
  for (int k = group->length - 1; k >= 0; k--) {
    const gp_instruction *instruction = &program->code[first + k];
    if (group->turn[k] == GP_BEFORE_ROOTS && !is_needed[k]) group->turn[k] = GP_AFTER_ROOTS;
    for (int j = 0;
         (is_needed[k] || group->turn[k] == GP_ROOT) && j < gp_operand_count(instruction); j++) {
      if (instruction->argument[j] >= first) is_needed[instruction->argument[j] - first] = true;
    }
  }
  return true;
}
