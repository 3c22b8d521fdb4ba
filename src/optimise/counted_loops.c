// Matches a loop's condition against the forms that the compiler of Lua functions gives it.
#include "optimise/counted_loops.h"

#include "optimise/simplification.h"

static bool is_operation(const gp_optimiser *o, gp_id id, gp_op op, gp_id a, gp_id b) {
  const gp_instruction *instruction = gp_old(o, id);
  return instruction->op == op && instruction->argument[0] == a && instruction->argument[1] == b;
}

static bool is_free_of_fault(const gp_optimiser *o, const gp_counted_loop *loop, gp_id condition) {
  gp_id fault = gp_negated(&o->from->program, condition);
  return fault && loop->fault &&
         is_operation(o, o->next_value[loop->fault], GP_OP_BOR, loop->fault, fault);
}

// With any step but 1, a loop goes on if `next` is within the limit and has not wrapped around.
static bool match_step(const gp_optimiser *o, gp_id condition, gp_counted_loop *loop) {
  const gp_instruction *both = gp_old(o, condition);
  if (both->op != GP_OP_WHERE || !gp_is_immediate(&o->from->program, both->argument[2], false))
    return false;
  const gp_instruction *within = gp_old(o, both->argument[0]),
                       *moves = gp_old(o, both->argument[1]);
  if (within->op != GP_OP_LE || moves->op != GP_OP_LE) return false;
  loop->falls = gp_old(o, moves->argument[1])->op == GP_OP_VARIABLE;
  loop->counter = moves->argument[loop->falls];
  loop->limit = within->argument[!loop->falls];
  gp_id next = moves->argument[!loop->falls];
  loop->step = gp_old(o, next)->argument[1];
  const gp_instruction *counter = gp_old(o, loop->counter);
  return counter->op == GP_OP_VARIABLE && counter->argument[1] == loop->start &&
         counter->argument[0] && gp_is_signed(counter->type) &&
         o->next_value[loop->counter] == next && within->argument[loop->falls] == next &&
         is_operation(o, next, GP_OP_ADD, loop->counter, loop->step) &&
         o->from->is_uniform[loop->step] && gp_is_invariant(o, loop, loop->step) &&
         gp_is_invariant(o, loop, loop->limit);
}

bool gp_find_counted_loop(const gp_optimiser *o, gp_id start, gp_counted_loop *loop) {
  const gp_program *program = &o->from->program;
  const gp_instruction *header = gp_old(o, start);
  if (header->op != GP_OP_LOOP || header->argument[1]) return false;
  *loop = (gp_counted_loop){start, gp_end_of_region(program, start), header->argument[0],
                            .counter = header->argument[2]};
  for (gp_id id = start + 1; id < loop->end; id++) {
    const gp_instruction *instruction = gp_old(o, id);
    gp_id variable = instruction->argument[0];
    if (gp_starts_loop(instruction->op)) return false;
    if (instruction->op == GP_OP_ASSIGN && variable != loop->active &&
        gp_old(o, variable)->argument[2])
      loop->fault = variable;
  }
  gp_id repeats = gp_old(o, loop->end)->argument[1];
  if (loop->counter) {
    loop->limit = gp_limit_of_counter(program, loop->counter);
    return loop->limit &&
           (gp_is_immediate(program, repeats, true) || is_free_of_fault(o, loop, repeats));
  }
  const gp_instruction *both = gp_old(o, repeats);
  bool may_fault = both->op == GP_OP_BAND && is_free_of_fault(o, loop, both->argument[1]);
  return match_step(o, may_fault ? both->argument[0] : repeats, loop);
}
