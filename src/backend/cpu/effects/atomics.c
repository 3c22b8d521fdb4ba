// A locked instruction takes many times as long as a plain one, so a thread that has a table to
// itself uses none. Nothing needs ordering, since the threads are joined before anyone reads a
// result.
#include "backend/cpu/effects/atomics.h"

#include <math.h>

#include "backend/cpu/effects/exact_sums.h"
#include "backend/cpu/sizes.h"
#include "common/float_sum.h"
#include "common/scalar.h"

// clang-format off
#define EACH_INTEGER(X, ...) \
  X(BOOL, boolean, __VA_ARGS__) X(I8, i8, __VA_ARGS__) X(U8, u8, __VA_ARGS__) \
  X(I16, i16, __VA_ARGS__) X(U16, u16, __VA_ARGS__) X(I32, i32, __VA_ARGS__) \
  X(U32, u32, __VA_ARGS__) X(I64, i64, __VA_ARGS__) X(U64, u64, __VA_ARGS__)
#define EACH_FLOAT(X, ...) X(F32, f32, __VA_ARGS__) X(F64, f64, __VA_ARGS__)

// X(TYPE, T, the atomic, its result for a and b)
#define ATOMICS(X) \
  EACH_INTEGER(X, ADD, WRAPPING_SUM) EACH_FLOAT(X, ADD, PRIMITIVE_add) \
  EACH_INTEGER(X, MIN, PRIMITIVE_min) EACH_FLOAT(X, MIN, FLOAT_min) \
  EACH_INTEGER(X, MAX, PRIMITIVE_max) EACH_FLOAT(X, MAX, FLOAT_max) \
  EACH_INTEGER(X, BAND, PRIMITIVE_band) EACH_INTEGER(X, BOR, PRIMITIVE_bor) \
  EACH_INTEGER(X, BXOR, PRIMITIVE_bxor)
// clang-format on
#define WRAPPING_SUM(T, a, b) (gp_##T)((uint64_t)(a) + (uint64_t)(b))
#define PRIMITIVE_add(T, a, b) gp_add_##T(a, b)
#define PRIMITIVE_min(T, a, b) gp_min_##T(a, b)
#define PRIMITIVE_max(T, a, b) gp_max_##T(a, b)
// Any NaN among the terms gives one and the same NaN, so that its bits do not depend on their
// order.
#define FLOAT_min(T, a, b) (isnan(b) ? (gp_##T)NAN : isnan(a) ? (a) : gp_min_##T(a, b))
#define FLOAT_max(T, a, b) (isnan(b) ? (gp_##T)NAN : isnan(a) ? (a) : gp_max_##T(a, b))
#define PRIMITIVE_band(T, a, b) gp_band_##T(a, b)
#define PRIMITIVE_bor(T, a, b) gp_bor_##T(a, b)
#define PRIMITIVE_bxor(T, a, b) gp_bxor_##T(a, b)

// A shared element is not written if it would stay as it is, as a minimum mostly does.
#define DEFINE(TYPE, T, OP, RESULT)                                                                \
  static void update_##OP##_##T(void *table, bool is_shared, gp_ordered_operands o) {              \
    GP_EACH_GUARDED(&o, i) {                                                                       \
      gp_##T *element = (gp_##T *)table + gp_offset_of(&o, i), former, wanted;                     \
      __atomic_load(element, &former, __ATOMIC_RELAXED);                                           \
      do {                                                                                         \
        wanted = RESULT(T, former, ((const gp_##T *)o.third)[i]);                                  \
      } while (is_shared && gp_to_bits_##T(wanted) != gp_to_bits_##T(former) &&                    \
               !__atomic_compare_exchange(element, &former, &wanted, true, __ATOMIC_RELAXED,       \
                                          __ATOMIC_RELAXED));                                      \
      if (!is_shared) *element = wanted;                                                           \
      ((gp_##T *)o.out)[i] = former;                                                               \
    }                                                                                              \
  }                                                                                                \
  static void combine_##OP##_##T(void *to, const void *from, size_t count) {                       \
    for (size_t i = 0; i < count; i++)                                                             \
      ((gp_##T *)to)[i] = RESULT(T, ((gp_##T *)to)[i], ((const gp_##T *)from)[i]);                 \
  }
ATOMICS(DEFINE) // NOLINT(bugprone-macro-parentheses)

#define LIST(TYPE, T, OP, RESULT)                                                                  \
  [GP_OP_ATOMIC_##OP - GP_OP_ATOMIC_ADD][GP_##TYPE] = {update_##OP##_##T, combine_##OP##_##T},
static const struct {
  void (*update)(void *table, bool is_shared, gp_ordered_operands o);
  void (*combine)(void *to, const void *from, size_t count);
} atomics[GP_OP_ATOMIC_BXOR + 1 - GP_OP_ATOMIC_ADD][GP_TYPE_COUNT] = {ATOMICS(LIST)};

void gp_combine_tables(gp_op op, gp_type type, void *to, const void *from, size_t count) {
  atomics[op - GP_OP_ATOMIC_ADD][type].combine(to, from, count);
}

// A scale seldom grows, so all threads share the scales.
GP_FOR_EACH_SIZE void raise_scales(gp_sums sums, gp_ordered_operands o, size_t size) {
  gp_float_format format = gp_format_of_size((int)size);
  gp_u32 *scales = gp_scale_at(sums, format, 0);
  GP_EACH_GUARDED(&o, i) {
    gp_u32 exponent = gp_split_float(format, gp_bits_at(o.third, (int64_t)i, size)).exponent;
    gp_u32 *scale = scales + gp_offset_of(&o, i), seen = __atomic_load_n(scale, __ATOMIC_RELAXED);
    while (seen < exponent && !__atomic_compare_exchange_n(scale, &seen, exponent, true,
                                                           __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
  }
}

// `own_limbs` are this thread's alone, or NULL.
GP_FOR_EACH_SIZE void add_terms(gp_sums sums, gp_i64 *own_limbs, gp_ordered_operands o,
                                size_t size) {
  gp_float_format format = gp_format_of_size((int)size);
  const gp_u32 *scales = gp_scale_at(sums, format, 0);
  int limb_count = gp_limb_count(format, sums.digit_bits);
  if (own_limbs) sums.limbs = own_limbs;
  GP_EACH_GUARDED(&o, i) {
    gp_float_parts term = gp_split_float(format, gp_bits_at(o.third, (int64_t)i, size));
    uint64_t place = gp_offset_of(&o, i);
    gp_u32 scale = scales[place];
    for (int k = 0; k < limb_count; k++) {
      gp_u64 digit = (gp_u64)gp_digit_of(format, sums.digit_bits, term, scale, k);
      gp_u64 *limb = (gp_u64 *)gp_limb_at(sums, k, place);
      if (own_limbs)
        *limb += digit;
      else if (digit)
        __atomic_fetch_add(limb, digit, __ATOMIC_RELAXED);
      if (gp_is_last_digit(format, sums.digit_bits, term, scale, k)) break;
    }
  }
}

GP_FOR_EACH_SIZE void find_totals(gp_sums sums, gp_ordered_operands o, size_t size) {
  GP_EACH_GUARDED(&o, i) {
    uint64_t last = gp_bits_at(o.third, (int64_t)i, size);
    gp_set_bits_at(o.out, (int64_t)i,
                   gp_total_of_sum(sums, gp_format_of_size((int)size), gp_offset_of(&o, i), last),
                   size);
  }
}

void gp_run_atomic(const gp_evaluator *evaluator, gp_ordered_operands operands) {
  const gp_job *job = evaluator->job;
  gp_op op = operands.instruction->op;
  gp_type type = operands.instruction->type;
  int table = gp_table_of(operands.instruction);
  void *own = evaluator->own_table ? evaluator->own_table[table] : NULL;
  gp_sums sums = {job->table[table], (gp_u64)job->table_length[table], job->program->digit_bits};
  if (op == GP_OP_SUM_SCALE)
    GP_WITH_FLOAT_SIZE(gp_type_size(type), raise_scales, sums, operands);
  else if (op == GP_OP_SUM_TERM && sums.digit_bits == GP_EXACT_SUMS)
    gp_add_exactly(evaluator, own, operands);
  else if (op == GP_OP_SUM_TERM)
    GP_WITH_FLOAT_SIZE(gp_type_size(type), add_terms, sums, own, operands);
  else if (op == GP_OP_SUM_TOTAL)
    GP_WITH_FLOAT_SIZE(gp_type_size(type), find_totals, sums, operands);
  else
    atomics[op - GP_OP_ATOMIC_ADD][type].update(own ? own : job->table[table], !own, operands);
}
