// Generates the loops from the lists of operations and types. Each applies a function of
// kernels/common/scalar.h, as a GPU kernel does, which is why the devices give the same bits.
#include "backend/cpu/simd/loops.h"

#include "backend/cpu/simd/level.h"
#include "common/fault.h"
#include "ir/primitives.h"

#define LOOP(name, result)                                                                         \
  static void name(void *out, const void *a, const void *b, const void *c, size_t count) {         \
    (void)b, (void)c;                                                                              \
    GP_EACH_ELEMENT { ((__typeof__(result) *)out)[i] = result; }                                   \
  }

#define DEFINE_PRIMITIVE(TYPE, T, name, arity, rule)                                               \
  LOOP(name##_##T, GP_CALL_PRIMITIVE(name, arity, rule, T, GP_ITEM))
#define DEFINE_PRIMITIVES(id, name, arity, rule, identity, TYPES)                                  \
  GP_EACH_OF_##TYPES(DEFINE_PRIMITIVE, name, arity, rule)
GP_PUBLIC_PRIMITIVES(DEFINE_PRIMITIVES)
GP_INTERNAL_PRIMITIVES(DEFINE_PRIMITIVES)

// Treats every angle of a chunk as moderate, which vectorises, and then corrects any huge ones. The
// angles are kept, since the results may have overwritten them.
enum { CHUNK = 256 };
#define DEFINE_PERIODIC(TYPE, T, name)                                                             \
  static void name##_of_chunk_##T(gp_##T *out, const gp_##T *a, size_t count) {                    \
    gp_##T kept[CHUNK];                                                                            \
    __typeof__(gp_to_bits_##T(0)) has_huge = 0;                                                    \
    _Pragma("omp simd reduction(| : has_huge)") for (size_t i = 0; i < count; i++) {               \
      gp_##T angle = kept[i] = a[i];                                                               \
      has_huge |= gp_is_huge_angle_##T(angle) ? ~(__typeof__(has_huge))0 : 0;                      \
      out[i] = gp_##name##_of_moderate_##T(angle);                                                 \
    }                                                                                              \
    for (size_t i = 0; has_huge && i < count; i++) {                                               \
      if (gp_is_huge_angle_##T(kept[i])) out[i] = gp_##name##_of_huge_##T(kept[i]);                \
    }                                                                                              \
  }                                                                                                \
  static void name##_##T(void *out, const void *a, const void *b, const void *c, size_t count) {   \
    (void)b, (void)c;                                                                              \
    for (size_t i = 0; i < count; i += CHUNK)                                                      \
      name##_of_chunk_##T((gp_##T *)out + i, &GP_ITEM(T, a),                                       \
                          count - i < CHUNK ? count - i : CHUNK);                                  \
  }
#define DEFINE_PERIODICS(id, name, arity, rule, identity, TYPES)                                   \
  GP_EACH_OF_##TYPES(DEFINE_PERIODIC, name)
GP_PERIODIC_PRIMITIVES(DEFINE_PERIODICS)

#define DEFINE_CAST(TO, To, FROM, From, kind)                                                      \
  LOOP(To##_from_##From, GP_CALL_CAST(To, FROM, From, kind, GP_ITEM))
#define DEFINE_MOVES(id, name, T, kind)                                                            \
  GP_EACH_OF_ALL(DEFINE_CAST, id, T, kind)                                                         \
  static void fill_##T(void *out, gp_value value, size_t count) {                                  \
    gp_##T element = gp_from_bits_##T(value.u64);                                                  \
    GP_EACH_ELEMENT { ((gp_##T *)out)[i] = element; }                                              \
  }                                                                                                \
  static void move_##T(void *out, int64_t out_step, const void *in, int64_t in_step,               \
                       size_t count) {                                                             \
    for (int64_t i = 0; i < (int64_t)count; i++)                                                   \
      ((gp_##T *)out)[i * out_step] = ((const gp_##T *)in)[i * in_step];                           \
  }                                                                                                \
  static void gather_##T(void *out, const void *in, const int64_t *from, size_t count) {           \
    GP_EACH_ELEMENT { ((gp_##T *)out)[i] = ((const gp_##T *)in)[from[i]]; }                        \
  }                                                                                                \
  static void scatter_##T(void *out, const void *in, const int64_t *to, size_t count) {            \
    GP_EACH_ELEMENT { ((gp_##T *)out)[to[i]] = GP_ITEM(T, in); }                                   \
  }
GP_TYPES(DEFINE_MOVES)

// A vectorised loop computes both sides of a choice, so squares need a loop of their own. An array
// equals itself moved by one element only if all its elements are equal.
#define DEFINE_POWERS(TYPE, T, unused)                                                             \
  LOOP(square_##T, gp_square_##T(GP_ITEM(T, a)))                                                   \
  static void powers_##T(void *out, const void *a, const void *b, const void *c, size_t count) {   \
    bool are_squares = count > 0 && *(const gp_##T *)b == 2 &&                                     \
                       memcmp(b, (const gp_##T *)b + 1, (count - 1) * sizeof(gp_##T)) == 0;        \
    (are_squares ? square_##T : pow_##T)(out, a, b, c, count);                                     \
  }
GP_EACH_OF_FLOATS(DEFINE_POWERS, )

static void count_up(int64_t *out, int64_t first, size_t count) {
  GP_EACH_ELEMENT { out[i] = first + (int64_t)i; }
}

static size_t count_iteration(int64_t *iterations, const uint8_t *active, size_t count,
                              int64_t *most) {
  int64_t active_count = 0, highest = 0;
#pragma omp simd reduction(+ : active_count) reduction(max : highest)
  for (size_t i = 0; i < count; i++) {
    int64_t is_active = active[i] != 0; // an uninitialised bool may be any byte
    iterations[i] += is_active;
    active_count += is_active;
    highest = iterations[i] > highest ? iterations[i] : highest;
  }
  *most = highest;
  return (size_t)active_count;
}

static void count_up_low(uint32_t *out, uint32_t first, size_t count) {
  GP_EACH_ELEMENT { out[i] = first + (uint32_t)i; }
}

static int64_t count_iterations(int64_t *iterations, const uint8_t *active, const uint32_t *added,
                                int64_t sign, size_t count) {
  int64_t highest = 0;
#pragma omp simd reduction(max : highest)
  for (size_t i = 0; i < count; i++) {
    int64_t wanted = active[i] ? added[i] : 0;
    iterations[i] += sign < 0 ? -wanted : wanted;
    highest = iterations[i] > highest ? iterations[i] : highest;
  }
  return highest;
}

// These count in 16 bits, which hold a block's length, since wider sums are slower.
static size_t narrow_mask(uint8_t *mask, const uint8_t *outer, const uint8_t *condition, bool value,
                          size_t count) {
  uint16_t kept = 0;
  uint8_t is_false = !value, ignores_outer = !outer;
  if (!outer) outer = condition;
#pragma omp simd reduction(+ : kept)
  for (size_t i = 0; i < count; i++) {
    mask[i] = ((outer[i] != 0) | ignores_outer) & ((condition[i] == 0) == is_false);
    kept += mask[i];
  }
  return kept;
}

static size_t keep_unfinished(uint8_t *active, const uint32_t *iterations, uint32_t done,
                              size_t count) {
  uint16_t kept = 0;
#pragma omp simd reduction(+ : kept)
  for (size_t i = 0; i < count; i++) {
    active[i] &= done < iterations[i];
    kept += active[i];
  }
  return kept;
}

LOOP(fault, gp_where_u8(GP_ITEM(u8, a), GP_ITEM(u8, b), 0))
LOOP(first_fault, gp_where_u8(GP_ITEM(u8, a) > GP_NO_FAULT, GP_ITEM(u8, a), GP_ITEM(u8, b)))

static unsigned merge_faults(const uint8_t *faults, size_t count) {
  uint8_t merged = 0;
#pragma omp simd reduction(| : merged)
  for (size_t i = 0; i < count; i++) merged |= faults[i];
  return merged;
}

#define POWERS(TYPE) (GP_##TYPE == GP_F32 ? powers_f32 : powers_f64)
#define LIST_PRIMITIVE(TYPE, T, id, name)                                                          \
  .primitive[GP_OP_##id][GP_##TYPE] = GP_OP_##id == GP_OP_POW ? POWERS(TYPE) : name##_##T,
#define LIST_PRIMITIVES(id, name, arity, rule, identity, TYPES)                                    \
  GP_EACH_OF_##TYPES(LIST_PRIMITIVE, id, name)
#define LIST_CAST(TO, To, FROM, From) .cast[GP_##TO][GP_##FROM] = To##_from_##From,
#define LIST_MOVES(id, name, T, kind)                                                              \
  GP_EACH_OF_ALL(LIST_CAST, id, T).fill[GP_##id] = fill_##T, .move[GP_##id] = move_##T,            \
                                .gather[GP_##id] = gather_##T, .scatter[GP_##id] = scatter_##T,

const gp_loops GP_AT_LEVEL(gp_loops) = {.tree = &GP_AT_LEVEL(gp_tree_loops),
                                        .uniform = &GP_AT_LEVEL(gp_uniform_loops),
                                        .read = &GP_AT_LEVEL(gp_read_loops),
                                        .rank = &GP_AT_LEVEL(gp_rank_loops),
                                        .fixed_point = &GP_AT_LEVEL(gp_fixed_point_loops),
                                        .sort = GP_AT_LEVEL(gp_sort_loops),
                                        .count_up = count_up,
                                        .count_up_low = count_up_low,
                                        .count_iterations = count_iterations,
                                        .narrow_mask = narrow_mask,
                                        .keep_unfinished = keep_unfinished,
                                        .count_iteration = count_iteration,
                                        .fault = fault,
                                        .first_fault = first_fault,
                                        .merge_faults = merge_faults,
                                        GP_PRIMITIVES(LIST_PRIMITIVES) GP_TYPES(LIST_MOVES)};
