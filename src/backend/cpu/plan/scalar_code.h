// The numbers by which the scalar interpreter knows what a step does. A code that takes operands
// has three versions, CODE_COUNT apart: the later two take the first or the second from the step
// before.
#ifndef GPUPRIM_BACKEND_CPU_PLAN_SCALAR_CODE_H
#define GPUPRIM_BACKEND_CPU_PLAN_SCALAR_CODE_H

#include "backend/cpu/plan/step.h"
#include "ir/primitives.h"

// X(TYPE, T, identifier, name, operands)
#define GP_SCALAR_OPERATIONS(X)                                                                    \
  GP_EACH_OF_NUMBERS(X, ADD, add, TWO)                                                             \
  GP_EACH_OF_NUMBERS(X, SUB, sub, TWO)                                                             \
  GP_EACH_OF_NUMBERS(X, MUL, mul, TWO)                                                             \
  GP_EACH_OF_NUMBERS(X, NEG, neg, ONE)                                                             \
  GP_EACH_OF_NUMBERS(X, ABS, abs, ONE)                                                             \
  GP_EACH_OF_NUMBERS(X, MIN, min, TWO)                                                             \
  GP_EACH_OF_NUMBERS(X, MAX, max, TWO)                                                             \
  GP_EACH_OF_NUMBERS(X, EQ, eq, TWO)                                                               \
  GP_EACH_OF_NUMBERS(X, NE, ne, TWO)                                                               \
  GP_EACH_OF_NUMBERS(X, LT, lt, TWO)                                                               \
  GP_EACH_OF_NUMBERS(X, LE, le, TWO)                                                               \
  GP_EACH_OF_FLOATS(X, DIV, div, TWO)                                                              \
  GP_EACH_OF_FLOATS(X, SQRT, sqrt, ONE)                                                            \
  GP_EACH_OF_INTEGERS(X, IDIV, idiv, TWO)                                                          \
  GP_EACH_OF_INTEGERS(X, MOD, mod, TWO)                                                            \
  GP_EACH_OF_INTEGERS(X, SHL, shl, TWO)                                                            \
  GP_EACH_OF_INTEGERS(X, SHR, shr, TWO)                                                            \
  GP_EACH_OF_INTEGERS(X, QUOTIENT, quotient, THREE)                                                \
  GP_EACH_OF_MASKS(X, BAND, band, TWO)                                                             \
  GP_EACH_OF_MASKS(X, BOR, bor, TWO) GP_EACH_OF_MASKS(X, BXOR, bxor, TWO)

// X(TO, To, FROM, From, kind)
#define GP_SCALAR_CASTS(X)                                                                         \
  GP_EACH_OF_NUMBERS(X, I32, i32, signed)                                                          \
  GP_EACH_OF_NUMBERS(X, U32, u32, unsigned)                                                        \
  GP_EACH_OF_NUMBERS(X, I64, i64, signed)                                                          \
  GP_EACH_OF_NUMBERS(X, F32, f32, f32) GP_EACH_OF_NUMBERS(X, F64, f64, f64)

#define OPERATION_CODE(TYPE, T, id, name, operands) id##_##TYPE,
#define CAST_CODE(TO, To, FROM, From, kind) TO##_FROM_##FROM,
enum {
  BY_SIMD_LOOP = GP_STEP_COMPUTE,
  COPY = GP_STEP_KIND_COUNT,
  ASSIGN,
  CHOOSE,
  READ_BY_U32,
  READ_BY_U64,
  GP_SCALAR_OPERATIONS(OPERATION_CODE) GP_SCALAR_CASTS(CAST_CODE) CODE_COUNT
};

// The `scalar_code` of a step that computes. That of any other step is its kind. A masked
// assignment is given as GP_OP_ASSIGN.
uint16_t gp_scalar_code(gp_op op, gp_type operand_type, gp_type result_type);

// Lets a step take an operand straight from the one before it, which must always run just before.
void gp_pass_latest_result(const gp_step *before, gp_step *step);

#endif
