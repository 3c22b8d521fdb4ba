// Puts each instruction inside the branches in which alone it is needed, so that an element does
// not pay for a side that it does not take.
//
// A branch waits until nothing else can be emitted without it, and then as much of it as possible
// is emitted at once. So it is mostly one IF, but a condition can get several.
#include "optimise/passes.h"
#include "optimise/regions.h"

typedef struct {
  gp_optimiser *o;
  gp_id *next_pending; // for each instruction, the next one of its region
  gp_id *start;        // for each open region, by its depth, the IF in `to`
  int open;            // the innermost region that is open in `to`
} scheduler;

static bool holds(const gp_optimiser *o, int outer, int region) {
  while (o->region[region].depth > o->region[outer].depth) region = o->region[region].parent;
  return region == outer;
}

static int child_towards(const gp_optimiser *o, int outer, int region) {
  while (o->region[region].parent != outer) region = o->region[region].parent;
  return region;
}

// Closes and opens branches until the region is the open one. It lies in the open loop's body.
static void move_to(scheduler *s, int region) {
  gp_optimiser *o = s->o;
  for (; !holds(o, s->open, region); s->open = o->region[s->open].parent)
    gp_append(o, (gp_instruction){GP_OP_END_IF, GP_BOOL, {s->start[o->region[s->open].depth]}});
  while (s->open != region) {
    s->open = child_towards(o, s->open, region);
    const gp_region *side = &o->region[s->open];
    s->start[side->depth] =
        gp_append(o, (gp_instruction){GP_OP_IF, GP_BOOL, {o->map[side->condition], side->value}});
  }
}

// The first operand that is not emitted yet, or 0.
static gp_id missing_operand(const gp_optimiser *o, gp_id id) {
  const gp_instruction *instruction = gp_old(o, id);
  for (int k = 0; k < gp_operand_count(instruction); k++) {
    if (!o->map[instruction->argument[k]]) return instruction->argument[k];
  }
  return 0;
}

static void emit(scheduler *s, gp_id id) {
  gp_optimiser *o = s->o;
  const gp_instruction *instruction = gp_old(o, id);
  move_to(s, o->region_of[id]);
  o->map[id] = gp_append(o, gp_renumber(*instruction, o->map));
  if (instruction->op == GP_OP_ASSIGN)
    o->to->program.code[o->map[instruction->argument[0]]].argument[1] = o->map[o->loop_of[id]];
}

static void emit_ready(scheduler *s, int region, gp_id end) {
  for (gp_id *link = &s->o->first_pending[region]; *link && *link < end;) {
    gp_id id = *link;
    if (missing_operand(s->o, id)) {
      link = &s->next_pending[id];
    } else {
      *link = s->next_pending[id];
      emit(s, id);
    }
  }
}

// Emits the region's instructions before `end`, as far as it can without those of outer regions.
static void emit_pending(scheduler *s, int region, gp_id end) {
  const gp_optimiser *o = s->o;
  for (;;) {
    emit_ready(s, region, end);
    gp_id first = o->first_pending[region];
    if (!first || first >= end) return;
    // Only a choice has operands in a branch, and its condition comes before them.
    for (gp_id operand; (operand = missing_operand(o, first));) {
      if (o->region[o->region_of[operand]].parent != region) return;
      emit_pending(s, o->region_of[operand], end);
      if (!o->map[operand]) return;
    }
  }
}

// Emits all that comes before an instruction on the way down to it, and then that.
static void emit_in_order(scheduler *s, int body, gp_id id) {
  emit_pending(s, body, id);
  for (int region = body; region != s->o->region_of[id];) {
    region = child_towards(s->o, region, s->o->region_of[id]);
    emit_pending(s, region, id);
  }
  emit_ready(s, s->o->region_of[id], id + 1);
}

static void list_pending(const scheduler *s) {
  gp_optimiser *o = s->o;
  for (int region = 0; region < o->region_count; region++) o->first_pending[region] = 0;
  for (gp_id id = o->from->program.length - 1; id > 0; id--) {
    if (!o->last_use[id]) continue;
    s->next_pending[id] = o->first_pending[o->region_of[id]];
    o->first_pending[o->region_of[id]] = id;
  }
}

// Loops and ordered instructions keep their order, so each is emitted as soon as it is reached.
void gp_form_branches(gp_optimiser *o) {
  gp_begin_pass(o);
  gp_find_regions(o);
  gp_id start[2 * GP_MAX_NESTING];
  scheduler s = {o, o->note[0], start, GP_WHOLE_ROUTINE};
  list_pending(&s);
  int body = GP_WHOLE_ROUTINE;
  GP_EACH_TO_COPY(o, id) {
    gp_op op = gp_old(o, id)->op;
    if (op == GP_OP_ASSIGN || gp_ends_loop(op)) {
      emit_pending(&s, body, id);
      emit_ready(&s, body, id + 1);
    }
    if (gp_starts_loop(op) || gp_is_ordered(op)) emit_in_order(&s, body, id);
    if (gp_starts_loop(op)) {
      s.open = body = o->region_of[gp_end_of_region(&o->from->program, id)];
    } else if (gp_ends_loop(op)) {
      s.open = body = o->region[body].parent;
      while (o->region[body].condition) body = o->region[body].parent;
    }
  }
  emit_pending(&s, body, o->from->program.length);
  move_to(&s, body);
  gp_end_pass(o);
}
