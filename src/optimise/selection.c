// Takes the IFs away from cheap branches, so that both sides are computed and the choice selects.
// That keeps a GPU's loads together, and saves the CPU a look at which elements take the branch.
#include "ir/weight.h"
#include "optimise/passes.h"
#include <stdlib.h>

enum { MAX_SELECTED_WEIGHT = GP_LIBRARY_CALL_WEIGHT - 1 };

// A read at a computed index may miss the cache.
enum { READ_WEIGHT = 4 };

// Loops do not count, since each has a condition of its own.
static int weight_of_branch(const gp_program *program, gp_id start) {
  int weight = 0;
  for (gp_id id = start + 1, end = gp_end_of_region(program, start); id < end; id++) {
    const gp_instruction *instruction = &program->code[id];
    if (gp_starts_loop(instruction->op))
      id = gp_end_of_region(program, id);
    else if (instruction->op < GP_OP_VARIABLE)
      weight += gp_reads_table(instruction->op) ? READ_WEIGHT : gp_weight_of(instruction);
  }
  return weight;
}

// All the IFs with one condition and value are decided together, since one may use the values of
// another.
static uint16_t *weight_for(gp_optimiser *o, gp_id start) {
  const uint16_t *argument = gp_old(o, start)->argument;
  return &o->note[argument[1]][argument[0]];
}

void gp_select_cheap_branches(gp_optimiser *o) {
  int most = getenv("T_SELECT") ? atoi(getenv("T_SELECT")) : MAX_SELECTED_WEIGHT;
  gp_begin_pass(o);
  GP_EACH_TO_COPY(o, id) {
    if (gp_old(o, id)->op != GP_OP_IF) continue;
    int weight = *weight_for(o, id) + weight_of_branch(&o->from->program, id);
    *weight_for(o, id) = (uint16_t)(weight < UINT16_MAX ? weight : UINT16_MAX);
  }
  GP_EACH_TO_COPY(o, id) {
    if (gp_old(o, id)->op == GP_OP_IF && *weight_for(o, id) <= most)
      o->last_use[id] = o->last_use[gp_end_of_region(&o->from->program, id)] = 0;
  }
  gp_copy_live(&o->to->program, &o->from->program, o->last_use, o->map);
  gp_end_pass(o);
}
