// Written with shuffles, since what GCC makes of such loops for AVX2 is slower than for SSE2.
#include "backend/cpu/tree_loops.h"

#include "backend/cpu/lanes.h"
#include "backend/cpu/loops.h"

// These two leave narrow elements and the last few to the compiler, and return where those start.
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

// Elements of 4 bytes stay mixed from one of the two levels to the other.
GP_FOR_EACH_SIZE gp_lanes pair_totals(operation *op, gp_lanes a, gp_lanes b, size_t size) {
  gp_lanes totals = op(gp_mixed_evens(a, b, size), gp_mixed_odds(a, b, size));
  return size == 4 ? totals : gp_unmix(totals);
}

typedef struct {
  gp_lanes first, second;
} two_lanes;

// The prefix before each element of a and b, from the one before each pair.
GP_FOR_EACH_SIZE two_lanes pair_prefixes(operation *op, gp_lanes above, gp_lanes a, gp_lanes b,
                                         size_t size) {
  gp_lanes evens = size == 4 ? above : gp_mix(above), odds = op(evens, gp_mixed_evens(a, b, size));
  return (two_lanes){gp_first_of(evens, odds, size), gp_second_of(evens, odds, size)};
}

GP_FOR_EACH_SIZE void ascend(operation *op, void *totals, const void *values, size_t fours,
                             size_t size) {
  for (size_t i = 0; i * sizeof(gp_lanes) < fours * size; i++) {
    gp_lanes a = gp_lanes_at(values, 4 * i), b = gp_lanes_at(values, 4 * i + 1);
    gp_lanes c = gp_lanes_at(values, 4 * i + 2), d = gp_lanes_at(values, 4 * i + 3);
    gp_lanes ab = pair_totals(op, a, b, size), cd = pair_totals(op, c, d, size);
    gp_lanes abcd = pair_totals(op, ab, cd, size);
    gp_set_lanes_at(totals, i, size == 4 ? gp_unmix_twice(abcd) : abcd);
  }
}

GP_FOR_EACH_SIZE void descend(operation *op, void *prefixes, const void *above, const void *values,
                              size_t fours, size_t size) {
  for (size_t i = 0; i * sizeof(gp_lanes) < fours * size; i++) {
    gp_lanes a = gp_lanes_at(values, 4 * i), b = gp_lanes_at(values, 4 * i + 1);
    gp_lanes c = gp_lanes_at(values, 4 * i + 2), d = gp_lanes_at(values, 4 * i + 3);
    gp_lanes ab = pair_totals(op, a, b, size), cd = pair_totals(op, c, d, size);
    gp_lanes of_fours = size == 4 ? gp_mix_twice(gp_lanes_at(above, i)) : gp_lanes_at(above, i);
    two_lanes of_pairs = pair_prefixes(op, of_fours, ab, cd, size);
    two_lanes of_ab = pair_prefixes(op, of_pairs.first, a, b, size);
    two_lanes of_cd = pair_prefixes(op, of_pairs.second, c, d, size);
    gp_set_lanes_at(prefixes, 4 * i, of_ab.first);
    gp_set_lanes_at(prefixes, 4 * i + 1, of_ab.second);
    gp_set_lanes_at(prefixes, 4 * i + 2, of_cd.first);
    gp_set_lanes_at(prefixes, 4 * i + 3, of_cd.second);
  }
}

// These mean what they do in kernels/common/scalar.h. A comparison gives each lane all ones or all
// zeros.
#define PICK_A(condition) (((condition) & (bits)a) | (~(condition) & (bits)b))
#define FLOAT_MIN PICK_A((bits)(a != a) | (bits)(a < b) | ((bits)(a == b) & (bits)((bits)a < 0)))
#define FLOAT_MAX PICK_A((bits)(a != a) | (bits)(a > b) | ((bits)(a == b) & (bits)((bits)b < 0)))

// The operation, the type, the C types of an element and of its bits, and the result.
#define DIRECT_OF_WIDTH(X, N, Float)                                                               \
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
#define DIRECT(X) DIRECT_OF_WIDTH(X, 32, float) DIRECT_OF_WIDTH(X, 64, double)

#define DEFINE_DIRECT(OP, TYPE, T, Bits, result)                                                   \
  static inline gp_lanes OP##_##TYPE(gp_lanes left, gp_lanes right) {                              \
    typedef GP_LANES_OF(Bits) bits;                                                                \
    typedef GP_LANES_OF(T) elements;                                                               \
    elements a = (elements)left, b = (elements)right;                                              \
    return (gp_lanes)(bits)result;                                                                 \
  }                                                                                                \
  static void ascend_##OP##_##TYPE(void *totals, const void *values, size_t fours) {               \
    ascend(OP##_##TYPE, totals, values, fours, sizeof(T));                                         \
  }                                                                                                \
  static void descend_##OP##_##TYPE(void *prefixes, const void *above, const void *values,         \
                                    size_t fours) {                                                \
    descend(OP##_##TYPE, prefixes, above, values, fours, sizeof(T));                               \
  }
DIRECT(DEFINE_DIRECT)

#define LIST_DIRECT(OP, TYPE, T, Bits, result)                                                     \
  [GP_OP_##OP][GP_##TYPE] = {ascend_##OP##_##TYPE, descend_##OP##_##TYPE},

static const gp_direct_loops *direct_for(gp_op op, gp_type type) {
  static const gp_direct_loops direct[GP_OP_MAX + 1][GP_TYPE_COUNT] = {DIRECT(LIST_DIRECT)};
  // Integers wrap, so the sign makes no difference to these.
  if ((op == GP_OP_ADD || op == GP_OP_MUL) && gp_is_signed(type))
    type = type == GP_I32 ? GP_U32 : type == GP_I64 ? GP_U64 : type;
  return op <= GP_OP_MAX && direct[op][type].ascend ? &direct[op][type] : NULL;
}

const gp_tree_loops GP_AT_LEVEL(gp_tree_loops) = {
    .split = {[1] = split_1, [2] = split_2, [4] = split_4, [8] = split_8},
    .interleave = {[1] = interleave_1, [2] = interleave_2, [4] = interleave_4, [8] = interleave_8},
    .direct_for = direct_for,
};
