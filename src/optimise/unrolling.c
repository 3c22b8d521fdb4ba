// Chooses how many iterations of each counted loop a GPU runs as one group. Within a group it
// neither counts nor tests, and can overlap the iterations' loads and arithmetic.
//
// Each copy of a body takes time to compile. So the loops that lie deepest, and run most often,
// come first, and the others get what is left of a budget.
#include "ir/weight.h"
#include "optimise/passes.h"

enum { MOST_FOR_EIGHT = 90, MOST_FOR_FOUR = 160, BUDGET = 800 };

// A warp runs as many groups as its slowest lane, and then as many single iterations, so a loop
// whose length differs between elements gains nothing.
static bool has_one_length(const gp_program *program, gp_id loop) {
  return gp_is_constant(program->code[program->code[loop].argument[1]].op);
}

// Gives the greatest depth of any loop.
static int unroll_at_depth(gp_program *program, int wanted, int *budget) {
  int depth = 0, deepest = 0;
  for (gp_id id = 1; id < program->length; id++) {
    gp_instruction *end = &program->code[id];
    if (end->op == GP_OP_END_FOR && depth == wanted && has_one_length(program, end->argument[0])) {
      int weight = gp_weight_between(program, NULL, end->argument[0] + 1, id);
      int factor = weight <= MOST_FOR_EIGHT && 8 * weight <= *budget ? 8
                   : weight <= MOST_FOR_FOUR                         ? 4
                                                                     : 1;
      if (factor * weight > *budget) factor = 1;
      if (factor > 1) *budget -= factor * weight;
      end->argument[2] = (uint16_t)factor;
    }
    depth += gp_starts_loop(end->op) - gp_ends_loop(end->op);
    if (depth > deepest) deepest = depth;
  }
  return deepest;
}

void gp_unroll_loops(gp_optimiser *o) {
  int budget = BUDGET;
  for (int depth = unroll_at_depth(&o->to->program, 0, &budget); depth > 0; depth--)
    unroll_at_depth(&o->to->program, depth, &budget);
}
