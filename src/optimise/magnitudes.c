// One rule for each operation that optimise/intervals.c can bound.
#include "optimise/magnitudes.h"

#include "optimise/simplification.h"

enum { KNOWN = GP_BOUNDED | GP_TIGHT };

static unsigned of_both(unsigned a, unsigned b) {
  return gp_is_bounded(a & b) ? (a & b & KNOWN) | ((a | b) & GP_MAYBE_HASH) : 0;
}

// A minimum has an upper bound if either operand has, which is how a clamp bounds any data.
static unsigned of_extreme(unsigned a, unsigned b, unsigned bounded_by_either) {
  unsigned bounds = (a & b & GP_BOUNDED) | ((a | b) & bounded_by_either);
  return bounds | ((a | b) & (GP_TIGHT | GP_MAYBE_HASH));
}

static unsigned of_data(gp_type type) {
  size_t size = gp_type_size(type);
  return gp_is_float(type) || size > 4 ? 0 : size == 4 ? GP_FROM_32_BITS : GP_BOUNDED;
}

static unsigned of_operation(const gp_optimiser *o, const gp_instruction *operation,
                             const uint16_t *magnitude) {
  const uint16_t *argument = operation->argument;
  int count = gp_operand_count(operation);
  unsigned a = count > 0 ? magnitude[argument[0]] : 0, b = count > 1 ? magnitude[argument[1]] : 0;
  bool by_uniform = count > 1 && o->from->is_uniform[argument[1]];
  bool with_uniform = by_uniform || (count > 1 && o->from->is_uniform[argument[0]]);
  switch (operation->op) {
  case GP_OP_INDEX: return KNOWN;
  case GP_OP_CAST: return a;
  case GP_OP_NEG:
  case GP_OP_ABS: return of_both(a, a);
  case GP_OP_ADD: return of_both(a, b);
  case GP_OP_SUB: // two values that vary may vary together
    if (a == GP_FROM_32_BITS && gp_is_immediate(&o->from->program, argument[1], 1)) return a;
    return of_both(a, b) & ~(with_uniform ? 0 : GP_TIGHT);
  case GP_OP_SHL: return by_uniform ? of_both(a | GP_MAYBE_HASH, b) : 0;
  case GP_OP_MUL: return of_both(a | GP_MAYBE_HASH, b);
  case GP_OP_SHR:
  case GP_OP_IDIV: return by_uniform ? of_both(a, b) : 0;
  case GP_OP_MOD: return by_uniform ? KNOWN | (gp_seems_small(a) ? 0 : GP_MAYBE_HASH) : 0;
  case GP_OP_BAND:
    return with_uniform ? KNOWN | (gp_seems_small(of_both(a, b)) ? 0 : GP_MAYBE_HASH) : 0;
  case GP_OP_MIN: return of_extreme(a, b, GP_HAS_MOST);
  case GP_OP_MAX: return of_extreme(a, b, GP_HAS_LEAST);
  case GP_OP_WHERE: return of_both(b, magnitude[argument[2]]) & ~GP_TIGHT;
  default: return 0;
  }
}

static unsigned of_value(const gp_optimiser *o, gp_id id, const uint16_t *magnitude) {
  const gp_instruction *instruction = gp_old(o, id);
  if (instruction->op == GP_OP_FOR) {
    gp_id count = gp_iterations_of(&o->from->program, id);
    return o->from->is_uniform[count] ? KNOWN : of_both(magnitude[count], KNOWN) & ~GP_TIGHT;
  }
  if (!gp_is_integer(instruction->type)) return 0;
  if (o->from->is_uniform[id]) return KNOWN;
  unsigned found = of_operation(o, instruction, magnitude);
  bool is_bounded_by_type = gp_type_size(instruction->type) <= 4 && !(found & GP_BOUNDED);
  return is_bounded_by_type ? of_data(instruction->type) : found;
}

void gp_guess_magnitudes(const gp_optimiser *o, uint16_t *magnitude) {
  for (gp_id id = 1; id < o->from->program.length; id++) {
    magnitude[id] = (uint16_t)of_value(o, id, magnitude);
    gp_id counter = gp_old(o, id)->op == GP_OP_LOOP ? gp_old(o, id)->argument[2] : 0;
    gp_id limit = counter ? gp_limit_of_counter(&o->from->program, counter) : 0;
    unsigned bounds =
        limit ? of_both(magnitude[gp_old(o, counter)->argument[0]], magnitude[limit]) : 0;
    if (bounds) magnitude[counter] = (uint16_t)bounds;
  }
}
