// Generates the loops from a list of operations, each with the types that it has them for.
#include "backend/cpu/simd/uniform_loops.h"

#include "backend/cpu/simd/level.h"
#include "common/quotient.h"
#include "ir/primitives.h"

#define WITH_TWO_OPERANDS(X)                                                                       \
  GP_EACH_OF_NUMBERS(X, ADD, add)                                                                  \
  GP_EACH_OF_NUMBERS(X, SUB, sub)                                                                  \
  GP_EACH_OF_NUMBERS(X, MUL, mul)                                                                  \
  GP_EACH_OF_NUMBERS(X, MIN, min)                                                                  \
  GP_EACH_OF_NUMBERS(X, MAX, max)                                                                  \
  GP_EACH_OF_NUMBERS(X, EQ, eq)                                                                    \
  GP_EACH_OF_NUMBERS(X, LT, lt)                                                                    \
  GP_EACH_OF_NUMBERS(X, LE, le) GP_EACH_OF_FLOATS(X, DIV, div)

#define LOOP(name, T, uniform, result)                                                             \
  static void name(void *out, const void *a, const void *b, const void *c, size_t count) {         \
    (void)b, (void)c;                                                                              \
    const gp_##T same = *(const gp_##T *)(uniform);                                                \
    GP_EACH_ELEMENT { ((__typeof__(result) *)out)[i] = result; }                                   \
  }

#define DEFINE_TWO(TYPE, T, id, name)                                                              \
  LOOP(name##_##T##_0, T, a, gp_##name##_##T(same, GP_ITEM(T, b)))                                 \
  LOOP(name##_##T##_1, T, b, gp_##name##_##T(GP_ITEM(T, a), same))
WITH_TWO_OPERANDS(DEFINE_TWO)

#define DEFINE_FMA(TYPE, T, unused)                                                                \
  LOOP(fma_##T##_0, T, a, gp_fma_##T(same, GP_ITEM(T, b), GP_ITEM(T, c)))                          \
  LOOP(fma_##T##_1, T, b, gp_fma_##T(GP_ITEM(T, a), same, GP_ITEM(T, c)))                          \
  LOOP(fma_##T##_2, T, c, gp_fma_##T(GP_ITEM(T, a), GP_ITEM(T, b), same))
GP_EACH_OF_FLOATS(DEFINE_FMA, )

#define DEFINE_QUOTIENT(TYPE, T, unused)                                                           \
  static void quotient_##T(void *out, const void *a, const void *b, const void *c, size_t count) { \
    const gp_##T multiplier = *(const gp_##T *)b, shift = *(const gp_##T *)c;                      \
    GP_EACH_ELEMENT { ((gp_##T *)out)[i] = gp_quotient_##T(GP_ITEM(T, a), multiplier, shift); }    \
  }
GP_EACH_OF_INTEGERS(DEFINE_QUOTIENT, )

#define LIST(position, TYPE, T, id, name)                                                          \
  .primitive[position][GP_OP_##id][GP_##TYPE] = name##_##T##_##position,
#define LIST_TWO(...) LIST(0, __VA_ARGS__) LIST(1, __VA_ARGS__)
#define LIST_THREE(...) LIST_TWO(__VA_ARGS__) LIST(2, __VA_ARGS__)
#define LIST_QUOTIENT(TYPE, T, unused) .quotient[GP_##TYPE] = quotient_##T,

const gp_uniform_loops GP_AT_LEVEL(gp_uniform_loops) = {
    WITH_TWO_OPERANDS(LIST_TWO) GP_EACH_OF_FLOATS(LIST_THREE, FMA, fma)
        GP_EACH_OF_INTEGERS(LIST_QUOTIENT, )};
