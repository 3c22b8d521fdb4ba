// One pass lists the ramps and the values that the rest needs, and a second copies that rest.
#include "backend/cpu/plan/stretch_plan.h"

#include <string.h>

#include "backend/cpu/plan/ramps.h"

typedef struct {
  const gp_program *program;
  gp_stretch_plan *plan;
  gp_id *position; // of each instruction among the ramps, plus 1; 0 if it is no ramp
  int input_count;
  bool has_read, is_too_large;
  gp_id source[GP_MAX_STRETCH_VALUES]; // the instruction that each value stands for
} splitter;

bool gp_may_have_stretches(const gp_program *program) {
  return program->first_optimised && !program->has_loops && program->table_count > 0 &&
         program->length + GP_MAX_STRETCH_VALUES < GP_MAX_INSTRUCTIONS;
}

static int add_ramp(splitter *s, gp_instruction instruction) {
  s->is_too_large |= s->plan->ramp_count == GP_MAX_RAMPS;
  if (s->is_too_large) return 0;
  for (int k = 0; k < gp_operand_count(&instruction); k++)
    instruction.argument[k] = s->position[instruction.argument[k]] - 1;
  s->plan->ramp[s->plan->ramp_count] = instruction;
  return s->plan->ramp_count++;
}

static void add_value(splitter *s, gp_id id, gp_stretch_value value) {
  for (int k = 0; k < s->plan->value_count; k++) {
    if (s->source[k] == id) return;
  }
  value.type = s->program->code[id].type;
  if (value.kind != GP_OUTCOME) value.input = s->input_count++;
  s->is_too_large |=
      s->input_count > GP_MAX_INPUTS || s->plan->value_count == GP_MAX_STRETCH_VALUES;
  if (s->is_too_large) return;
  s->source[s->plan->value_count] = id;
  s->plan->value[s->plan->value_count++] = value;
}

static bool is_varying_ramp(const splitter *s, gp_id id) {
  return s->position[id] && !gp_is_constant(s->program->code[id].op);
}

// Notes that the rest of the routine uses a value.
static void use(splitter *s, gp_id id) {
  if (!is_varying_ramp(s, id)) return;
  bool is_bool = s->program->code[id].type == GP_BOOL;
  add_value(s, id, (gp_stretch_value){is_bool ? GP_OUTCOME : GP_RAMP, .ramp = s->position[id] - 1});
}

static void split(splitter *s, gp_id id) {
  const gp_instruction *instruction = &s->program->code[id];
  const uint16_t *argument = instruction->argument;
  bool is_ramp = gp_keeps_ramps(s->program, instruction);
  int count = gp_operand_count(instruction);
  for (int k = 0; k < count; k++) is_ramp &= s->position[argument[k]] != 0;
  s->position[id] = is_ramp ? (gp_id)(add_ramp(s, *instruction) + 1) : 0;
  if (gp_reads_table(instruction->op) && is_varying_ramp(s, argument[0]) &&
      s->position[argument[1]]) {
    int is_inside = add_ramp(s, (gp_instruction){GP_OP_LT, GP_BOOL, {argument[0], argument[1]}});
    add_value(s, id,
              (gp_stretch_value){GP_READ_BY_RAMP, .ramp = s->position[argument[0]] - 1, is_inside,
                                 argument[2]});
    s->has_read = true;
  } else if (!is_ramp) {
    for (int k = 0; k < count; k++) use(s, argument[k]);
  }
}

// An outcome is written into its constant for each stretch. What has been replaced is left out, and
// whatever only that has used is dead. An outcome starts as true, or the effects that it guards
// would be.
static void copy_rest(const splitter *s, gp_program *rest, gp_id *map) {
  const gp_program *program = s->program;
  memcpy(rest, program, offsetof(gp_program, code) + sizeof *program->code);
  memset(map, 0, program->length * sizeof *map);
  rest->length = rest->first_optimised = 1;
  for (int k = 0; k < s->plan->value_count; k++) {
    const gp_stretch_value *value = &s->plan->value[k];
    map[s->source[k]] = rest->length;
    rest->code[rest->length++] =
        value->kind == GP_OUTCOME
            ? (gp_instruction){GP_OP_IMMEDIATE, GP_BOOL, {true}}
            : (gp_instruction){GP_OP_INPUT, value->type, {(uint16_t)value->input}};
  }
  for (gp_id id = program->first_optimised; id < program->length; id++) {
    if (map[id]) continue;
    map[id] = rest->length;
    rest->code[rest->length++] = gp_renumber(program->code[id], map);
  }
  gp_renumber_routine(&rest->routine[GP_LOAD], map);
}

bool gp_split_off_ramps(const gp_program *program, gp_stretch_plan *plan, gp_program *rest,
                        gp_id *scratch) {
  splitter s = {program, plan, scratch, .input_count = program->input_count};
  const gp_routine *load = &program->routine[GP_LOAD];
  scratch[0] = 0;
  for (gp_id id = program->first_optimised; id < program->length; id++) split(&s, id);
  for (int k = 0; k < load->count; k++) use(&s, load->result[k]);
  use(&s, load->fault);
  if (!s.has_read || s.is_too_large) return false;
  copy_rest(&s, rest, scratch);
  return true;
}
