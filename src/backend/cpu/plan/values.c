// A few passes over the routine's live instructions.
#include "backend/cpu/plan/values.h"

#define EACH_LIVE(id)                                                                              \
  for (gp_id id = 1; id < program->length; id++)                                                   \
    if (last_use[id])

// A variable changes, so a cast of one is a copy.
static bool changes_no_bits(const gp_program *program, const gp_instruction *cast) {
  if (cast->op != GP_OP_CAST) return false;
  const gp_instruction *value = &program->code[cast->argument[0]];
  return cast->type >= GP_I32 && !gp_is_float(cast->type) && !gp_is_float(value->type) &&
         gp_type_size(cast->type) == gp_type_size(value->type) && value->op != GP_OP_VARIABLE;
}

static void find_regions_and_sources(const gp_program *program, gp_id *last_use,
                                     gp_value_facts *facts) {
  gp_id open = 0;
  facts[0] = (gp_value_facts){.end = program->length};
  EACH_LIVE(id) {
    const gp_instruction *instruction = &program->code[id];
    gp_id source =
        changes_no_bits(program, instruction) ? facts[instruction->argument[0]].source : id;
    facts[id] = (gp_value_facts){open, .source = source, .is_uniform = true};
    if (last_use[source] < last_use[id]) last_use[source] = last_use[id];
    if (gp_starts_region(instruction->op)) open = id;
    if (!gp_ends_region(instruction->op)) continue;
    facts[open].end = id;
    open = facts[open].region;
  }
}

static bool is_read_after_loop(const gp_program *program, const gp_id *last_use,
                               const gp_value_facts *facts, gp_id variable) {
  return last_use[variable] > facts[program->code[variable].argument[1]].end;
}

static bool says_whether_to_iterate(const gp_program *program, gp_id variable) {
  const gp_instruction *loop = &program->code[program->code[variable].argument[1]];
  return loop->op == GP_OP_LOOP && loop->argument[0] == variable;
}

// A value that outlives its branch may have been computed for fewer elements than then use it.
static bool may_be_uniform(const gp_program *program, const gp_id *last_use,
                           const gp_value_facts *facts, gp_id id) {
  const gp_instruction *instruction = &program->code[id];
  gp_op op = instruction->op;
  if (gp_is_leaf(op)) return gp_is_constant(op);
  if (op == GP_OP_FOR || gp_is_ordered(op)) return op == GP_OP_FOR;
  if (facts[id].source != id) return facts[facts[id].source].is_uniform;
  bool is_uniform = last_use[id] <= facts[facts[id].region].end;
  if (op == GP_OP_VARIABLE)
    is_uniform &=
        !is_read_after_loop(program, last_use, facts, id) && !says_whether_to_iterate(program, id);
  for (int k = 0; k < gp_operand_count(instruction); k++)
    is_uniform &= facts[instruction->argument[k]].is_uniform;
  return is_uniform;
}

// Every value is taken to be uniform until it is shown not to be.
static void find_uniform_values(const gp_program *program, const gp_id *last_use,
                                gp_value_facts *facts) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    EACH_LIVE(id) {
      facts[id].is_uniform &= may_be_uniform(program, last_use, facts, id);
      if (program->code[id].op != GP_OP_ASSIGN || facts[id].is_uniform) continue;
      bool *variable_is_uniform = &facts[program->code[id].argument[0]].is_uniform;
      has_changed |= *variable_is_uniform;
      *variable_is_uniform = false;
    }
  }
}

// What a finished element leaves in a variable matters only if that is read after the loop. If all
// elements finish together, it matters only for those that never entered, and keep the initial
// value.
static bool is_masked(const gp_program *program, const gp_id *last_use, const gp_value_facts *facts,
                      gp_id variable) {
  const gp_instruction *declared = &program->code[variable];
  const gp_instruction *loop = &program->code[declared->argument[1]];
  bool ends_together = loop->op == GP_OP_FOR && facts[loop->argument[1]].is_uniform;
  return says_whether_to_iterate(program, variable) ||
         (is_read_after_loop(program, last_use, facts, variable) &&
          (declared->argument[0] || !ends_together));
}

static bool is_read_between(const gp_program *program, const gp_id *last_use, gp_id variable,
                            gp_id after, gp_id end) {
  for (gp_id id = after + 1; id < end; id++) {
    const gp_instruction *user = &program->code[id];
    for (int k = user->op == GP_OP_ASSIGN; last_use[id] && k < gp_operand_count(user); k++) {
      if (user->argument[k] == variable) return true;
    }
  }
  return false;
}

static bool can_compute_in_place(const gp_program *program, const gp_id *last_use,
                                 const gp_value_facts *facts, gp_id variable, gp_id next) {
  gp_id loop = program->code[variable].argument[1];
  gp_op op = program->code[next].op;
  return !facts[variable].is_masked && op < GP_OP_VARIABLE && !gp_is_leaf(op) &&
         facts[next].region == loop && facts[next].is_uniform == facts[variable].is_uniform &&
         !is_read_between(program, last_use, variable, next, facts[loop].end);
}

void gp_study_values(const gp_program *program, const gp_routine *routine, gp_id *last_use,
                     gp_value_facts *facts) {
  gp_find_last_uses(program, routine, last_use);
  find_regions_and_sources(program, last_use, facts);
  find_uniform_values(program, last_use, facts);
  EACH_LIVE(id) {
    if (program->code[id].op != GP_OP_ASSIGN) continue;
    gp_id variable = program->code[id].argument[0],
          next = facts[program->code[id].argument[1]].source;
    facts[variable].is_masked = is_masked(program, last_use, facts, variable);
    if (can_compute_in_place(program, last_use, facts, variable, next))
      facts[variable].computed_in_place = next;
  }
}
