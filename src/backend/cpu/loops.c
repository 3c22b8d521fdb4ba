#include "backend/cpu/loops.h"

#include "common/scalar.h"

// Clang warns of each loop that stays scalar, as those that call the C library must.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

#define EACH_ELEMENT _Pragma("omp simd") for (size_t i = 0; i < count; i++)
#define ITEM(T, array) ((const gp_##T *)(array))[i]

#define LOOP(name, T, result)                                                                      \
  static void name(void *out, const void *a, const void *b, const void *c, size_t count) {         \
    (void)b, (void)c;                                                                              \
    EACH_ELEMENT { ((gp_##T *)out)[i] = result; }                                                  \
  }

// The sets of types that the table of operations names.
// clang-format off
#define WORDS(X, ...) X(U64, u64, __VA_ARGS__)
#define FLOATS(X, ...) X(F32, f32, __VA_ARGS__) X(F64, f64, __VA_ARGS__)
#define INTEGERS(X, ...) \
  X(I32, i32, __VA_ARGS__) X(U32, u32, __VA_ARGS__) X(I64, i64, __VA_ARGS__) WORDS(X, __VA_ARGS__)
#define NUMBERS(X, ...) INTEGERS(X, __VA_ARGS__) FLOATS(X, __VA_ARGS__)
#define MASKS(X, ...) X(BOOL, boolean, __VA_ARGS__) X(U8, u8, __VA_ARGS__) INTEGERS(X, __VA_ARGS__)
#define ALL(X, ...) \
  X(I8, i8, __VA_ARGS__) X(I16, i16, __VA_ARGS__) X(U16, u16, __VA_ARGS__) \
  MASKS(X, __VA_ARGS__) FLOATS(X, __VA_ARGS__)
// clang-format on

// Only a choice's first operand and a comparison's result differ from the operation's type.
#define OPERANDS_1(First, T) ITEM(First, a)
#define OPERANDS_2(First, T) ITEM(First, a), ITEM(T, b)
#define OPERANDS_3(First, T) ITEM(First, a), ITEM(T, b), ITEM(T, c)
#define TYPED_LOOP(name, arity, Result, First, T)                                                  \
  LOOP(name##_##T, Result, gp_##name##_##T(OPERANDS_##arity(First, T)))
#define LOOP_COMPARISON(name, arity, T) TYPED_LOOP(name, arity, boolean, T, T)
#define LOOP_CHOICE(name, arity, T) TYPED_LOOP(name, arity, T, boolean, T)
#define LOOP_SAME(name, arity, T) TYPED_LOOP(name, arity, T, T, T)
#define LOOP_ARITHMETIC LOOP_SAME
#define LOOP_FLOAT LOOP_SAME
#define LOOP_ROUNDING LOOP_SAME
#define LOOP_INTEGER LOOP_SAME
#define LOOP_BITWISE LOOP_SAME
#define LOOP_SHIFT LOOP_SAME
#define LOOP_BITS LOOP_SAME

#define DEFINE_PRIMITIVE(TYPE, T, name, arity, rule) LOOP_##rule(name, arity, T)
#define DEFINE_PRIMITIVES(id, name, arity, rule, identity, TYPES)                                  \
  TYPES(DEFINE_PRIMITIVE, name, arity, rule)
GP_PRIMITIVES(DEFINE_PRIMITIVES)

// An uninitialized bool may be any byte, and must still count as one element in a selection.
#define DEFINE_CAST(TO, To, FROM, From, kind)                                                      \
  LOOP(To##_from_##From, To,                                                                       \
       gp_##To##_from_##kind(GP_##FROM == GP_BOOL ? ITEM(From, a) != 0 : ITEM(From, a)))
#define DEFINE_MOVES(id, name, T, kind)                                                            \
  ALL(DEFINE_CAST, id, T, kind)                                                                    \
  LOOP(at_##T, T, ITEM(u64, a) < ITEM(u64, b) ? ((const gp_##T *)c)[ITEM(u64, a)] : 0)             \
  static void fill_##T(void *out, gp_value value, size_t count) {                                  \
    gp_##T element = gp_from_bits_##T(value.u64);                                                  \
    EACH_ELEMENT { ((gp_##T *)out)[i] = element; }                                                 \
  }                                                                                                \
  static void move_##T(void *out, int64_t out_step, const void *in, int64_t in_step,               \
                       size_t count) {                                                             \
    for (int64_t i = 0; i < (int64_t)count; i++)                                                   \
      ((gp_##T *)out)[i * out_step] = ((const gp_##T *)in)[i * in_step];                           \
  }                                                                                                \
  static void gather_##T(void *out, const void *in, const int64_t *from, size_t count) {           \
    EACH_ELEMENT { ((gp_##T *)out)[i] = ((const gp_##T *)in)[from[i]]; }                           \
  }                                                                                                \
  static void scatter_##T(void *out, const void *in, const int64_t *to, size_t count) {            \
    EACH_ELEMENT { ((gp_##T *)out)[to[i]] = ITEM(T, in); }                                         \
  }
GP_TYPES(DEFINE_MOVES)

static void count_up(int64_t *out, int64_t first, size_t count) {
  EACH_ELEMENT { out[i] = first + (int64_t)i; }
}

static size_t count_turn(int64_t *turns, const uint8_t *going, size_t count, int64_t *most) {
  int64_t going_count = 0, highest = 0;
#pragma omp simd reduction(+ : going_count) reduction(max : highest)
  for (size_t i = 0; i < count; i++) {
    int64_t goes = going[i] != 0; // an uninitialized bool may be any byte
    turns[i] += goes;
    going_count += goes;
    highest = turns[i] > highest ? turns[i] : highest;
  }
  *most = highest;
  return (size_t)going_count;
}

static unsigned merge_faults(const uint8_t *faults, size_t count) {
  uint8_t merged = 0;
  for (size_t i = 0; i < count; i++) merged |= faults[i];
  return merged;
}

#define LIST_PRIMITIVE(TYPE, T, id, name) .primitive[GP_OP_##id][GP_##TYPE] = name##_##T,
#define LIST_PRIMITIVES(id, name, arity, rule, identity, TYPES) TYPES(LIST_PRIMITIVE, id, name)
#define LIST_CAST(TO, To, FROM, From) .cast[GP_##TO][GP_##FROM] = To##_from_##From,
#define LIST_MOVES(id, name, T, kind)                                                              \
  ALL(LIST_CAST, id, T).at[GP_##id] = at_##T, .fill[GP_##id] = fill_##T,                           \
                     .move[GP_##id] = move_##T, .gather[GP_##id] = gather_##T,                     \
                     .scatter[GP_##id] = scatter_##T,

const gp_loops GP_AT_LEVEL(gp_loops) = {.tree = &GP_AT_LEVEL(gp_tree_loops),
                                        .count_up = count_up,
                                        .count_turn = count_turn,
                                        .merge_faults = merge_faults,
                                        GP_PRIMITIVES(LIST_PRIMITIVES) GP_TYPES(LIST_MOVES)};
