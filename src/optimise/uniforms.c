// Has the host compute whatever follows from the call's numbers alone, once for all elements. Each
// such value becomes a further constant of the job.
#include "optimise/passes.h"

static uint16_t add_step(gp_optimiser *o, gp_host_step step) {
  gp_program *program = &o->to->program;
  if (program->constant_count == GP_MAX_CONSTANTS) {
    o->has_overflowed = true;
    return 0;
  }
  o->step[o->step_count++] = step;
  return program->constant_count++;
}

// The number of the constant that holds a value of `to`.
static uint16_t constant_for(gp_optimiser *o, gp_id id) {
  const gp_instruction *value = gp_new(o, id);
  return value->op == GP_OP_CONSTANT ? value->argument[0]
                                     : add_step(o, (gp_host_step){.instruction = *value});
}

static gp_id move_to_host(gp_optimiser *o, const gp_instruction *instruction) {
  gp_host_step step = {*instruction, gp_operand_type(&o->from->program, instruction)};
  for (int k = 0; k < gp_operand_count(instruction); k++)
    step.instruction.argument[k] = constant_for(o, o->map[instruction->argument[k]]);
  return gp_value_of(o, GP_OP_CONSTANT, instruction->type, add_step(o, step), 0, 0);
}

void gp_move_uniforms_to_host(gp_optimiser *o) {
  gp_begin_pass(o);
  GP_EACH_TO_COPY(o, id) {
    if (o->from->is_uniform[id] && !gp_is_constant(gp_old(o, id)->op))
      o->map[id] = move_to_host(o, gp_old(o, id));
    else
      gp_copy_instruction(o, id);
  }
  gp_end_pass(o);
}
