// Each rule shortens the stretch until its result is a ramp there. One element always is.
#include "backend/cpu/plan/ramps.h"

#include "common/quotient.h"

typedef gp_wide_integer wide;

bool gp_keeps_ramps(const gp_program *program, const gp_instruction *instruction) {
  if (gp_is_float(instruction->type)) return false;
  switch (instruction->op) {
  case GP_OP_INDEX:
  case GP_OP_CONSTANT:
  case GP_OP_IMMEDIATE:
  case GP_OP_ADD:
  case GP_OP_SUB:
  case GP_OP_MUL:
  case GP_OP_QUOTIENT:
  case GP_OP_MIN:
  case GP_OP_MAX:
  case GP_OP_EQ:
  case GP_OP_NE:
  case GP_OP_LT:
  case GP_OP_LE:
  case GP_OP_WHERE:
  case GP_OP_BAND: return true;
  case GP_OP_SHR: return gp_is_constant(program->code[instruction->argument[1]].op);
  case GP_OP_CAST: return instruction->type != GP_BOOL;
  case GP_OP_BOR:
  case GP_OP_BXOR: return instruction->type == GP_BOOL;
  default: return false;
  }
}

static wide wrapped(gp_type type, uint64_t bits) {
  unsigned unused = 64 - 8 * (unsigned)gp_type_size(type);
  return gp_is_signed(type) ? (wide)((int64_t)(bits << unused) >> unused)
                            : (wide)(bits << unused >> unused);
}

static gp_ramp flat(wide value) { return (gp_ramp){value, 0}; }
static uint64_t bits_at(gp_ramp a, size_t k) { return (uint64_t)a.first + (uint64_t)a.step * k; }

// Keeps the elements that lie at most `room` from the first, which is a step apart from the next.
static void shorten(size_t *length, wide room, int64_t step) {
  wide stride = step < 0 ? -(wide)step : step;
  if (stride * (wide)(*length - 1) > room) *length = (size_t)(room / stride) + 1;
}

// The stretch ends where the arithmetic would wrap around.
static gp_ramp within_type(gp_type type, uint64_t first, uint64_t step, size_t *length) {
  gp_ramp a = {wrapped(type, first), (int64_t)step};
  wide values = (wide)1 << 8 * gp_type_size(type), least = gp_is_signed(type) ? -values / 2 : 0;
  if (a.step) shorten(length, a.step > 0 ? least + values - 1 - a.first : a.first - least, a.step);
  return a;
}

// The sign of a - b, which the stretch keeps.
static int compare(gp_ramp a, gp_ramp b, size_t *length) {
  wide difference = a.first - b.first;
  int64_t step;
  if (__builtin_sub_overflow(a.step, b.step, &step) || (step && difference == 0))
    *length = 1;
  else if (step && (difference < 0) == (step > 0))
    shorten(length, (difference < 0 ? -difference : difference) - 1, step);
  return (difference > 0) - (difference < 0);
}

static uint64_t divided(const gp_instruction *division, uint64_t n, uint64_t b, uint64_t c) {
#define DIVIDED(TYPE, T)                                                                           \
  case GP_##TYPE:                                                                                  \
    return (uint64_t)(division->op == GP_OP_SHR                                                    \
                          ? gp_shr_##T((gp_##T)n, (gp_##T)b)                                       \
                          : gp_quotient_##T((gp_##T)n, (gp_##T)b, (gp_##T)c));
  switch (division->type) {
    DIVIDED(I32, i32)
    DIVIDED(U32, u32)
    DIVIDED(I64, i64)
  default: DIVIDED(U64, u64)
  }
}

// A quotient is monotonic, so bisection finds where it first changes. A shift is so only if it goes
// to the right, and its operand is not negative.
static gp_ramp quotient(const gp_instruction *division, gp_ramp a, gp_ramp b, gp_ramp c,
                        size_t *length) {
  if (division->op == GP_OP_SHR && (compare(a, flat(0), length) < 0 || b.first < 0 || b.first > 64))
    *length = 1;
  uint64_t first = divided(division, bits_at(a, 0), bits_at(b, 0), bits_at(c, 0));
  for (size_t same = 1, tried = *length; same < *length; tried = (same + *length + 1) / 2) {
    if (divided(division, bits_at(a, tried - 1), bits_at(b, 0), bits_at(c, 0)) == first)
      same = tried;
    else
      *length = tried - 1;
  }
  return flat(wrapped(division->type, first));
}

// A mask of the low bits takes a remainder.
static gp_ramp masked(gp_type type, gp_ramp a, gp_ramp mask, size_t *length) {
  gp_ramp low = {wrapped(type, bits_at(a, 0) & bits_at(mask, 0)), a.step};
  bool is_remainder = !mask.step && mask.first > 0 && !(mask.first & (mask.first + 1));
  if (is_remainder && a.step)
    shorten(length, a.step > 0 ? mask.first - low.first : low.first, a.step);
  if (!is_remainder && (a.step || mask.step)) *length = 1;
  return low;
}

static gp_ramp apply(const gp_instruction *operation, gp_ramp a, gp_ramp b, gp_ramp c,
                     size_t *length) {
  gp_type type = operation->type;
  uint64_t x = bits_at(a, 0), y = bits_at(b, 0), dx = (uint64_t)a.step, dy = (uint64_t)b.step;
  switch (operation->op) {
  case GP_OP_CAST: return within_type(type, x, dx, length);
  case GP_OP_ADD: return within_type(type, x + y, dx + dy, length);
  case GP_OP_SUB: return within_type(type, x - y, dx - dy, length);
  case GP_OP_MUL:
    if (dx && dy) *length = 1;
    return within_type(type, x * y, dx * y + x * dy, length);
  case GP_OP_SHR:
  case GP_OP_QUOTIENT: return quotient(operation, a, b, c, length);
  case GP_OP_MIN: return compare(a, b, length) < 0 ? a : b;
  case GP_OP_MAX: return compare(a, b, length) > 0 ? a : b;
  case GP_OP_EQ: return flat(compare(a, b, length) == 0);
  case GP_OP_NE: return flat(compare(a, b, length) != 0);
  case GP_OP_LT: return flat(compare(a, b, length) < 0);
  case GP_OP_LE: return flat(compare(a, b, length) <= 0);
  case GP_OP_BAND: return masked(type, a, b, length);
  case GP_OP_BOR: return flat(x | y);
  case GP_OP_BXOR: return flat(x ^ y);
  default: return x ? b : c;
  }
}

size_t gp_follow_ramps(const gp_instruction *code, int count, const gp_value *constant,
                       int64_t first, size_t most, gp_ramp *ramp) {
  for (int k = 0; k < count; k++) {
    const uint16_t *argument = code[k].argument;
    switch (code[k].op) {
    case GP_OP_INDEX: ramp[k] = within_type(code[k].type, (uint64_t)first + 1, 1, &most); break;
    case GP_OP_CONSTANT: ramp[k] = flat(wrapped(code[k].type, constant[argument[0]].u64)); break;
    case GP_OP_IMMEDIATE: ramp[k] = flat(argument[0]); break;
    default:
      ramp[k] = apply(&code[k], ramp[argument[0]], ramp[argument[1]], ramp[argument[2]], &most);
    }
  }
  return most;
}
