// The table of operations. Their meaning for one element is in kernels/common/scalar.h.
#ifndef GPUPRIM_CORE_OPERATIONS_H
#define GPUPRIM_CORE_OPERATIONS_H

#include "base/types.h"

// How an operation's operands are typed; compile/typing.c applies these.
typedef enum {
  GP_RULE_ARITHMETIC, // the common type, widened
  GP_RULE_FLOAT,      // the common type if that is a float, else f64
  GP_RULE_ROUNDING,   // a float gives an i64
  GP_RULE_INTEGER,    // as arithmetic, but no floats
  GP_RULE_BITWISE,    // as integer, but bools stay bools
  GP_RULE_SHIFT,      // the left operand, widened
  GP_RULE_SAME,       // the common type
  GP_RULE_COMPARISON, // the common type; gives a bool
  GP_RULE_CHOICE,     // a bool, then two operands of their common type
  GP_RULE_LOGIC,      // bools only
  GP_RULE_BITS,       // u64
  GP_RULE_CONTROL,    // a compiled function's bookkeeping, which has rules of its own
} gp_rule;

typedef enum {
  GP_NO_IDENTITY,
  GP_IDENTITY_ZERO,
  GP_IDENTITY_ONE,
  GP_IDENTITY_ALL_BITS,
  GP_IDENTITY_LEAST,
  GP_IDENTITY_GREATEST,
} gp_identity;

// Operations that back ends run: identifier, name, arity, rule, identity, and the set of types that
// kernels/common/scalar.h defines them for.
#define GP_PRIMITIVES(X) GP_PUBLIC_PRIMITIVES(X) GP_INTERNAL_PRIMITIVES(X)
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
  X(SQRT, sqrt, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(EXP, exp, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                    \
  X(LOG, log, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                    \
  X(SIN, sin, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                    \
  X(COS, cos, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                    \
  X(TAN, tan, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                    \
  X(ASIN, asin, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(ACOS, acos, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(ATAN, atan, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(TANH, tanh, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(WHERE, where, 3, CHOICE, GP_NO_IDENTITY, ALL)

// These serve the library's own Lua, and have no public name.
#define GP_INTERNAL_PRIMITIVES(X)                                                                  \
  X(ATAN2, atan2, 2, FLOAT, GP_NO_IDENTITY, FLOATS)                                                \
  X(LOG2, log2, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                  \
  X(LOG10, log10, 1, FLOAT, GP_NO_IDENTITY, FLOATS)                                                \
  X(FMOD, fmod, 2, ARITHMETIC, GP_NO_IDENTITY, NUMBERS)                                            \
  X(PHILOX_FIRST, philox_first, 2, BITS, GP_NO_IDENTITY, WORDS)                                    \
  X(PHILOX_SECOND, philox_second, 2, BITS, GP_NO_IDENTITY, WORDS)                                  \
  X(HIGH_PRODUCT, high_product, 2, BITS, GP_NO_IDENTITY, WORDS)

// Operations that typing rewrites into primitives.
#define GP_DERIVED(X)                                                                              \
  X(GT, gt, 2, COMPARISON, GP_NO_IDENTITY, )                                                       \
  X(GE, ge, 2, COMPARISON, GP_NO_IDENTITY, )                                                       \
  X(ISNAN, isnan, 1, COMPARISON, GP_NO_IDENTITY, )                                                 \
  X(LAND, land, 2, LOGIC, GP_IDENTITY_ONE, )                                                       \
  X(LOR, lor, 2, LOGIC, GP_IDENTITY_ZERO, )                                                        \
  X(LNOT, lnot, 1, LOGIC, GP_NO_IDENTITY, )                                                        \
  X(CLAMP, clamp, 3, SAME, GP_NO_IDENTITY, )                                                       \
  X(SQUARE, square, 1, ARITHMETIC, GP_NO_IDENTITY, )                                               \
  X(IDENTITY, identity, 1, SAME, GP_NO_IDENTITY, )

// What a compiled Lua function needs beyond those; compile/control.c says what they mean.
#define GP_CONTROLS(X)                                                                             \
  X(TRUTH, truth, 1, CONTROL, GP_NO_IDENTITY, )                                                    \
  X(SAME, same, 2, CONTROL, GP_NO_IDENTITY, )                                                      \
  X(FOR_CONTINUES, for_continues, 2, CONTROL, GP_NO_IDENTITY, )                                    \
  X(CHECK_STEP, check_step, 1, CONTROL, GP_NO_IDENTITY, )                                          \
  X(BOTH_FAULTS, both_faults, 2, CONTROL, GP_NO_IDENTITY, )                                        \
  X(EITHER_FAULT, either_fault, 3, CONTROL, GP_NO_IDENTITY, )                                      \
  X(WITH_FAULT, with_fault, 2, CONTROL, GP_NO_IDENTITY, )                                          \
  X(CHECK, check, 2, CONTROL, GP_NO_IDENTITY, )

#define GP_OPERATIONS(X)                                                                           \
  GP_PUBLIC_PRIMITIVES(X) GP_DERIVED(X) GP_INTERNAL_PRIMITIVES(X) GP_CONTROLS(X)

typedef enum {
#define GP_OP_ID(id, name, arity, rule, identity, types) GP_OP_##id,
  GP_OPERATIONS(GP_OP_ID) GP_OPERATION_COUNT,
  GP_FIRST_INTERNAL = GP_OP_ATAN2,

  // Instructions that are not in the table; the comments give their arguments.
  GP_OP_CAST = GP_OPERATION_COUNT, // a value
  GP_OP_AT,                        // a u64 offset, the table's length, the table's number
  GP_OP_LENGTH,                    // never an instruction: a table's length is a Lua number
  GP_OP_INPUT,                     // the input's number, and whether it is the previous element
  GP_OP_PARAMETER,                 // the parameter's number
  GP_OP_CONSTANT,                  // the constant's number
  GP_OP_SMALL,                     // a small integer that is part of the program
  GP_OP_INDEX,                     // none; the element's index, from 1
  GP_OP_VARIABLE,                  // its first value or 0, and its loop, which it comes before
  GP_OP_LOOP, // the variable that keeps it going; whether its last turn only tests; its index or 0
  GP_OP_ASSIGN, // a variable and its next value; these end the loop's body
  GP_OP_REPEAT, // the loop, whether it goes on but for its limit, and that limit or 0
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
