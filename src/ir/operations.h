// The operations that a program can contain: their names, arities and typing rules. What each one
// computes is defined in kernels/common/scalar.h.
#ifndef GPUPRIM_IR_OPERATIONS_H
#define GPUPRIM_IR_OPERATIONS_H

#include "base/types.h"

// The type that an operation's operands are cast to. Its result has that type too, unless the rule
// says otherwise. To widen is to make a type narrower than 32 bits an i32.
typedef enum {
  GP_RULE_ARITHMETIC, // the operands' common type, widened
  GP_RULE_FLOAT,      // the common type if that is a float, else f64
  GP_RULE_ROUNDING,   // as arithmetic; the result for a float is an i64
  GP_RULE_INTEGER,    // as arithmetic, but floats are refused
  GP_RULE_BITWISE,    // as integer, but bools stay bools
  GP_RULE_SHIFT,      // the left operand's type, widened
  GP_RULE_SAME,       // the common type
  GP_RULE_COMPARISON, // the common type; the result is a bool
  GP_RULE_CHOICE,     // a bool, then two operands of their common type
  GP_RULE_LOGIC,      // bools only
  GP_RULE_BITS,       // u64
  GP_RULE_LUAJIT_BIT, // see GP_LUAJIT_BIT
  GP_RULE_CONTROL,    // none: see GP_CONTROLS
} gp_rule;

// The identity of an associative operation: combining any value with it gives that value.
typedef enum {
  GP_NO_IDENTITY,
  GP_IDENTITY_ZERO,
  GP_IDENTITY_ONE,
  GP_IDENTITY_ALL_BITS,
  GP_IDENTITY_LEAST,
  GP_IDENTITY_GREATEST,
} gp_identity;

// Primitives are the operations that back ends run. The columns: identifier, name, arity, rule,
// identity, and the set of types that it is defined for (see ir/primitives.h).
#define GP_PRIMITIVES(X) GP_PUBLIC_PRIMITIVES(X) GP_PERIODIC_PRIMITIVES(X) GP_INTERNAL_PRIMITIVES(X)
#define GP_PUBLIC_PRIMITIVES(X)                                                                    \
  X(ADD, add, 2, ARITHMETIC, GP_IDENTITY_ZERO, NUMBERS)                                            \
  X(SUB, sub, 2, ARITHMETIC, GP_NO_IDENTITY, NUMBERS)                                              \
  X(MUL, mul, 2, ARITHMETIC, GP_IDENTITY_ONE, NUMBERS)                                             \
  X(DIV, div, 2, FLOAT, GP_NO_IDENTITY, FLOATS)                                                    \
  X(IDIV, idiv, 2, ARITHMETIC, GP_NO_IDENTITY, NUMBERS)                                            \
  X(MOD, mod, 2, ARITHMETIC, GP_NO_IDENTITY, NUMBERS)                                              \
  X(POW, pow, 2, FLOAT, GP_NO_IDENTITY, FLOATS)                                                    \
  X(NEG, neg, 1, ARITHMETIC, GP_NO_IDENTITY, NUMBERS)                                              \
  X(ABS, abs, 1, ARITHMETIC, GP_NO_IDENTITY, NUMBERS)                                              \
  X(SIGN, sign, 1, ARITHMETIC, GP_NO_IDENTITY, NUMBERS)                                            \
  X(MIN, min, 2, SAME, GP_IDENTITY_GREATEST, ALL)                                                  \
  X(MAX, max, 2, SAME, GP_IDENTITY_LEAST, ALL)                                                     \
  X(FMA, fma, 3, ARITHMETIC, GP_NO_IDENTITY, NUMBERS)                                              \
  X(EQ, eq, 2, COMPARISON, GP_NO_IDENTITY, ALL)                                                    \
  X(NE, ne, 2, COMPARISON, GP_NO_IDENTITY, ALL)                                                    \
  X(LT, lt, 2, COMPARISON, GP_NO_IDENTITY, ALL)                                                    \
  X(LE, le, 2, COMPARISON, GP_NO_IDENTITY, ALL)                                                    \
  X(BAND, band, 2, BITWISE, GP_IDENTITY_ALL_BITS, MASKS)                                           \
  X(BOR, bor, 2, BITWISE, GP_IDENTITY_ZERO, MASKS)                                                 \
  X(BXOR, bxor, 2, BITWISE, GP_IDENTITY_ZERO, MASKS)                                               \
  X(BNOT, bnot, 1, BITWISE, GP_NO_IDENTITY, INTEGERS)                                              \
  X(SHL, shl, 2, SHIFT, GP_NO_IDENTITY, INTEGERS)                                                  \
  X(SHR, shr, 2, SHIFT, GP_NO_IDENTITY, INTEGERS)                                                  \
  X(POPCOUNT, popcount, 1, INTEGER, GP_NO_IDENTITY, INTEGERS)                                      \
  X(FLOOR, floor, 1, ROUNDING, GP_NO_IDENTITY, FLOATS)                                             \
  X(CEIL, ceil, 1, ROUNDING, GP_NO_IDENTITY, FLOATS)                                               \
  X(ROUND, round, 1, ARITHMETIC, GP_NO_IDENTITY, FLOATS)                                           \
  X(TRUNC, trunc, 1, ARITHMETIC, GP_NO_IDENTITY, FLOATS)                                           \
  X(SQRT, sqrt, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(RSQRT, rsqrt, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                \
  X(HYPOT, hypot, 2, FLOAT, GP_NO_IDENTITY, FLOATS)                                                \
  X(EXP, exp, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                    \
  X(EXP2, exp2, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(EXPM1, expm1, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                \
  X(LOG, log, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                    \
  X(LOG2, log2, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(LOG10, log10, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                \
  X(LOG1P, log1p, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                \
  X(ASIN, asin, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(ACOS, acos, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(ATAN, atan, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(ATAN2, atan2, 2, FLOAT, GP_NO_IDENTITY, FLOATS)                                                \
  X(SINH, sinh, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(COSH, cosh, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(TANH, tanh, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(ERF, erf, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                    \
  X(WHERE, where, 3, CHOICE, GP_NO_IDENTITY, ALL)

// These are public too. They take another path for a huge angle, so the CPU has other loops for
// them.
#define GP_PERIODIC_PRIMITIVES(X)                                                                  \
  X(SIN, sin, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                    \
  X(COS, cos, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                    \
  X(TAN, tan, 1, FLOAT, GP_NO_IDENTITY, FLOATS)

// These serve the library's own Lua, and have no public name. GP_FIRST_INTERNAL names the first.
#define GP_INTERNAL_PRIMITIVES(X)                                                                  \
  X(FMOD, fmod, 2, ARITHMETIC, GP_NO_IDENTITY, NUMBERS)                                            \
  X(PHILOX_FIRST, philox_first, 2, BITS, GP_NO_IDENTITY, WORDS)                                    \
  X(PHILOX_SECOND, philox_second, 2, BITS, GP_NO_IDENTITY, WORDS)                                  \
  X(HIGH_PRODUCT, high_product, 2, BITS, GP_NO_IDENTITY, WORDS)                                    \
  X(PRECEDES_ASCENDING, precedes_ascending, 2, COMPARISON, GP_NO_IDENTITY, ALL)                    \
  X(PRECEDES_DESCENDING, precedes_descending, 2, COMPARISON, GP_NO_IDENTITY, ALL)

// Operations that typing rewrites into primitives.
#define GP_DERIVED(X)                                                                              \
  X(GT, gt, 2, COMPARISON, GP_NO_IDENTITY, )                                                       \
  X(GE, ge, 2, COMPARISON, GP_NO_IDENTITY, )                                                       \
  X(ISNAN, isnan, 1, COMPARISON, GP_NO_IDENTITY, )                                                 \
  X(ISINF, isinf, 1, COMPARISON, GP_NO_IDENTITY, )                                                 \
  X(ISFINITE, isfinite, 1, COMPARISON, GP_NO_IDENTITY, )                                           \
  X(LAND, land, 2, LOGIC, GP_IDENTITY_ONE, )                                                       \
  X(LOR, lor, 2, LOGIC, GP_IDENTITY_ZERO, )                                                        \
  X(LNOT, lnot, 1, LOGIC, GP_NO_IDENTITY, )                                                        \
  X(CLAMP, clamp, 3, SAME, GP_NO_IDENTITY, )                                                       \
  X(SQUARE, square, 1, ARITHMETIC, GP_NO_IDENTITY, )                                               \
  X(IDENTITY, identity, 1, SAME, GP_NO_IDENTITY, )

// Operations that only the compiler of Lua functions emits, for Lua's rules of truth and equality,
// its for loops, the order of faults, tests of types, writes and local lists. They are rewritten
// into instructions once types are known.
#define GP_CONTROLS(X)                                                                             \
  X(TRUTH, truth, 1, CONTROL, GP_NO_IDENTITY, )                                                    \
  X(SAME, same, 2, CONTROL, GP_NO_IDENTITY, )                                                      \
  X(FOR_CONTINUES, for_continues, 2, CONTROL, GP_NO_IDENTITY, )                                    \
  X(CHECK_STEP, check_step, 1, CONTROL, GP_NO_IDENTITY, )                                          \
  X(BOTH_FAULTS, both_faults, 2, CONTROL, GP_NO_IDENTITY, )                                        \
  X(EITHER_FAULT, either_fault, 3, CONTROL, GP_NO_IDENTITY, )                                      \
  X(WITH_FAULT, with_fault, 2, CONTROL, GP_NO_IDENTITY, )                                          \
  X(AFTER_EFFECT, after_effect, 2, CONTROL, GP_NO_IDENTITY, )                                      \
  X(CHECK, check, 2, CONTROL, GP_NO_IDENTITY, )                                                    \
  X(CHECK_OFFSET, check_offset, 3, CONTROL, GP_NO_IDENTITY, )                                      \
  X(ASSERT, assert, 1, CONTROL, GP_NO_IDENTITY, )                                                  \
  X(RELOCATE, relocate, 1, CONTROL, GP_NO_IDENTITY, )                                              \
  X(UNNUMBERED, unnumbered, 1, CONTROL, GP_NO_IDENTITY, )                                          \
  X(UNNUMBERED_RESULTS, unnumbered_results, 1, CONTROL, GP_NO_IDENTITY, )                          \
  X(IS_BOOL, is_bool, 1, CONTROL, GP_NO_IDENTITY, )                                                \
  X(IS_FLOAT, is_float, 1, CONTROL, GP_NO_IDENTITY, )                                              \
  X(REQUIRE_NUMBER, require_number, 1, CONTROL, GP_NO_IDENTITY, )                                  \
  X(STATIC_WHERE, static_where, 3, CONTROL, GP_NO_IDENTITY, )                                      \
  X(TO_KEY, to_key, 1, CONTROL, GP_NO_IDENTITY, )                                                  \
  X(CHECK_INDEX, check_index, 3, CONTROL, GP_NO_IDENTITY, )                                        \
  X(IS_INSIDE, is_inside, 1, CONTROL, GP_NO_IDENTITY, )                                            \
  X(WRITE, write, 3, CONTROL, GP_NO_IDENTITY, )                                                    \
  X(FORMER_VALUE, former_value, 1, CONTROL, GP_NO_IDENTITY, )                                      \
  X(NEW_LIST, new_list, 2, CONTROL, GP_NO_IDENTITY, )                                              \
  X(LIST_GET, list_get, 3, CONTROL, GP_NO_IDENTITY, )                                              \
  X(LIST_SET, list_set, 4, CONTROL, GP_NO_IDENTITY, )

// The functions of LuaJIT's library `bit`, which compile/bit_library.c rewrites into primitives.
// The first operand is a Lua boolean that asks for 64 bits. band, bor and bxor take any number
// more.
#define GP_LUAJIT_BIT(X)                                                                           \
  X(BIT_TOBIT, bit_tobit, 2, LUAJIT_BIT, GP_NO_IDENTITY, )                                         \
  X(BIT_BNOT, bit_bnot, 2, LUAJIT_BIT, GP_NO_IDENTITY, )                                           \
  X(BIT_BSWAP, bit_bswap, 2, LUAJIT_BIT, GP_NO_IDENTITY, )                                         \
  X(BIT_BAND, bit_band, 3, LUAJIT_BIT, GP_NO_IDENTITY, )                                           \
  X(BIT_BOR, bit_bor, 3, LUAJIT_BIT, GP_NO_IDENTITY, )                                             \
  X(BIT_BXOR, bit_bxor, 3, LUAJIT_BIT, GP_NO_IDENTITY, )                                           \
  X(BIT_LSHIFT, bit_lshift, 3, LUAJIT_BIT, GP_NO_IDENTITY, )                                       \
  X(BIT_RSHIFT, bit_rshift, 3, LUAJIT_BIT, GP_NO_IDENTITY, )                                       \
  X(BIT_ARSHIFT, bit_arshift, 3, LUAJIT_BIT, GP_NO_IDENTITY, )                                     \
  X(BIT_ROL, bit_rol, 3, LUAJIT_BIT, GP_NO_IDENTITY, )                                             \
  X(BIT_ROR, bit_ror, 3, LUAJIT_BIT, GP_NO_IDENTITY, )

#define GP_OPERATIONS(X)                                                                           \
  GP_PUBLIC_PRIMITIVES(X)                                                                          \
  GP_PERIODIC_PRIMITIVES(X) GP_DERIVED(X) GP_INTERNAL_PRIMITIVES(X) GP_CONTROLS(X) GP_LUAJIT_BIT(X)

typedef enum {
#define GP_OP_ID(id, name, arity, rule, identity, types) GP_OP_##id,
  GP_OPERATIONS(GP_OP_ID) GP_OPERATION_COUNT,
  GP_FIRST_INTERNAL = GP_OP_FMOD,

  // Instructions that are not in the table. Each comment gives the instruction's arguments.
  GP_OP_CAST = GP_OPERATION_COUNT, // (value)
  GP_OP_AT,        // (unsigned offset, the table's length, the table's number); 0 outside it
  GP_OP_READ,      // the same, for an offset that the optimiser knows to be inside the table
  GP_OP_WIDE_READ, // a READ whose adjacent elements an unrolled loop loads together
  GP_OP_QUOTIENT,  // (dividend, multiplier, shift): IDIV by the divisor that those two come from
  GP_OP_LENGTH,    // only in expressions: a table's length becomes a constant
  GP_OP_INPUT,     // (the input's number, whether to read the previous element)
  GP_OP_PARAMETER, // (GP_MAX_PARTS * side + part), where side 0 is the left accumulator
  GP_OP_CONSTANT,  // (its number among the job's constants)
  GP_OP_IMMEDIATE, // (an integer below 2^16), which is part of the program and not of the job
  GP_OP_INDEX,     // (): the element's index, from 1. It is an i64, or the low half of that

  // Ordered instructions use memory that the program also changes, so they keep their order. The
  // first argument of each is its guard, a bool. Where that is false it does nothing, and its value
  // is arbitrary. Where it is true, an offset is inside its table or array.
  GP_OP_ORDERED_READ, // (guard, offset, length; table): an AT, so here the offset may be outside
  GP_OP_ARRAY,        // (guard; length; type; whether it starts as zeros): one element's own memory
  GP_OP_ARRAY_READ,   // (guard, offset, ARRAY)
  GP_OP_ARRAY_WRITE,  // (guard, offset, value, ARRAY)
  GP_OP_SUM_TOTAL,    // (guard, offset, a last term; table): see kernels/common/float_sum.h
  // These are effects: they are needed even if nothing uses their values. Each but the last is
  // (guard, offset, value; table). An atomic gives the former value.
  GP_OP_STORE,
  GP_OP_ATOMIC_ADD,
  GP_OP_ATOMIC_MIN,
  GP_OP_ATOMIC_MAX,
  GP_OP_ATOMIC_BAND,
  GP_OP_ATOMIC_BOR,
  GP_OP_ATOMIC_BXOR,
  GP_OP_SUM_SCALE, // the first pass of a float sum
  GP_OP_SUM_TERM,  // and the second
  GP_OP_REPORT,    // (guard, the offset that the site checks, the site, the element from 1)

  // A fault value is a u8 that is computed beside a result: a site's gp_site_byte, or else 0.
  GP_OP_FAULT,        // (whether it faults; the site; the offset that the site checks, or 0)
  GP_OP_FIRST_FAULT,  // (a, b): a if that is a fault, and else b
  GP_OP_CHOOSE_FAULT, // (condition, a, b), as GP_OP_WHERE

  // A loop is its VARIABLEs, a LOOP, the body, an ASSIGN for each variable, and a REPEAT.
  // (initial value or 0; its LOOP or FOR; for the bool that says whether to iterate and for the
  // fault that ended the loop, the site of a runaway, and for others 0)
  GP_OP_VARIABLE,
  // (the bool variable that says whether to iterate; whether the last iteration only tests, and so
  // does not count towards the limit; the variable that counts up by 1, or 0)
  GP_OP_LOOP,
  GP_OP_ASSIGN, // (variable, its value for the next iteration)
  GP_OP_REPEAT, // (its LOOP; whether to go on, leaving aside the counter; the counter's limit or 0)

  // A counted loop runs a number of iterations that is known at its start, and holds no other loop.
  // It is its VARIABLEs, a FOR, the body, the ASSIGNs and an END_FOR. The value of the FOR is the
  // number of the iteration, a u32 from 0.
  GP_OP_FOR, // (whether it is entered; the number of iterations, at least 1; the site of a runaway)
  // (its FOR; a variable that lets the loop end early once it is true, or 0; the unroll factor)
  GP_OP_END_FOR,

  // The instructions between these two are needed only where the condition has the given value, and
  // only there may their values be used. It does no harm to run them elsewhere.
  GP_OP_IF,     // (condition; that value)
  GP_OP_END_IF, // (its IF)

  // These never leave the optimiser.
  GP_OP_UNLIKELY,       // (a bool that is expected to be false), which is also its value
  GP_OP_MULTIPLIER,     // (divisor), for GP_OP_QUOTIENT
  GP_OP_QUOTIENT_SHIFT, // (divisor), likewise
} gp_op;

typedef struct {
  const char *name;
  int arity;
  gp_rule rule;
  gp_identity identity;
} gp_operation;

extern const gp_operation gp_operations[GP_OPERATION_COUNT];

// What can be said of an operation's result before its operands' types are known.
typedef enum {
  GP_GIVES_NUMBER,
  GP_GIVES_BOOL,
  GP_GIVES_EITHER, // a bool if its operands are bools
} gp_result_class;

gp_result_class gp_result_class_of(gp_op op);

gp_value gp_identity_value(gp_identity identity, gp_type type);

#endif
