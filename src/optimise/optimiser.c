// Copies instructions from one draft to the next, and shares those that compute the same value.
#include "optimise/optimiser.h"

#include <string.h>

#include "base/hash.h"
#include "optimise/simplification.h"

static void survey_loops(gp_optimiser *o) {
  gp_id loop = 0;
  for (gp_id id = 1; id < o->from->program.length; id++) {
    const gp_instruction *instruction = gp_old(o, id);
    o->loop_of[id] = loop;
    if (gp_starts_loop(instruction->op)) loop = id;
    if (gp_ends_loop(instruction->op)) loop = o->loop_of[loop];
    if (instruction->op == GP_OP_ASSIGN)
      o->next_value[instruction->argument[0]] = instruction->argument[1];
  }
}

void gp_begin_pass(gp_optimiser *o) {
  o->from = o->to;
  o->to = &o->draft[o->from == &o->draft[0]];
  const gp_program *from = &o->from->program;
  size_t bytes = from->length * sizeof(gp_id);
  gp_find_last_uses(from, &from->routine[GP_LOAD], o->last_use);
  memset(o->map, 0, bytes);
  for (size_t k = 0; k < sizeof o->note / sizeof *o->note; k++) memset(o->note[k], 0, bytes);
  memset(o->bucket, 0, sizeof o->bucket);
  survey_loops(o);
  memcpy(&o->to->program, from, offsetof(gp_program, code) + sizeof *from->code);
  o->to->program.length = o->to->program.first_optimised = 1;
  o->to->is_uniform[0] = false;
}

void gp_end_pass(gp_optimiser *o) {
  gp_routine *load = &o->to->program.routine[GP_LOAD];
  gp_renumber_routine(load, o->map);
  if (gp_is_immediate(&o->to->program, load->fault, false)) load->fault = 0;
}

static bool is_uniform(const gp_draft *draft, const gp_instruction *instruction) {
  gp_op op = instruction->op;
  bool is_pure = op <= GP_OP_CAST || op >= GP_OP_UNLIKELY || gp_is_constant(op);
  for (int k = 0; is_pure && k < gp_operand_count(instruction); k++)
    is_pure = draft->is_uniform[instruction->argument[k]];
  return is_pure;
}

// A pass that overflows goes on with ids that mean nothing, but that lie within the program.
gp_id gp_append(gp_optimiser *o, gp_instruction instruction) {
  gp_program *program = &o->to->program;
  if (program->length == GP_MAX_INSTRUCTIONS) {
    o->has_overflowed = true;
    return 1;
  }
  o->to->is_uniform[program->length] = is_uniform(o->to, &instruction);
  program->code[program->length] = instruction;
  return program->length++;
}

static gp_id *bucket_of(gp_optimiser *o, const gp_instruction *instruction) {
  return &o->bucket[gp_mix_hash(0, gp_first_word_of(instruction)) % GP_BUCKETS];
}

gp_id gp_value_of(gp_optimiser *o, gp_op op, gp_type type, gp_id a, gp_id b, gp_id c) {
  if (o->has_overflowed) return 1;
  gp_instruction instruction = {(uint8_t)op, (uint8_t)type, {a, b, c}};
  gp_id id = gp_simplify(&o->to->program, &instruction);
  if (id) return id;
  gp_id *bucket = bucket_of(o, &instruction);
  for (id = *bucket; id; id = o->next_in_bucket[id]) {
    if (memcmp(gp_new(o, id), &instruction, sizeof instruction) == 0) return id;
  }
  id = gp_append(o, instruction);
  if (o->has_overflowed) return id;
  o->next_in_bucket[id] = *bucket;
  return *bucket = id;
}

void gp_assign(gp_optimiser *o, gp_id variable, gp_id value) {
  o->assignment[o->assignment_count][0] = variable;
  o->assignment[o->assignment_count++][1] = value;
}

// The values of a loop's body do not exist after it.
static void forget_body(gp_optimiser *o, gp_id loop) {
  for (gp_id id = o->to->program.length - 1; id > loop; id--) {
    gp_id *bucket = bucket_of(o, gp_new(o, id));
    if (*bucket == id) *bucket = o->next_in_bucket[id];
  }
}

gp_id gp_end_loop(gp_optimiser *o, gp_instruction end) {
  gp_instruction *code = o->to->program.code;
  gp_id loop = end.argument[0];
  int count = o->has_overflowed ? 0 : o->assignment_count;
  o->assignment_count = 0;
  for (int k = 0; k < count; k++) code[o->assignment[k][0]].argument[1] = loop;
  // Back ends assign one after another, so a variable that takes another's value takes a copy.
  for (int k = 0; k < count; k++) {
    gp_id *value = &o->assignment[k][1];
    if (code[*value].op == GP_OP_VARIABLE && code[*value].argument[1] == loop &&
        *value != o->assignment[k][0])
      *value = gp_append(o, (gp_instruction){GP_OP_CAST, code[*value].type, {*value}});
  }
  for (int k = 0; k < count; k++) {
    gp_id variable = o->assignment[k][0], value = o->assignment[k][1];
    gp_append(o, (gp_instruction){GP_OP_ASSIGN, code[variable].type, {variable, value}});
  }
  forget_body(o, loop);
  return gp_append(o, end);
}

static gp_id initial_value(gp_optimiser *o, gp_id variable) {
  gp_id given = gp_old(o, variable)->argument[0];
  return given ? o->map[given] : gp_small_integer(o, gp_old(o, variable)->type, 0);
}

static bool never_changes(const gp_optimiser *o, gp_id variable) {
  const gp_instruction *loop = gp_old(o, gp_old(o, variable)->argument[1]);
  return o->next_value[variable] == variable &&
         (loop->op != GP_OP_LOOP || loop->argument[0] != variable);
}

static bool is_never_entered(const gp_optimiser *o, const gp_instruction *loop) {
  gp_id enters = loop->argument[0];
  if (loop->op == GP_OP_LOOP) enters = gp_old(o, enters)->argument[0];
  return gp_is_immediate(&o->to->program, o->map[enters], false);
}

static void leave_out_loop(gp_optimiser *o, gp_id loop) {
  for (gp_id id = gp_end_of_region(&o->from->program, loop); id >= loop; id--) {
    gp_id variable = gp_old(o, id)->argument[0];
    if (o->last_use[id] && gp_old(o, id)->op == GP_OP_ASSIGN && o->loop_of[id] == loop)
      o->map[variable] = initial_value(o, variable);
    o->last_use[id] = 0;
  }
}

static gp_id copy_of(gp_optimiser *o, gp_id id) {
  const gp_instruction *old = gp_old(o, id);
  gp_instruction copy = gp_renumber(*old, o->map);
  uint16_t *argument = copy.argument;
  switch (old->op) {
  case GP_OP_VARIABLE: return never_changes(o, id) ? initial_value(o, id) : gp_append(o, copy);
  case GP_OP_ASSIGN:
    if (!never_changes(o, old->argument[0])) gp_assign(o, argument[0], argument[1]);
    return argument[0];
  case GP_OP_LOOP:
  case GP_OP_FOR:
    if (!is_never_entered(o, old)) return gp_append(o, copy);
    leave_out_loop(o, id);
    return 0;
  case GP_OP_END_FOR:
    if (argument[1] && never_changes(o, old->argument[1])) argument[1] = 0;
    return gp_end_loop(o, copy);
  case GP_OP_REPEAT: return gp_end_loop(o, copy);
  case GP_OP_UNLIKELY:
    if (!o->keeps_hints) return argument[0];
    break;
  default:
    if (gp_is_ordered(old->op)) return gp_append(o, copy);
  }
  return gp_value_of(o, copy.op, copy.type, argument[0], argument[1], argument[2]);
}

void gp_copy_instruction(gp_optimiser *o, gp_id id) { o->map[id] = copy_of(o, id); }

void gp_simplify_program(gp_optimiser *o) {
  while (!o->has_overflowed) {
    gp_begin_pass(o);
    GP_EACH_TO_COPY(o, id) gp_copy_instruction(o, id);
    gp_end_pass(o);
    if (o->to->program.length >= o->from->program.length) return;
  }
}
