// The tree's loops are written with explicit shuffles, because for AVX2, GCC turns the plain loops
// into code that is slower than its SSE2 code.
#include "backend/cpu/simd/tree_loops.h"

#include "backend/cpu/simd/lanes.h"
#include "backend/cpu/simd/level.h"
#include "backend/cpu/sizes.h"

// These two handle whole registers of elements of 4 or 8 bytes. They return the first pair that is
// left for a plain loop.
GP_FOR_EACH_SIZE size_t split_lanes(void *even, void *odd, const void *in, size_t pairs,
                                    size_t size) {
  size_t whole = size < 4 ? 0 : pairs * size / sizeof(gp_lanes);
  for (size_t i = 0; i < whole; i++) {
    gp_lanes a = gp_lanes_at(in, 2 * i), b = gp_lanes_at(in, 2 * i + 1);
    gp_set_lanes_at(even, i, gp_unmix(gp_mixed_evens(a, b, size)));
    gp_set_lanes_at(odd, i, gp_unmix(gp_mixed_odds(a, b, size)));
  }
  return whole * sizeof(gp_lanes) / size;
}

GP_FOR_EACH_SIZE size_t interleave_lanes(void *out, const void *even, const void *odd, size_t pairs,
                                         size_t size) {
  size_t whole = size < 4 ? 0 : pairs * size / sizeof(gp_lanes);
  for (size_t i = 0; i < whole; i++) {
    gp_lanes evens = gp_mix(gp_lanes_at(even, i)), odds = gp_mix(gp_lanes_at(odd, i));
    gp_set_lanes_at(out, 2 * i, gp_first_of(evens, odds, size));
    gp_set_lanes_at(out, 2 * i + 1, gp_second_of(evens, odds, size));
  }
  return whole * sizeof(gp_lanes) / size;
}

#define EACH_PAIR_FROM(first) _Pragma("omp simd") for (size_t i = first; i < pairs; i++)
#define DEFINE_MOVES(size, T)                                                                      \
  static void split_##size(void *even, void *odd, const void *in, size_t pairs) {                  \
    size_t rest = split_lanes(even, odd, in, pairs, size);                                         \
    EACH_PAIR_FROM(rest) {                                                                         \
      ((T *)even)[i] = ((const T *)in)[2 * i];                                                     \
      ((T *)odd)[i] = ((const T *)in)[2 * i + 1];                                                  \
    }                                                                                              \
  }                                                                                                \
  static void interleave_##size(void *out, const void *even, const void *odd, size_t pairs) {      \
    size_t rest = interleave_lanes(out, even, odd, pairs, size);                                   \
    EACH_PAIR_FROM(rest) {                                                                         \
      ((T *)out)[2 * i] = ((const T *)even)[i];                                                    \
      ((T *)out)[2 * i + 1] = ((const T *)odd)[i];                                                 \
    }                                                                                              \
  }
DEFINE_MOVES(1, uint8_t)
DEFINE_MOVES(2, uint16_t)
DEFINE_MOVES(4, uint32_t)
DEFINE_MOVES(8, uint64_t)

typedef gp_lanes operation(gp_lanes left, gp_lanes right);

// Combines each pair of neighbours in a and b. For elements of 4 bytes the totals are left in mixed
// order, so that one shuffle can put them right after both levels.
GP_FOR_EACH_SIZE gp_lanes pair_totals(operation *op, gp_lanes a, gp_lanes b, size_t size) {
  gp_lanes totals = op(gp_mixed_evens(a, b, size), gp_mixed_odds(a, b, size));
  return size == 4 ? totals : gp_unmix(totals);
}

typedef struct {
  gp_lanes first, second;
} two_lanes;

// Gives the prefix before each element of a and b, from the prefix before each pair. `above` is in
// the order that pair_totals gives.
GP_FOR_EACH_SIZE two_lanes pair_prefixes(operation *op, gp_lanes above, gp_lanes a, gp_lanes b,
                                         size_t size) {
  gp_lanes evens = size == 4 ? above : gp_mix(above), odds = op(evens, gp_mixed_evens(a, b, size));
  return (two_lanes){gp_first_of(evens, odds, size), gp_second_of(evens, odds, size)};
}

GP_FOR_EACH_SIZE void sweep_up(operation *op, void *totals, const void *values, size_t quads,
                               size_t size) {
  for (size_t i = 0; i * sizeof(gp_lanes) < quads * size; i++) {
    gp_lanes a = gp_lanes_at(values, 4 * i), b = gp_lanes_at(values, 4 * i + 1);
    gp_lanes c = gp_lanes_at(values, 4 * i + 2), d = gp_lanes_at(values, 4 * i + 3);
    gp_lanes ab = pair_totals(op, a, b, size), cd = pair_totals(op, c, d, size);
    gp_lanes abcd = pair_totals(op, ab, cd, size);
    gp_set_lanes_at(totals, i, size == 4 ? gp_unmix_twice(abcd) : abcd);
  }
}

GP_FOR_EACH_SIZE void sweep_down(operation *op, void *prefixes, const void *above,
                                 const void *values, size_t quads, size_t size) {
  for (size_t i = 0; i * sizeof(gp_lanes) < quads * size; i++) {
    gp_lanes a = gp_lanes_at(values, 4 * i), b = gp_lanes_at(values, 4 * i + 1);
    gp_lanes c = gp_lanes_at(values, 4 * i + 2), d = gp_lanes_at(values, 4 * i + 3);
    gp_lanes ab = pair_totals(op, a, b, size), cd = pair_totals(op, c, d, size);
    gp_lanes of_quads = size == 4 ? gp_mix_twice(gp_lanes_at(above, i)) : gp_lanes_at(above, i);
    two_lanes of_pairs = pair_prefixes(op, of_quads, ab, cd, size);
    two_lanes of_ab = pair_prefixes(op, of_pairs.first, a, b, size);
    two_lanes of_cd = pair_prefixes(op, of_pairs.second, c, d, size);
    gp_set_lanes_at(prefixes, 4 * i, of_ab.first);
    gp_set_lanes_at(prefixes, 4 * i + 1, of_ab.second);
    gp_set_lanes_at(prefixes, 4 * i + 2, of_cd.first);
    gp_set_lanes_at(prefixes, 4 * i + 3, of_cd.second);
  }
}

// Minimum and maximum as kernels/common/scalar.h defines them: a NaN wins, and -0 is below +0. A
// comparison of vectors gives each lane all ones or all zeros.
#define PICK_A(condition) (((condition) & (bits)a) | (~(condition) & (bits)b))
#define FLOAT_MIN PICK_A((bits)(a != a) | (bits)(a < b) | ((bits)(a == b) & (bits)((bits)a < 0)))
#define FLOAT_MAX PICK_A((bits)(a != a) | (bits)(a > b) | ((bits)(a == b) & (bits)((bits)b < 0)))

// Each row has the operation, the type, the C types of an element and of its bits, and the result.
#define SPECIALISED_OF_WIDTH(X, N, Float)                                                          \
  X(ADD, U##N, uint##N##_t, int##N##_t, (a + b))                                                   \
  X(MUL, U##N, uint##N##_t, int##N##_t, (a * b))                                                   \
  X(MIN, U##N, uint##N##_t, int##N##_t, PICK_A((bits)(a < b)))                                     \
  X(MAX, U##N, uint##N##_t, int##N##_t, PICK_A((bits)(a > b)))                                     \
  X(MIN, I##N, int##N##_t, int##N##_t, PICK_A((bits)(a < b)))                                      \
  X(MAX, I##N, int##N##_t, int##N##_t, PICK_A((bits)(a > b)))                                      \
  X(ADD, F##N, Float, int##N##_t, (a + b))                                                         \
  X(MUL, F##N, Float, int##N##_t, (a * b))                                                         \
  X(MIN, F##N, Float, int##N##_t, FLOAT_MIN)                                                       \
  X(MAX, F##N, Float, int##N##_t, FLOAT_MAX)
#define SPECIALISED(X) SPECIALISED_OF_WIDTH(X, 32, float) SPECIALISED_OF_WIDTH(X, 64, double)

#define DEFINE_SPECIALISED(OP, TYPE, T, Bits, result)                                              \
  static inline gp_lanes OP##_##TYPE(gp_lanes left, gp_lanes right) {                              \
    typedef GP_LANES_OF(Bits) bits;                                                                \
    typedef GP_LANES_OF(T) elements;                                                               \
    elements a = (elements)left, b = (elements)right;                                              \
    return (gp_lanes)(bits)result;                                                                 \
  }                                                                                                \
  static void sweep_up_##OP##_##TYPE(void *totals, const void *values, size_t quads) {             \
    sweep_up(OP##_##TYPE, totals, values, quads, sizeof(T));                                       \
  }                                                                                                \
  static void sweep_down_##OP##_##TYPE(void *prefixes, const void *above, const void *values,      \
                                       size_t quads) {                                             \
    sweep_down(OP##_##TYPE, prefixes, above, values, quads, sizeof(T));                            \
  }
SPECIALISED(DEFINE_SPECIALISED)

#define LIST_SPECIALISED(OP, TYPE, T, Bits, result)                                                \
  [GP_OP_##OP][GP_##TYPE] = {sweep_up_##OP##_##TYPE, sweep_down_##OP##_##TYPE},

static const gp_specialised_loops *find_specialised(gp_op op, gp_type type) {
  static const gp_specialised_loops specialised[GP_OP_MAX + 1][GP_TYPE_COUNT] = {
      SPECIALISED(LIST_SPECIALISED)};
  // Integers wrap, so signed sums and products can use the unsigned loops.
  if ((op == GP_OP_ADD || op == GP_OP_MUL) && gp_is_signed(type))
    type = type == GP_I32 ? GP_U32 : type == GP_I64 ? GP_U64 : type;
  return op <= GP_OP_MAX && specialised[op][type].sweep_up ? &specialised[op][type] : NULL;
}

const gp_tree_loops GP_AT_LEVEL(gp_tree_loops) = {
    .split = {[1] = split_1, [2] = split_2, [4] = split_4, [8] = split_8},
    .interleave = {[1] = interleave_1, [2] = interleave_2, [4] = interleave_4, [8] = interleave_8},
    .find_specialised = find_specialised,
};
