// Hoists bounds checks out of counted loops. If an offset moves evenly with the counter, and is
// inside its table in the first and the last iteration, then it is so in all.
//
// Each such loop gets two versions. A FOR without those checks runs where they all hold, and
// elsewhere the loop runs as it was, so it faults or not exactly as before.
#include "optimise/counted_loops.h"
#include "optimise/passes.h"
#include "optimise/regions.h"
#include "optimise/simplification.h"

// A FOR's counter and any factor of it move by less than 2^30, so their product cannot wrap around.
enum { MAX_DISTANCE_BITS = 30, MAX_CHECKS = 32, MAX_OFFSET_OPERATIONS = 8 };

// A check whose offset is computed from the counter, through operations with invariants.
typedef struct {
  gp_id offset, length;
  gp_id factor;     // by which the counter is multiplied, or 0
  bool is_reversed; // the counter is subtracted
  bool is_narrow;   // some of the arithmetic is in 32 bits, so it could wrap around
  gp_id first;      // in `to`: the first iteration's offset, if each next one is 1 more; or else 0
} check;

typedef struct {
  gp_optimiser *o;
  gp_counted_loop loop;
  int check_count;
  check check[MAX_CHECKS];
} hoister;

// The operand through which an operation depends on the counter, if it does so through one alone.
static int moving_operand(const hoister *h, const gp_instruction *operation) {
  if (operation->op == GP_OP_CAST || gp_is_invariant(h->o, &h->loop, operation->argument[1]))
    return 0;
  return gp_is_invariant(h->o, &h->loop, operation->argument[0]) ? 1 : -1;
}

static bool follow_offset(const hoister *h, check *c) {
  gp_id id = c->offset;
  for (int count = 0; id != h->loop.counter; count++) {
    const gp_instruction *operation = gp_old(h->o, id);
    gp_op op = operation->op;
    bool is_wide = gp_type_size(operation->type) == sizeof(int64_t);
    bool is_linear = op == GP_OP_ADD || op == GP_OP_SUB || (op == GP_OP_MUL && !c->factor) ||
                     (op == GP_OP_CAST && is_wide);
    if (!is_linear || !gp_is_integer(operation->type) || count == MAX_OFFSET_OPERATIONS)
      return false;
    int moving = moving_operand(h, operation);
    if (moving < 0) return false;
    if (op == GP_OP_MUL) c->factor = operation->argument[!moving];
    c->is_reversed |= op == GP_OP_SUB && moving == 1;
    c->is_narrow |= !is_wide;
    id = operation->argument[moving];
  }
  return !c->is_narrow || !(c->factor || c->is_reversed);
}

static void find_checks(hoister *h) {
  const gp_optimiser *o = h->o;
  for (gp_id id = h->loop.start; id < h->loop.end && h->check_count < MAX_CHECKS; id++) {
    if (!o->last_use[id] || gp_old(o, id)->op != GP_OP_UNLIKELY) continue;
    const gp_instruction *test = gp_old(o, gp_old(o, id)->argument[0]);
    check c = {.offset = test->argument[1], .length = test->argument[0]};
    if (test->op == GP_OP_LE && gp_is_invariant(o, &h->loop, c.length) && follow_offset(h, &c) &&
        !(gp_guards_of(o, id, h->loop.start) & GP_ORDER_GUARD))
      h->check[h->check_count++] = c;
  }
}

static const check *find_check(const hoister *h, gp_id offset, gp_id length) {
  for (const check *c = h->check; c < h->check + h->check_count; c++) {
    if (c->offset == offset && c->length == length) return c;
  }
  return NULL;
}

// What the value `id` of an offset's arithmetic is when the counter has the given value.
static gp_id value_at(const hoister *h, gp_id id, gp_id counter) {
  if (id == h->loop.counter) return counter;
  gp_instruction copy = gp_renumber(*gp_old(h->o, id), h->o->map);
  int moving = moving_operand(h, gp_old(h->o, id));
  copy.argument[moving] = value_at(h, gp_old(h->o, id)->argument[moving], counter);
  return gp_value_of(h->o, copy.op, copy.type, copy.argument[0], copy.argument[1], 0);
}

static gp_id first_counter(const hoister *h) {
  return h->o->map[gp_old(h->o, h->loop.counter)->argument[0]];
}

static gp_id counter_in(const hoister *h, gp_id iteration) {
  gp_optimiser *o = h->o;
  gp_id moved = gp_converted(o, iteration, gp_old(o, h->loop.counter)->type);
  if (h->loop.step) moved = gp_combined(o, GP_OP_MUL, moved, o->map[h->loop.step]);
  return gp_combined(o, GP_OP_ADD, first_counter(h), moved);
}

// The reasons for which the FOR may not run, gathered as a bool of `to`.
typedef struct {
  gp_optimiser *o;
  gp_id applies; // a bool. Where it is false, no reason counts
  gp_id any;
} objections;

static void object_if(objections *all, gp_id condition) {
  gp_optimiser *o = all->o;
  condition = gp_combined(o, GP_OP_BAND, all->applies, condition);
  all->any =
      gp_combined(o, GP_OP_BOR, all->any, gp_value_of(o, GP_OP_UNLIKELY, GP_BOOL, condition, 0, 0));
}

static void object_unless_below(objections *all, gp_id value, gp_id bound) {
  object_if(all, gp_compared(all->o, GP_OP_LE, bound, gp_converted(all->o, value, GP_U64)));
}

static void object_unless_short(objections *all, gp_id distance) {
  gp_id one = gp_small_integer(all->o, GP_U64, 1);
  gp_id bits = gp_small_integer(all->o, GP_U64, MAX_DISTANCE_BITS);
  object_unless_below(all, distance, gp_combined(all->o, GP_OP_SHL, one, bits));
}

static gp_id wide_difference(gp_optimiser *o, gp_id a, gp_id b) {
  a = gp_converted(o, a, GP_I64);
  return gp_combined(o, GP_OP_SUB, a, gp_converted(o, b, GP_I64));
}

// Gives the number of the last iteration, as an i64. A loop that no element enters raises no
// objection, so that it needs no other kernel.
static gp_id find_last_iteration(const hoister *h, objections *all) {
  gp_optimiser *o = h->o;
  gp_id first = first_counter(h), limit = o->map[h->loop.limit];
  gp_id low = h->loop.falls ? limit : first, high = h->loop.falls ? first : limit;
  gp_id has_iterations = gp_compared(o, GP_OP_LE, low, high);
  if (!h->loop.step && o->to->is_uniform[has_iterations]) all->applies = has_iterations;
  gp_id distance = wide_difference(o, high, low);
  object_unless_short(all, distance);
  if (!h->loop.step) return distance;
  gp_id stride = gp_converted(o, o->map[h->loop.step], GP_I64);
  if (h->loop.falls) stride = gp_combined(o, GP_OP_NEG, stride, 0);
  object_if(all, gp_compared(o, GP_OP_LE, stride, gp_small_integer(o, GP_I64, 0)));
  object_if(all, gp_not(o, has_iterations));
  return gp_combined(o, GP_OP_IDIV, distance, stride);
}

// Checks of one offset in several tables become one, in the shortest of them.
static void hoist_check(hoister *h, check *c, gp_id last_counter, objections *all) {
  gp_optimiser *o = h->o;
  gp_id first = value_at(h, c->offset, first_counter(h)), length = o->map[c->length];
  if (!h->loop.step && !c->factor && !c->is_reversed) c->first = first;
  for (const check *other = h->check; other < h->check + h->check_count; other++) {
    if (other->offset == c->offset && other < c) return;
    if (other->offset == c->offset && other > c)
      length = gp_combined(o, GP_OP_MIN, length, o->map[other->length]);
  }
  gp_id last = value_at(h, c->offset, last_counter);
  object_unless_below(all, first, length);
  object_unless_below(all, last, length);
  if (c->factor)
    object_unless_short(all,
                        gp_combined(o, GP_OP_ABS, gp_converted(o, o->map[c->factor], GP_I64), 0));
  if (!c->is_narrow) return;
  gp_id moved = wide_difference(o, last, first);
  object_if(all,
            gp_compared(o, GP_OP_NE, moved, wide_difference(o, last_counter, first_counter(h))));
}

#define EACH_VARIABLE(h, variable)                                                                 \
  for (gp_id at = (h)->loop.start, variable; at < (h)->loop.end; at++)                             \
    if ((h)->o->last_use[at] && gp_old((h)->o, at)->op == GP_OP_ASSIGN &&                          \
        (variable = gp_old((h)->o, at)->argument[0]))

static void declare(gp_optimiser *o, gp_id variable, gp_id initial) {
  const gp_instruction *old = gp_old(o, variable);
  o->map[variable] =
      gp_append(o, (gp_instruction){old->op, old->type, {initial, 0, old->argument[2]}});
}

static void copy_without_checks(const hoister *h, gp_id id, gp_id iteration) {
  gp_optimiser *o = h->o;
  const gp_instruction *old = gp_old(o, id);
  gp_id a = old->argument[0], b = old->argument[1];
  const check *read = old->op == GP_OP_AT ? find_check(h, a, b) : NULL;
  if (read) {
    gp_id offset = read->first
                       ? gp_combined(o, GP_OP_ADD, read->first, gp_converted(o, iteration, GP_U64))
                       : o->map[a];
    o->map[id] = gp_value_of(o, GP_OP_READ, old->type, offset, o->map[b], old->argument[2]);
  } else if (old->op == GP_OP_LE && find_check(h, b, a)) {
    o->map[id] = gp_small_integer(o, GP_BOOL, false);
  } else if (old->op != GP_OP_ASSIGN || (a != h->loop.counter && a != h->loop.active)) {
    gp_copy_instruction(o, id);
  }
}

// After any other fault it goes on, which is harmless, and saves a test in each iteration.
static void emit_counted_version(const hoister *h, gp_id enters, gp_id last_iteration) {
  gp_optimiser *o = h->o;
  const gp_counted_loop *loop = &h->loop;
  gp_id count = gp_combined(o, GP_OP_ADD, last_iteration, gp_small_integer(o, GP_I64, 1));
  count = gp_converted(o, count, GP_U32);
  EACH_VARIABLE(h, variable) declare(o, variable, o->map[gp_old(o, variable)->argument[0]]);
  uint16_t site = (uint16_t)gp_runaway_site(&o->from->program, loop->start);
  gp_id start = gp_append(o, (gp_instruction){GP_OP_FOR, GP_U32, {enters, count, site}});
  // Only the guards of ordered instructions read this.
  o->map[loop->active] =
      loop->fault ? gp_not(o, o->map[loop->fault]) : gp_small_integer(o, GP_BOOL, true);
  o->map[loop->counter] = counter_in(h, start);
  for (gp_id id = loop->start + 1; id < loop->end; id++) {
    if (o->last_use[id]) copy_without_checks(h, id, start);
  }
  gp_end_loop(o, (gp_instruction){GP_OP_END_FOR, GP_BOOL, {start, o->map[loop->fault], 1}});
  for (gp_id id = loop->start + 1; id < loop->end; id++) o->map[id] = 0;
}

// Emits the FOR, and new variables for the loop as it was. Those that are read after the loop start
// with the FOR's results.
static void add_version(hoister *h) {
  gp_optimiser *o = h->o;
  objections all = {o, gp_small_integer(o, GP_BOOL, true), gp_small_integer(o, GP_BOOL, false)};
  gp_id last_iteration = find_last_iteration(h, &all);
  gp_id last_counter = h->loop.step ? counter_in(h, last_iteration) : o->map[h->loop.limit];
  for (int k = 0; k < h->check_count; k++) hoist_check(h, &h->check[k], last_counter, &all);
  gp_id enters = o->map[gp_old(o, h->loop.active)->argument[0]];
  emit_counted_version(h, gp_combined(o, GP_OP_BAND, enters, gp_not(o, all.any)), last_iteration);
  enters = gp_combined(o, GP_OP_BAND, enters, all.any);
  EACH_VARIABLE(h, variable) {
    bool is_result = o->last_use[variable] > h->loop.end;
    gp_id initial = o->map[is_result ? variable : gp_old(o, variable)->argument[0]];
    declare(o, variable, variable == h->loop.active ? enters : initial);
  }
}

// A second version is not worth its time to compile if it saves no check, and both would remain.
static bool gains_by_version(const hoister *h) {
  const bool *is_uniform = h->o->from->is_uniform;
  gp_id first = gp_old(h->o, h->loop.counter)->argument[0];
  return h->o->last_use[h->loop.counter] <= h->loop.end &&
         (h->check_count > 0 || (is_uniform[first] && is_uniform[h->loop.limit]));
}

void gp_hoist_bounds_checks(gp_optimiser *o) {
  gp_begin_pass(o);
  gp_find_guards(o);
  GP_EACH_TO_COPY(o, id) {
    hoister h = {.o = o};
    if (gp_find_counted_loop(o, id, &h.loop)) {
      find_checks(&h);
      if (gains_by_version(&h)) add_version(&h);
    }
    gp_copy_instruction(o, id);
  }
  gp_end_pass(o);
}
