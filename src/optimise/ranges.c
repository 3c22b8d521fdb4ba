// Drops the checks that a call's numbers will probably rule out, and computes in 32 bits the
// integers that will probably fit. Each such step rests on an assumption, which the host tests
// before every launch. A call for which one fails gets the program as optimised without this pass.
//
// The low half of a sum or a product follows from the low halves of its operands. So only where a
// whole value counts, as in a comparison or a division, need anything be assumed.
#include <string.h>

#include "optimise/magnitudes.h"
#include "optimise/passes.h"
#include "optimise/regions.h"
#include "optimise/simplification.h"

// An offset in this range is below such a length exactly if its low half is, as a u32.
static const int64_t MAX_LENGTH = INT64_C(1) << 30;
static const int64_t LEAST_OFFSET = -(INT64_C(3) << 30), MOST_OFFSET = UINT32_MAX;

// These join a value's magnitude.
enum { IS_BOUNDS_CHECK = 256, IS_ASSUMED_TO_FIT = 512 };

static uint16_t *magnitude_of(gp_optimiser *o, gp_id id) { return &o->note[0][id]; }

static void assume(gp_optimiser *o, gp_id value, int64_t least, int64_t most) {
  if (o->assumption_count == GP_MAX_INSTRUCTIONS)
    o->has_overflowed = true;
  else
    o->assumption[o->assumption_count++] = (gp_assumption){value, least, most};
}

static bool is_wide(gp_type type) { return type == GP_I64 || type == GP_U64; }

// Low halves

static gp_id low_half(gp_optimiser *o, gp_id id) {
  return o->note[1][id] ? o->note[1][id] : gp_converted(o, o->map[id], GP_I32);
}

// Gathers uniform terms into one, so that `u[i - W]` takes one addition.
static gp_id sum(gp_optimiser *o, gp_id a, gp_id b) {
  const bool *is_uniform = o->to->is_uniform;
  gp_id varying = is_uniform[a] ? b : a, other = is_uniform[a] ? a : b;
  const gp_instruction inner = *gp_new(o, varying);
  if (!is_uniform[other] || inner.op != GP_OP_ADD || !is_uniform[inner.argument[1]])
    return gp_combined(o, GP_OP_ADD, varying, other);
  return gp_combined(o, GP_OP_ADD, inner.argument[0],
                     gp_combined(o, GP_OP_ADD, inner.argument[1], other));
}

// Gives 0 if the low half must be taken from the whole. A later pass drops those that go unused.
static gp_id compute_low_half(gp_optimiser *o, const gp_instruction *old) {
  gp_op op = old->op;
  const uint16_t *argument = old->argument;
  if (op == GP_OP_INDEX) return gp_value_of(o, op, GP_I32, 0, 0, 0);
  if (op == GP_OP_CAST) return o->note[1][argument[0]];
  bool is_choice = op == GP_OP_WHERE;
  if (!is_choice && op != GP_OP_ADD && op != GP_OP_SUB && op != GP_OP_MUL && op != GP_OP_BAND)
    return 0;
  gp_id a = low_half(o, argument[is_choice]), b = low_half(o, argument[is_choice + 1]);
  if (is_choice) return gp_value_of(o, op, GP_I32, o->map[argument[0]], a, b);
  if (op == GP_OP_SUB && o->to->is_uniform[b]) return sum(o, a, gp_combined(o, GP_OP_NEG, b, 0));
  return op == GP_OP_ADD ? sum(o, a, b) : gp_combined(o, op, a, b);
}

// Whole values

static gp_id assume_to_fit(gp_optimiser *o, gp_id id) {
  if (!(*magnitude_of(o, id) & IS_ASSUMED_TO_FIT)) assume(o, id, -INT32_MAX, INT32_MAX);
  *magnitude_of(o, id) |= IS_ASSUMED_TO_FIT;
  return low_half(o, id);
}

static bool needs_whole_values(const gp_instruction *old) {
  switch (old->op) {
  case GP_OP_CAST: return gp_is_float(old->type);
  case GP_OP_EQ:
  case GP_OP_NE:
  case GP_OP_LT:
  case GP_OP_LE:
  case GP_OP_MIN:
  case GP_OP_MAX:
  case GP_OP_ABS:
  case GP_OP_IDIV:
  case GP_OP_MOD:
  case GP_OP_SHR: return true;
  default: return false;
  }
}

static bool seems_to_fit(gp_optimiser *o, const gp_instruction *old) {
  for (int k = 0; k < gp_operand_count(old); k++) {
    gp_id operand = old->argument[k];
    if (!is_wide(gp_old(o, operand)->type) || !gp_seems_small(*magnitude_of(o, operand)))
      return false;
  }
  return true;
}

static gp_id narrow_operation(gp_optimiser *o, const gp_instruction *old) {
  gp_id operand[2] = {0};
  for (int k = 0; k < gp_operand_count(old); k++) {
    if (old->op == GP_OP_SHR) assume(o, old->argument[k], 0, INT32_MAX);
    operand[k] = assume_to_fit(o, old->argument[k]);
  }
  gp_type type = is_wide(old->type) ? GP_I32 : old->type;
  if (old->type == GP_U64 && (old->op == GP_OP_IDIV || old->op == GP_OP_MOD)) {
    type = GP_U32; // a division without signs takes half the instructions
    for (int k = 0; k < 2; k++) operand[k] = gp_converted(o, operand[k], type);
  }
  return gp_converted(o, gp_value_of(o, old->op, type, operand[0], operand[1], 0), old->type);
}

// Counters

// The only variables that seem small are the counters of LOOPs.
static bool is_narrow_counter(gp_optimiser *o, gp_id id) {
  return gp_old(o, id)->op == GP_OP_VARIABLE && gp_old(o, id)->type == GP_I64 &&
         gp_seems_small(*magnitude_of(o, id));
}

// The new variable is the counter's low half, and within the loop its whole value is a cast of
// that.
static gp_id convert_counter(gp_optimiser *o, gp_id id) {
  const gp_instruction *old = gp_old(o, id);
  gp_id start = old->op == GP_OP_LOOP ? id : old->argument[0];
  gp_id counter = old->op == GP_OP_VARIABLE ? id
                  : old->op == GP_OP_ASSIGN ? start
                                            : gp_old(o, start)->argument[2];
  if (!counter || !is_narrow_counter(o, counter)) return 0;
  gp_instruction copy = gp_renumber(*old, o->map);
  switch (old->op) {
  case GP_OP_VARIABLE:
    return o->note[1][id] = gp_append(
               o, (gp_instruction){old->op, GP_I32, {assume_to_fit(o, old->argument[0])}});
  case GP_OP_LOOP:
    assume_to_fit(o, gp_limit_of_counter(&o->from->program, counter));
    start = gp_append(o, copy);
    o->map[counter] = gp_converted(o, o->map[counter], GP_I64);
    return start;
  case GP_OP_ASSIGN:
    gp_assign(o, o->note[1][counter], low_half(o, old->argument[1]));
    return o->map[counter];
  default: copy.argument[2] = low_half(o, old->argument[2]); return gp_end_loop(o, copy);
  }
}

// Reads and their checks

// The value that was cast to give an offset, since it may be negative.
static gp_id signed_source(const gp_optimiser *o, gp_id offset) {
  const gp_instruction *cast = gp_old(o, offset);
  bool is_cast = cast->op == GP_OP_CAST && gp_is_integer(gp_old(o, cast->argument[0])->type);
  return is_cast ? cast->argument[0] : offset;
}

static bool has_narrow_offset(gp_optimiser *o, gp_id offset) {
  unsigned magnitude = *magnitude_of(o, offset);
  return !o->from->is_uniform[offset] && (gp_is_bounded(magnitude) || magnitude & GP_FROM_32_BITS);
}

static gp_id narrow_length(gp_optimiser *o, gp_id length) {
  assume(o, length, 0, MAX_LENGTH);
  return gp_converted(o, o->map[length], GP_U32);
}

static gp_id narrow_offset(gp_optimiser *o, gp_id offset) {
  assume(o, signed_source(o, offset), LEAST_OFFSET, MOST_OFFSET);
  return gp_converted(o, low_half(o, offset), GP_U32);
}

static bool is_assumed_inside(const gp_optimiser *o, gp_id offset, gp_id length) {
  for (int k = 0; k < o->assumption_count; k++) {
    const gp_instruction *test = gp_old(o, o->assumption[k].value);
    if (test->op == GP_OP_LE && test->argument[0] == length && test->argument[1] == offset)
      return true;
  }
  return false;
}

// A GPU also runs a program without loops on elements past the end, so its reads stay guarded.
static gp_id convert_read(gp_optimiser *o, gp_id id) {
  const gp_instruction *old = gp_old(o, id);
  gp_id offset = old->argument[0], length = old->argument[1];
  gp_id first = old->op == GP_OP_READ ? gp_first_offset(&o->from->program, id) : 0;
  bool is_inside =
      old->op == GP_OP_READ || (o->from->program.has_loops && is_assumed_inside(o, offset, length));
  if (first) {
    first = gp_converted(o, low_half(o, first), GP_U32);
    offset = gp_combined(o, GP_OP_ADD, first, o->map[o->loop_of[id]]);
  } else if (is_inside) {
    offset = gp_converted(o, low_half(o, offset), GP_U32);
  } else if (has_narrow_offset(o, offset)) {
    offset = narrow_offset(o, offset);
  } else {
    return 0;
  }
  return gp_value_of(o, is_inside ? GP_OP_READ : GP_OP_AT, old->type, offset,
                     narrow_length(o, length), old->argument[2]);
}

static gp_id convert_ordered_read(gp_optimiser *o, const gp_instruction *old) {
  if (!has_narrow_offset(o, old->argument[1])) return 0;
  gp_instruction copy = gp_renumber(*old, o->map);
  copy.argument[1] = narrow_offset(o, old->argument[1]);
  copy.argument[2] = narrow_length(o, old->argument[2]);
  return gp_append(o, copy);
}

// The comparison of an offset with a length that an unlikely condition consists of, or 0.
static gp_id bounds_check_in(const gp_optimiser *o, gp_id condition) {
  const gp_instruction *test = gp_old(o, condition);
  if (test->op == GP_OP_BAND) return bounds_check_in(o, test->argument[1]);
  bool is_check = test->op == GP_OP_LE && gp_old(o, test->argument[0])->type == GP_U64;
  return is_check && o->from->is_uniform[test->argument[0]] ? condition : 0;
}

// Only a condition that would hardly be left in doubt unless the call faults.
static bool seems_impossible(gp_optimiser *o, gp_id unlikely) {
  gp_id condition = gp_old(o, unlikely)->argument[0], check = bounds_check_in(o, condition);
  if (o->from->is_uniform[condition]) return true;
  unsigned magnitude = check ? *magnitude_of(o, gp_old(o, check)->argument[1]) : 0;
  return gp_is_bounded(magnitude) && magnitude & GP_TIGHT && !gp_guards_of(o, unlikely, 0);
}

// Gives 0 for an instruction that stays as it is.
static gp_id convert(gp_optimiser *o, gp_id id) {
  const gp_instruction *old = gp_old(o, id);
  if (old->op == GP_OP_UNLIKELY && seems_impossible(o, id)) {
    assume(o, old->argument[0], false, false);
    return gp_small_integer(o, GP_BOOL, false);
  }
  if (gp_reads_table(old->op)) return convert_read(o, id);
  if (old->op == GP_OP_ORDERED_READ) return convert_ordered_read(o, old);
  if (old->op >= GP_OP_VARIABLE && old->op <= GP_OP_REPEAT) return convert_counter(o, id);
  if (o->from->is_uniform[id]) return 0;
  if (old->op == GP_OP_CAST && old->type == GP_U32 && is_wide(gp_old(o, old->argument[0])->type))
    return gp_converted(o, low_half(o, old->argument[0]), GP_U32);
  if (*magnitude_of(o, id) & IS_BOUNDS_CHECK) {
    if (!has_narrow_offset(o, old->argument[1])) return 0;
    gp_id length = narrow_length(o, old->argument[0]);
    return gp_compared(o, GP_OP_LE, length, narrow_offset(o, old->argument[1]));
  }
  return needs_whole_values(old) && seems_to_fit(o, old) ? narrow_operation(o, old) : 0;
}

void gp_use_ranges(gp_optimiser *o) {
  gp_begin_pass(o);
  memcpy(&o->analysed, &o->from->program, gp_program_size(&o->from->program));
  gp_find_guards(o);
  gp_guess_magnitudes(o, o->note[0]);
  GP_EACH_TO_COPY(o, id) {
    if (gp_old(o, id)->op == GP_OP_UNLIKELY)
      *magnitude_of(o, bounds_check_in(o, gp_old(o, id)->argument[0])) |= IS_BOUNDS_CHECK;
  }
  GP_EACH_TO_COPY(o, id) {
    o->map[id] = convert(o, id);
    if (o->map[id]) continue;
    gp_copy_instruction(o, id);
    if (is_wide(gp_old(o, id)->type) && !o->from->is_uniform[id])
      o->note[1][id] = compute_low_half(o, gp_old(o, id));
  }
  gp_end_pass(o);
}
