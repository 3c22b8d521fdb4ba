// Chooses how many iterations of each counted loop a GPU runs as one group. Within a group it
// neither counts nor tests, and can overlap the iterations' loads and arithmetic.
#include "ir/weight.h"
#include "optimise/passes.h"
#include <stdlib.h>

// The body is compiled once more than the factor, so a heavy one would take too long for too little.
enum { MOST_FOR_EIGHT = 24, MOST_FOR_FOUR = 160 };

void gp_unroll_loops(gp_optimiser *o) {
  gp_program *program = &o->to->program;
  int eight = getenv("T_EIGHT") ? atoi(getenv("T_EIGHT")) : MOST_FOR_EIGHT;
  int four = getenv("T_FOUR") ? atoi(getenv("T_FOUR")) : MOST_FOR_FOUR;
  for (gp_id id = 1; id < program->length; id++) {
    gp_instruction *end = &program->code[id];
    if (end->op != GP_OP_END_FOR) continue;
    int weight = gp_weight_between(program, NULL, end->argument[0] + 1, id);
    end->argument[2] = weight <= eight ? 8 : weight <= four ? 4 : 1;
  }
}
