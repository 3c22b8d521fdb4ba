// Moves each instruction out of the loops in which its value does not change. Every instruction is
// total, so that is safe even if the loop is not entered. Ordered instructions stay.
#include "optimise/passes.h"

// A loop starts after those around it, so of two loops that hold an instruction the later is the
// inner one.
static gp_id innermost_dependence(const gp_optimiser *o, const gp_id *home, gp_id id) {
  const gp_instruction *instruction = gp_old(o, id);
  gp_id innermost = 0;
  for (int k = 0; k < gp_operand_count(instruction); k++) {
    gp_id operand = instruction->argument[k], loop = home[operand];
    const gp_instruction *source = gp_old(o, operand);
    if (source->op == GP_OP_FOR) loop = operand;
    for (gp_id around = o->loop_of[id]; source->op == GP_OP_VARIABLE && around;
         around = o->loop_of[around]) {
      if (around == source->argument[1]) loop = around;
    }
    if (loop > innermost) innermost = loop;
  }
  return innermost;
}

static bool belongs_to_loop(gp_op op) {
  return (op >= GP_OP_VARIABLE && op <= GP_OP_END_FOR) || gp_is_ordered(op);
}

static void copy_invariants(gp_optimiser *o, const gp_id *home, gp_id loop) {
  gp_id end = gp_end_of_region(&o->from->program, loop);
  for (gp_id id = loop + 1; id < end; id++) {
    if (o->last_use[id] && !o->map[id] && home[id] < loop) gp_copy_instruction(o, id);
  }
}

void gp_hoist_invariants(gp_optimiser *o) {
  gp_begin_pass(o);
  gp_id *home = o->note[0]; // the innermost loop that each instruction must stay in, or 0
  GP_EACH_TO_COPY(o, id) {
    home[id] =
        belongs_to_loop(gp_old(o, id)->op) ? o->loop_of[id] : innermost_dependence(o, home, id);
  }
  GP_EACH_TO_COPY(o, id) {
    if (gp_starts_loop(gp_old(o, id)->op)) copy_invariants(o, home, id);
    gp_copy_instruction(o, id);
  }
  gp_end_pass(o);
}
