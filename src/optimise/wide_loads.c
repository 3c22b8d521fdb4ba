// Marks the reads that an unrolled loop can do several at a time: those of one element after
// another, which every iteration needs. The kernel tests their alignment when the loop starts.
#include "optimise/passes.h"

static void widen_loop(gp_program *program, gp_id loop, gp_id end) {
  for (gp_id id = loop + 1; id < end; id++) {
    gp_instruction *instruction = &program->code[id];
    if (instruction->op == GP_OP_IF) id = gp_end_of_region(program, id);
    if (instruction->op == GP_OP_READ && gp_first_offset(program, id))
      instruction->op = GP_OP_WIDE_READ;
  }
}

void gp_widen_loads(gp_optimiser *o) {
  gp_program *program = &o->to->program;
  for (gp_id id = 1; id < program->length; id++) {
    const gp_instruction *end = &program->code[id];
    if (end->op == GP_OP_END_FOR && end->argument[2] > 1) widen_loop(program, end->argument[0], id);
  }
}
