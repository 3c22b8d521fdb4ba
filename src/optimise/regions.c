// Sweeps backwards, so that an instruction's users have their regions before it gets its own.
#include "optimise/regions.h"

#include <string.h>

#include "optimise/simplification.h"

static int add_region(gp_optimiser *o, int parent, gp_region region) {
  gp_region *above = &o->region[parent];
  region.parent = (uint16_t)parent;
  region.next_sibling = above->first_child;
  region.depth = above->depth + 1;
  region.branch_depth = above->branch_depth + (region.condition != 0);
  o->region[o->region_count] = region;
  return above->first_child = (uint16_t)o->region_count++;
}

// A branch that would be too deep joins the one around it. Half of the table is kept for loops,
// each of which takes at least two instructions.
static int side_of(gp_optimiser *o, int parent, gp_id condition, bool value) {
  for (int around = parent; around; around = o->region[around].parent) {
    if (o->region[around].condition == condition) return parent;
  }
  for (int side = o->region[parent].first_child; side; side = o->region[side].next_sibling) {
    if (o->region[side].condition == condition && o->region[side].value == value) return side;
  }
  if (o->region[parent].branch_depth == GP_MAX_BRANCH_DEPTH ||
      o->region_count >= GP_MAX_INSTRUCTIONS / 2)
    return parent;
  return add_region(o, parent, (gp_region){condition, value, .loop = o->region[parent].loop});
}

static int common_region(const gp_optimiser *o, int a, int b) {
  while (a != b) {
    int *deeper = o->region[a].depth > o->region[b].depth ? &a : &b;
    *deeper = o->region[*deeper].parent;
  }
  return a;
}

// An instruction never moves into a loop.
static void need(gp_optimiser *o, gp_id id, int region) {
  while (o->region[region].loop != o->loop_of[id]) region = o->region[region].parent;
  o->region_of[id] =
      (uint16_t)(o->region_of[id] ? common_region(o, o->region_of[id], region) : region);
}

// The region within `region` where the condition has that value. It takes a conjunction apart, so
// that loops on one path through a function share a region.
static int region_where(gp_optimiser *o, int region, gp_id condition, bool value, int depth) {
  const gp_program *program = &o->from->program;
  const gp_instruction *test = gp_old(o, condition);
  gp_id a = test->argument[0], b = test->argument[1], c = test->argument[2];
  if (gp_negated(program, condition)) return region_where(o, region, a, !value, depth);
  if (value && depth < GP_MAX_BRANCH_DEPTH) {
    bool is_choice = test->op == GP_OP_WHERE;
    if (test->op == GP_OP_BAND || (is_choice && gp_is_immediate(program, c, false)))
      return region_where(o, region_where(o, region, a, true, depth + 1), b, true, depth + 1);
    if (is_choice && gp_is_immediate(program, b, false))
      return region_where(o, region_where(o, region, a, false, depth + 1), c, true, depth + 1);
  }
  need(o, condition, region);
  return test->op == GP_OP_IMMEDIATE ? region : side_of(o, region, condition, value);
}

// A loop is needed wherever it is entered, even if its results are not, since it may run away.
static int place_loop(gp_optimiser *o, int around, gp_id loop) {
  gp_id enters = gp_old(o, loop)->argument[0];
  if (gp_old(o, loop)->op == GP_OP_LOOP) enters = gp_old(o, enters)->argument[0];
  o->region_of[loop] = (uint16_t)region_where(o, around, enters, true, 0);
  return add_region(o, o->region_of[loop], (gp_region){.loop = loop});
}

static void need_operands(gp_optimiser *o, gp_id id, int first) {
  const gp_instruction *instruction = gp_old(o, id);
  int region = o->region_of[id];
  for (int k = first; region && k < gp_operand_count(instruction); k++) {
    bool is_side = instruction->op == GP_OP_WHERE && k > 0;
    need(o, instruction->argument[k],
         is_side ? side_of(o, region, instruction->argument[0], k == 1) : region);
  }
}

static int body_around(const gp_optimiser *o, int region) {
  while (o->region[region].condition) region = o->region[region].parent;
  return region;
}

// Faults and the variables of loops are no guards: they say how far the function has come.
static unsigned guards_in(const gp_optimiser *o, gp_id id) {
  const gp_instruction *test = gp_old(o, id);
  if (test->type != GP_BOOL || o->from->is_uniform[id] || test->op >= GP_OP_VARIABLE) return 0;
  if (test->op >= GP_OP_CAST) return GP_OTHER_GUARD;
  gp_type type = gp_operand_type(&o->from->program, test);
  if (gp_is_integer(type))
    return test->op == GP_OP_LT || test->op == GP_OP_LE ? GP_ORDER_GUARD : GP_OTHER_GUARD;
  unsigned guards = 0;
  for (int k = 0; k < gp_operand_count(test); k++) guards |= o->guards[test->argument[k]];
  return guards;
}

// `for y = max(row - 1, 1), min(row + 1, H)` tests whether it has any iterations, but its bounds
// alone keep y in range.
static bool tests_clamped_loop(const gp_optimiser *o, gp_id id) {
  const gp_instruction *test = gp_old(o, id);
  return test->op == GP_OP_LE && gp_old(o, test->argument[0])->op == GP_OP_MAX &&
         gp_old(o, test->argument[1])->op == GP_OP_MIN;
}

static void find_regions(gp_optimiser *o, bool counts_effects) {
  const gp_program *program = &o->from->program;
  const gp_routine *load = &program->routine[GP_LOAD];
  memset(o->region_of, 0, program->length * sizeof *o->region_of);
  o->region[GP_WHOLE_ROUTINE] = (gp_region){0};
  o->region_count = GP_WHOLE_ROUTINE + 1;
  for (int k = 0; k < load->count; k++) need(o, load->result[k], GP_WHOLE_ROUTINE);
  if (load->fault) need(o, load->fault, GP_WHOLE_ROUTINE);
  int body = GP_WHOLE_ROUTINE;
  for (gp_id id = program->length - 1; id > 0; id--) {
    gp_op op = gp_old(o, id)->op;
    if (!o->last_use[id]) continue;
    if (gp_ends_loop(op)) body = place_loop(o, body, gp_old(o, id)->argument[0]);
    if (gp_starts_loop(op)) body = body_around(o, o->region_of[id]);
    if (gp_ends_loop(op) || op == GP_OP_ASSIGN || gp_is_leaf(op)) o->region_of[id] = (uint16_t)body;
    // It is emitted when its turn comes, and only its guard's conditions are sure to be known then.
    bool is_left_out = gp_is_ordered(op) && !counts_effects && op != GP_OP_REPORT;
    if (gp_is_ordered(op) && !is_left_out)
      need(o, id, region_where(o, body, gp_old(o, id)->argument[0], true, 0));
    need_operands(o, id, is_left_out);
  }
}

void gp_find_regions(gp_optimiser *o) { find_regions(o, true); }

// The guard of an effect has all the checks before it, on whichever paths. That says nothing about
// where they are expected to fail.
void gp_find_guards(gp_optimiser *o) {
  const gp_program *program = &o->from->program;
  find_regions(o, false);
  for (gp_id id = 1; id < program->length; id++)
    o->guards[id] = tests_clamped_loop(o, id) ? 0 : (uint8_t)guards_in(o, id);
}

unsigned gp_guards_of(const gp_optimiser *o, gp_id id, gp_id loop) {
  unsigned guards = 0;
  for (int at = o->region_of[id]; at && o->region[at].loop >= loop; at = o->region[at].parent) {
    if (o->region[at].condition) guards |= o->guards[o->region[at].condition];
  }
  return guards;
}
