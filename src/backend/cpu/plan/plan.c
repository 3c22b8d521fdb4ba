// Compiles a program into a plan: picks the SIMD loop for each instruction, and allocates registers
// in one pass, reusing those whose values are dead.
#include "backend/cpu/plan/plan.h"

#include <stdlib.h>

#include "backend/cpu/plan/scalar_code.h"
#include "backend/cpu/plan/values.h"
#include "backend/cpu/simd/choice.h"
#include "base/error.h"
#include "ir/kernel_table.h"
#include "ir/weight.h"

// Where an instruction's value is.
typedef struct {
  uint32_t slot;
  bool is_temporary;      // its register can be reused after its last use
  bool is_placed;         // it is computed right into a variable's register
  bool *fills;            // for a uniform value: the flag that makes it fill its column
  gp_step *start;         // for an instruction that starts a region: its step,
  gp_region_plan *region; // and what that points to
} place;

typedef struct {
  const gp_program *program;
  gp_plan *plan;
  gp_region_plan *next_region;
  gp_ordered_plan *next_ordered;
  gp_carried *next_carried;
  const gp_region_plan *last_loop;
  gp_step *step_before; // the last one added, or NULL if a jump lands after it
  int free_count;
  uint32_t free_register[GP_MAX_INSTRUCTIONS]; // a stack of those whose values are dead
  gp_id last_use[GP_MAX_INSTRUCTIONS];
  gp_value_facts facts[GP_MAX_INSTRUCTIONS];
  place place[GP_MAX_INSTRUCTIONS];
  gp_program stretch_program;
} planner;

static place *place_of(planner *p, gp_id id) { return &p->place[p->facts[id].source]; }
static uint32_t slot_of(planner *p, gp_id id) { return place_of(p, id)->slot; }

// The slot of a value for a loop that reads one for each element.
static uint32_t column_of(planner *p, gp_id id) {
  if (p->facts[id].is_uniform) *place_of(p, id)->fills = true;
  return slot_of(p, id);
}

// Registers

static uint32_t take_register(planner *p) {
  return p->free_count > 0 ? p->free_register[--p->free_count] : p->plan->slot_count++;
}

// A value from before a region stays until that has ended, since the next iteration needs it again,
// and packing moves it.
static void release_if_dead(planner *p, gp_id value, gp_id after) {
  gp_id source = p->facts[value].source, region = p->facts[after].region;
  if (gp_ends_region(p->program->code[after].op)) region = p->facts[region].region;
  if (p->last_use[source] > after || source < region || !p->place[source].is_temporary) return;
  p->place[source].is_temporary = false;
  p->free_register[p->free_count++] = p->place[source].slot;
}

static gp_step *add_step(planner *p, gp_step step) {
  if (step.kind != GP_STEP_COMPUTE) step.scalar_code = step.kind;
  if (p->step_before) gp_pass_latest_result(p->step_before, &step);
  return p->step_before = memcpy(&p->plan->step[p->plan->step_count++], &step, sizeof step);
}

static gp_step *add_copy(planner *p, gp_type type, uint32_t to, uint32_t from, bool is_uniform) {
  return add_step(p, (gp_step){p->plan->loops->cast[type][type],
                               to,
                               {from},
                               .type = (uint8_t)type,
                               .scalar_code = gp_scalar_code(GP_OP_CAST, type, type),
                               .is_uniform = is_uniform});
}

static gp_constant_slot *add_constant(gp_plan *plan, gp_instruction instruction) {
  plan->constant[plan->constant_count] =
      (gp_constant_slot){plan->slot_count++, .instruction = instruction};
  return &plan->constant[plan->constant_count++];
}

// Computations

// Sets a bit of `uniform_operands` for each operand of which the loop reads only the first value.
static gp_simd_loop *simd_loop_for(const planner *p, gp_id id, unsigned *uniform_operands) {
  const gp_loops *loops = p->plan->loops;
  const gp_instruction *instruction = &p->program->code[id];
  gp_type type = gp_operand_type(p->program, instruction);
  *uniform_operands = gp_reads_table(instruction->op)     ? 2
                      : instruction->op == GP_OP_QUOTIENT ? 6
                                                          : 0;
  if (gp_reads_table(instruction->op))
    return (type == GP_U32 ? loops->read->by_u32 : loops->read->by_u64)[instruction->type];
  switch (instruction->op) {
  case GP_OP_QUOTIENT: return loops->uniform->quotient[type];
  case GP_OP_FAULT: return loops->fault;
  case GP_OP_FIRST_FAULT: return loops->first_fault;
  case GP_OP_CHOOSE_FAULT: return loops->primitive[GP_OP_WHERE][GP_U8];
  case GP_OP_CAST: return loops->cast[instruction->type][type];
  default: break;
  }
  for (int k = gp_operand_count(instruction) - 1; k >= 0; k--) {
    gp_simd_loop *loop = loops->uniform->primitive[k][instruction->op][type];
    if (!loop || !p->facts[instruction->argument[k]].is_uniform) continue;
    *uniform_operands = 1U << k;
    return loop;
  }
  return loops->primitive[instruction->op][type];
}

// The operands' registers are freed only after the result has its own, so a step writes what it
// reads only if that is a variable.
static void plan_computation(planner *p, gp_id id) {
  const gp_instruction *instruction = &p->program->code[id];
  place *own = &p->place[id];
  if (!own->is_placed) *own = (place){take_register(p), .is_temporary = true};
  unsigned uniform_operands;
  gp_step step = {simd_loop_for(p, id, &uniform_operands), own->slot, .type = instruction->type,
                  .is_uniform = p->facts[id].is_uniform};
  step.scalar_code =
      gp_scalar_code(instruction->op, gp_operand_type(p->program, instruction), instruction->type);
  int count = gp_operand_count(instruction);
  for (int k = 0; k < count; k++) {
    bool reads_one = step.is_uniform || uniform_operands >> k & 1;
    step.operand[k] = (reads_one ? slot_of : column_of)(p, instruction->argument[k]);
  }
  if (gp_reads_table(instruction->op)) step.operand[2] = GP_SLOT_TABLE + instruction->argument[2];
  if (instruction->op == GP_OP_FAULT) {
    gp_constant_slot *site = add_constant(
        p->plan,
        (gp_instruction){GP_OP_IMMEDIATE, GP_U8, {gp_site_byte(instruction->argument[1])}});
    site->fills = true;
    step.operand[1] = site->slot;
  }
  own->fills = &add_step(p, step)->fills;
  for (int k = 0; k < count; k++) release_if_dead(p, instruction->argument[k], id);
}

static void plan_ordered(planner *p, gp_id id) {
  const gp_instruction *instruction = &p->program->code[id];
  gp_ordered_plan *ordered = p->next_ordered++;
  gp_id region = p->facts[id].region;
  *ordered = (gp_ordered_plan){*instruction, .mask = region ? p->place[region].region->mask : 0};
  if (instruction->op == GP_OP_ARRAY) {
    ordered->array_offset = p->plan->array_bytes;
    p->plan->array_bytes += gp_bytes_of(instruction->argument[2], instruction->argument[1]);
  } else {
    ordered->has_wide_offset = p->program->code[instruction->argument[1]].type == GP_U64;
  }
  place *own = &p->place[id];
  if (!own->is_placed) *own = (place){take_register(p), .is_temporary = true};
  int count = gp_operand_count(instruction);
  for (int k = 0; k < count; k++) ordered->operand[k] = column_of(p, instruction->argument[k]);
  add_step(p, (gp_step){.out = own->slot,
                        .ordered = ordered,
                        .kind = GP_STEP_ORDERED,
                        .type = instruction->type});
  for (int k = 0; k < count; k++) release_if_dead(p, instruction->argument[k], id);
  release_if_dead(p, id, id);
}

// Variables

// Of the variables that have one next value, only one can have that computed in its register. One
// that starts without a value can share that register.
static void plan_variable(planner *p, gp_id id) {
  const gp_instruction *instruction = &p->program->code[id];
  gp_id initial = instruction->argument[0], next = p->facts[id].computed_in_place;
  bool is_uniform = p->facts[id].is_uniform, is_taken = next && p->place[next].is_placed;
  uint32_t slot = is_taken && !initial ? p->place[next].slot : p->plan->slot_count++;
  p->place[id] = (place){.slot = slot};
  if (next && !is_taken) p->place[next] = (place){slot, .is_placed = true};
  if (!initial) return;
  uint32_t from = (is_uniform ? slot_of : column_of)(p, initial);
  p->place[id].fills = &add_copy(p, instruction->type, slot, from, is_uniform)->fills;
}

static void plan_assignment(planner *p, gp_id id) {
  gp_id variable = p->program->code[id].argument[0], next = p->program->code[id].argument[1];
  gp_type type = p->program->code[variable].type;
  const gp_value_facts *facts = &p->facts[variable];
  uint32_t to = slot_of(p, variable), from = (facts->is_uniform ? slot_of : column_of)(p, next);
  bool fills = facts->is_uniform && *p->place[variable].fills;
  if (to == from) {
    if (fills) column_of(p, next);
  } else if (facts->is_masked) {
    uint32_t mask = p->place[p->facts[id].region].region->mask;
    add_step(p, (gp_step){p->plan->loops->primitive[GP_OP_WHERE][type],
                          to,
                          {mask, from, to},
                          .type = (uint8_t)type,
                          .scalar_code = gp_scalar_code(GP_OP_ASSIGN, type, type)});
  } else {
    add_copy(p, type, to, from, facts->is_uniform)->fills = fills;
  }
}

// Regions

static void carry(planner *p, gp_region_plan *region, gp_carried carried) {
  gp_carried *listed = p->next_carried - region->carried_count;
  while (listed < p->next_carried && listed->slot != carried.slot) listed++;
  if (listed == p->next_carried) {
    *p->next_carried++ = carried;
    region->carried_count++;
  }
  listed->is_read |= carried.is_read;
  listed->is_written |= carried.is_written;
}

static void carry_value(planner *p, gp_region_plan *region, gp_id id, bool is_read,
                        bool is_written) {
  carry(p, region,
        (gp_carried){slot_of(p, id), p->program->code[id].type, is_read, is_written,
                     p->facts[id].is_uniform});
}

// Lists what packing must copy: the region's mask, the counts of iterations of its loops, the
// values from before it that it uses, and those that outlive it. An input counts as from before it.
static void list_carried(planner *p, gp_id start, gp_id end) {
  const gp_instruction *code = p->program->code;
  gp_region_plan *region = p->place[start].region;
  region->carried = p->next_carried;
  carry(p, region,
        (gp_carried){region->mask, GP_BOOL, true, .is_written = code[start].op != GP_OP_IF});
  for (gp_id id = start + (code[start].op == GP_OP_IF); id <= end; id++) {
    if (!p->last_use[id] || p->facts[id].source != id) continue;
    if (gp_starts_loop(code[id].op))
      carry(p, region,
            (gp_carried){p->place[id].region->iterations, GP_I64, true, .is_written = true});
    if (p->last_use[id] > end && !gp_is_leaf(code[id].op)) carry_value(p, region, id, false, true);
    for (int k = 0; k < gp_operand_count(&code[id]); k++) {
      gp_id used = p->facts[code[id].argument[k]].source;
      bool is_outside = used < start || gp_is_leaf(code[used].op) ||
                        (used == start && code[start].op == GP_OP_FOR);
      if (is_outside && !gp_is_constant(code[used].op))
        carry_value(p, region, used, true, code[id].op == GP_OP_ASSIGN && k == 0);
    }
  }
  if (region->carried_count > p->plan->most_carried) p->plan->most_carried = region->carried_count;
}

static void plan_loop_start(planner *p, gp_id id, gp_step *step, gp_region_plan *region) {
  const gp_instruction *start = &p->program->code[id];
  region->iterations =
      gp_is_second_version(p->program, id) ? p->last_loop->iterations : p->plan->slot_count++;
  region->site = gp_runaway_site(p->program, id);
  region->count_constant = -1;
  p->last_loop = region;
  gp_id around = p->facts[id].region;
  if (p->program->code[around].op == GP_OP_IF) region->branch_mask = p->place[around].region->mask;
  if (start->op == GP_OP_LOOP) {
    step->kind = GP_STEP_LOOP;
    region->mask = slot_of(p, start->argument[0]);
    region->tests_first = start->argument[1];
    return;
  }
  const gp_instruction *count = &p->program->code[start->argument[1]];
  if (count->op == GP_OP_CONSTANT) region->count_constant = count->argument[0];
  *step = (gp_step){.kind = GP_STEP_FOR,
                    .type = GP_U32,
                    .out = p->plan->slot_count++,
                    .operand = {column_of(p, start->argument[0]), column_of(p, start->argument[1]),
                                slot_of(p, p->program->code[p->facts[id].end].argument[1])},
                    .is_uniform = p->facts[start->argument[1]].is_uniform};
  region->mask = p->plan->slot_count++;
}

// A branch that all elements take, or none, needs no mask of its own.
static void plan_branch_start(planner *p, gp_id id, gp_step *step, gp_region_plan *region) {
  const uint16_t *argument = p->program->code[id].argument;
  gp_id around = p->facts[id].region;
  uint32_t outer_mask = around ? p->place[around].region->mask : 0;
  *step = (gp_step){.kind = argument[1] ? GP_STEP_IF : GP_STEP_IF_NOT,
                    .operand = {slot_of(p, argument[0]), outer_mask},
                    .is_uniform = p->facts[argument[0]].is_uniform};
  region->mask = step->is_uniform ? outer_mask : p->plan->slot_count++;
}

static void plan_region_start(planner *p, gp_id id) {
  gp_region_plan *region = p->next_region++;
  gp_step step = {0};
  (p->program->code[id].op == GP_OP_IF ? plan_branch_start : plan_loop_start)(p, id, &step, region);
  step.region = region;
  gp_step *added = add_step(p, step);
  p->place[id] = (place){step.out, .fills = &added->fills, .start = added, .region = region};
}

static void plan_region_end(planner *p, gp_id end) {
  gp_id start = p->program->code[end].argument[0];
  const place *own = &p->place[start];
  if (p->program->code[start].op != GP_OP_IF) {
    gp_step last = *own->start;
    last.kind = last.kind == GP_STEP_FOR ? GP_STEP_END_FOR : GP_STEP_END_LOOP;
    add_step(p, last);
  }
  p->step_before = NULL;
  own->region->body_length = (int)(p->plan->step + p->plan->step_count - own->start) - 1;
  own->region->weight = gp_weight_between(p->program, p->last_use, start + 1, end);
  list_carried(p, start, end);
  for (gp_id id = p->facts[start].region + 1; id < end; id++) {
    if (p->last_use[id]) release_if_dead(p, id, end);
  }
}

// Routines

static void plan_leaf(planner *p, gp_routine_plan *routine, gp_id id) {
  const gp_instruction *leaf = &p->program->code[id];
  place *own = &p->place[id];
  if (gp_is_constant(leaf->op)) {
    gp_constant_slot *constant = add_constant(p->plan, *leaf);
    *own = (place){constant->slot, .fills = &constant->fills};
  } else if (leaf->op == GP_OP_INDEX) {
    uint32_t *index = leaf->type == GP_I64 ? &routine->index : &routine->low_index;
    own->slot = *index ? *index : (*index = p->plan->slot_count++);
  } else if (leaf->op == GP_OP_INPUT) {
    own->slot = (leaf->argument[1] ? GP_SLOT_PREVIOUS : GP_SLOT_INPUT) + leaf->argument[0];
  } else {
    own->slot = GP_SLOT_PARAMETER + leaf->argument[0];
  }
}

static void plan_instruction(planner *p, gp_routine_plan *routine, gp_id id) {
  gp_op op = p->program->code[id].op;
  if (gp_is_leaf(op))
    plan_leaf(p, routine, id);
  else if (op == GP_OP_VARIABLE)
    plan_variable(p, id);
  else if (op == GP_OP_ASSIGN)
    plan_assignment(p, id);
  else if (gp_is_ordered(op))
    plan_ordered(p, id);
  else if (gp_starts_region(op))
    plan_region_start(p, id);
  else if (gp_ends_region(op))
    plan_region_end(p, id);
  else
    plan_computation(p, id);
}

static void plan_results(planner *p, const gp_routine *source, gp_routine_plan *routine) {
  routine->fault = source->fault ? column_of(p, source->fault) : 0;
  routine->no_fault = p->program->code[source->fault].type == GP_BOOL ? false : GP_NO_FAULT;
  routine->result_count = source->count;
  for (int k = 0; k < source->count; k++) {
    gp_type type = gp_result_type(p->program, source, k);
    uint32_t slot = column_of(p, source->result[k]);
    // A result that is just an input or parameter is copied, since storing another result may
    // overwrite it. A scatter's outputs never overlap its inputs.
    if (source->count > 1 && slot < GP_SLOT_REGISTER && p->program->kind != GP_KERNEL_SCATTER)
      slot = add_copy(p, type, take_register(p), slot, false)->out;
    routine->result[k] = slot;
    routine->result_size[k] = gp_type_size(type);
  }
}

// The fault is tested before the last step runs, so it must not be the result.
static bool ends_with_result(planner *p, const gp_routine *source, const gp_routine_plan *routine) {
  if (source->count != 1 || routine->step_count == 0) return false;
  const gp_step *last = &routine->step[routine->step_count - 1];
  return !p->program->has_loops && last->kind == GP_STEP_COMPUTE && !last->is_uniform &&
         last->out == routine->result[0] && last->out != routine->fault;
}

// Routines share no registers, so the results of one stay valid while another runs.
static void plan_routine(planner *p, const gp_routine *source, gp_routine_plan *routine) {
  gp_plan *plan = p->plan;
  routine->step = plan->step + plan->step_count;
  p->free_count = 0;
  p->step_before = NULL;
  memset(p->place, 0, p->program->length * sizeof *p->place);
  gp_study_values(p->program, source, p->last_use, p->facts);
  for (gp_id id = 1; id < p->program->length; id++) {
    if (p->last_use[id] && p->facts[id].source == id) plan_instruction(p, routine, id);
  }
  plan_results(p, source, routine);
  routine->step_count = (int)(plan->step + plan->step_count - routine->step);
  routine->ends_with_result = ends_with_result(p, source, routine);
  if (routine == &plan->routine[GP_LOAD])
    plan->weight = gp_weight_between(p->program, p->last_use, 1, p->program->length);
}

static void plan_stretches(planner *p, gp_stretch_plan *stretches) {
  const gp_program *whole = p->program;
  gp_plan *plan = p->plan;
  if (!gp_split_off_ramps(whole, stretches, &p->stretch_program, p->last_use)) return;
  p->program = &p->stretch_program;
  plan_routine(p, &p->program->routine[GP_LOAD], &plan->stretch);
  for (int k = 0; k < stretches->value_count; k++) {
    gp_stretch_value *value = &stretches->value[k];
    bool is_constant = value->kind == GP_OUTCOME && p->last_use[k + 1];
    value->column = is_constant ? p->place[k + 1].slot : plan->slot_count++;
  }
  for (int k = 0; k < plan->stretch.result_count; k++) stretches->result[k] = plan->slot_count++;
  plan->stretches = stretches;
  p->program = whole;
}

static bool is_parameter(const gp_program *program, gp_id id, int side, int part) {
  return program->code[id].op == GP_OP_PARAMETER &&
         program->code[id].argument[0] == side * GP_MAX_PARTS + part;
}

// True if each part k of the combine routine is op(left k, right k), with specialised loops for op.
static bool plan_specialised_parts(const gp_program *program, gp_plan *plan) {
  for (int k = 0; k < program->routine[GP_COMBINE].count; k++) {
    const gp_instruction *result = &program->code[program->routine[GP_COMBINE].result[k]];
    gp_specialised_part *part = &plan->specialised[k];
    part->loops = plan->loops->tree->find_specialised(result->op, result->type);
    if (!part->loops || !is_parameter(program, result->argument[0], 0, k) ||
        !is_parameter(program, result->argument[1], 1, k))
      return false;
    part->neutral = gp_identity_value(gp_operations[result->op].identity, result->type);
    if (result->op == GP_OP_ADD && gp_is_float(result->type)) // 0 + -0 is 0, so 0 is not neutral
      part->neutral = result->type == GP_F32 ? (gp_value){.f32 = -0.0F} : (gp_value){.f64 = -0.0};
  }
  return true;
}

// Each region around an instruction may carry its four operands and its result.
static void measure_regions(const gp_program *program, size_t *count, size_t *most_carried,
                            size_t *ordered) {
  size_t depth = *count = *most_carried = *ordered = 0;
  for (gp_id id = 1; id < program->length; id++) {
    *count += gp_starts_region(program->code[id].op);
    depth += gp_starts_region(program->code[id].op);
    *most_carried += 5 * depth;
    *ordered += gp_is_ordered(program->code[id].op);
    depth -= gp_ends_region(program->code[id].op);
  }
}

static gp_plan *compile(const gp_program *program, const gp_loops *loops) {
  // Routines share only parameters, so together they have at most a step for each instruction and a
  // copy for each result.
  size_t most = program->length + (size_t)GP_ROUTINE_COUNT * GP_MAX_PARTS, regions, carried,
         ordered;
  measure_regions(program, &regions, &carried, &ordered);
  size_t stretch_bytes = gp_may_have_stretches(program) ? sizeof(gp_stretch_plan) : 0;
  if (stretch_bytes) { // the load routine is planned twice
    most = 2 * most + GP_MAX_STRETCH_VALUES;
    regions *= 2;
    carried *= 2;
    ordered *= 2;
  }
  size_t bytes = sizeof(gp_plan) + stretch_bytes +
                 most * (sizeof(gp_step) + sizeof(gp_constant_slot)) +
                 regions * sizeof(gp_region_plan) + ordered * sizeof(gp_ordered_plan) +
                 carried * sizeof(gp_carried);
  gp_plan *plan = calloc(1, bytes);
  planner *p = malloc(sizeof *p);
  if (!plan || !p) {
    free(plan);
    free(p);
    return NULL;
  }
  plan->loops = loops;
  plan->bytes = bytes;
  plan->slot_count = GP_SLOT_REGISTER;
  plan->step = (gp_step *)(plan + 1);
  p->next_region = (gp_region_plan *)(plan->step + most);
  p->next_ordered = (gp_ordered_plan *)(p->next_region + regions);
  plan->constant = (gp_constant_slot *)(p->next_ordered + ordered);
  for (int k = 0; k < program->input_count; k++)
    plan->staged_inputs += __builtin_popcount(program->input[k].access);
  p->next_carried = (gp_carried *)(plan->constant + most);
  p->program = program;
  p->plan = plan;
  for (int k = 0; k < GP_ROUTINE_COUNT; k++)
    plan_routine(p, &program->routine[k], &plan->routine[k]);
  if (stretch_bytes) plan_stretches(p, (gp_stretch_plan *)((char *)plan + bytes - stretch_bytes));
  const gp_routine_plan *load = &plan->routine[GP_LOAD];
  plan->loads_an_input = load->result_count == 1 && load->step_count == 0 &&
                         plan->staged_inputs == 0 && load->result[0] < GP_SLOT_PREVIOUS;
  plan->is_specialised = plan_specialised_parts(program, plan);
  free(p);
  return plan;
}

bool gp_find_plan(gp_context *context, const gp_program *program, const gp_plan **found) {
  gp_kernel_table *plans = &context->device[0].kernels;
  const gp_kernel_entry *entry = gp_find_kernel(plans, program, 0);
  if (entry) {
    *found = entry->kernel;
    return true;
  }
  gp_simd simd;
  if (!gp_choose_simd(&simd) || !gp_make_room_for_kernel(plans, free)) return false;
  gp_plan *plan = compile(program, simd.loops);
  if (!plan || !gp_add_kernel(plans, program, 0, plan, plan->bytes)) {
    free(plan);
    return gp_fail_host_memory();
  }
  context->stats.compiles++;
  *found = plan;
  return true;
}
