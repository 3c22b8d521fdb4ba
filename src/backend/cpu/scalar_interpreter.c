// A register machine, with a register for each slot. The cheap operations are cases of one switch,
// and the others call their SIMD loop for one element.
#include "backend/cpu/scalar_interpreter.h"

#include <string.h>

#include "common/quotient.h"
#include "ir/primitives.h"

// X(TYPE, T, identifier, name, operands)
#define OPERATIONS(X)                                                                              \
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
#define CASTS(X)                                                                                   \
  GP_EACH_OF_NUMBERS(X, I32, i32, signed)                                                          \
  GP_EACH_OF_NUMBERS(X, U32, u32, unsigned)                                                        \
  GP_EACH_OF_NUMBERS(X, I64, i64, signed)                                                          \
  GP_EACH_OF_NUMBERS(X, F32, f32, f32) GP_EACH_OF_NUMBERS(X, F64, f64, f64)

#define OPERATION_CODE(TYPE, T, id, name, operands) id##_##TYPE,
#define CAST_CODE(TO, To, FROM, From, kind) TO##_FROM_##FROM,
enum { BY_SIMD_LOOP = GP_STEP_COMPUTE, COPY = GP_STEP_KIND_COUNT, ASSIGN, CHOOSE, READ_BY_U32, READ_BY_U64, OPERATIONS(OPERATION_CODE) CASTS(CAST_CODE) };

#define LIST_OPERATION(TYPE, T, id, name, operands) [GP_OP_##id][GP_##TYPE] = id##_##TYPE,
#define LIST_CAST(TO, To, FROM, From, kind) [GP_##TO][GP_##FROM] = TO##_FROM_##FROM,

uint16_t gp_scalar_code(gp_op op, gp_type operand_type, gp_type result_type) {
  static const uint16_t operations[GP_OP_QUOTIENT + 1][GP_TYPE_COUNT] = {OPERATIONS(LIST_OPERATION)};
  static const uint16_t casts[GP_TYPE_COUNT][GP_TYPE_COUNT] = {CASTS(LIST_CAST)};
  if (op == GP_OP_ASSIGN) return ASSIGN;
  if (op == GP_OP_WHERE || op == GP_OP_CHOOSE_FAULT) return CHOOSE;
  if (gp_reads_table(op)) return operand_type == GP_U32 ? READ_BY_U32 : READ_BY_U64;
  if (op == GP_OP_CAST) return operand_type == result_type ? COPY : casts[result_type][operand_type];
  return op <= GP_OP_QUOTIENT ? operations[op][operand_type] : BY_SIMD_LOOP;
}

static gp_value load_value(const void *column, gp_type type, size_t index) {
  switch (gp_type_size(type)) {
  case 1: return (gp_value){.u64 = ((const uint8_t *)column)[index]};
  case 2: return (gp_value){.u64 = ((const uint16_t *)column)[index]};
  case 4: return (gp_value){.u64 = ((const uint32_t *)column)[index]};
  default: return (gp_value){.u64 = ((const uint64_t *)column)[index]};
  }
}

static gp_value read_table(const gp_evaluator *evaluator, const gp_step *step, uint64_t offset, uint64_t length) {
  return offset < length ? load_value(evaluator->slot[step->operand[2]], step->type, offset) : (gp_value){0};
}

// Counts an iteration, and tells whether it may run. After a fault, a FOR ends at the limit quietly.
static inline bool may_iterate(gp_evaluator *evaluator, const gp_step *step) {
  enum { WORK_OF_WEIGHT = 16 }; // in the time that a block takes for a step of one element
  gp_value *value = evaluator->scalar;
  int64_t *iterations = &value[step->region->iterations].i64;
  evaluator->work += (size_t)(step->region->weight + 1) * WORK_OF_WEIGHT;
  if (++*iterations <= evaluator->job->max_iterations) return !evaluator->has_run_away && gp_may_go_on(evaluator);
  if (step->operand[2] && value[step->operand[2]].u8)
    --*iterations;
  else
    evaluator->has_run_away = true;
  return false;
}

// A register is always written whole, since reading a word just after a part of it was written
// stalls the processor.
#define SET(result)                                                                                \
  {                                                                                                \
    gp_value whole = {0};                                                                          \
    memcpy(&whole, &(__typeof__(result)){result}, sizeof(__typeof__(result)));                     \
    value[step->out] = whole;                                                                      \
  }
#define OPERAND(T, k) gp_from_bits_##T(value[step->operand[k]].u64)
#define ONE(T) OPERAND(T, 0)
#define TWO(T) ONE(T), OPERAND(T, 1)
#define THREE(T) TWO(T), OPERAND(T, 2)
#define CALL(function, ...) function(__VA_ARGS__)
#define OPERATION_CASE(TYPE, T, id, name, operands) case id##_##TYPE: SET(CALL(gp_##name##_##T, operands(T))) break;
#define CAST_CASE(TO, To, FROM, From, kind) case TO##_FROM_##FROM: SET(gp_##To##_from_##kind(ONE(From))) break;

// Goes on from `step` until it has passed `last`. Each jump lands one step before the next to run.
static void interpret(gp_evaluator *evaluator, const gp_step *step, const gp_step *last) {
  gp_value *value = evaluator->scalar;
  for (;; step++) {
    switch (step->scalar_code) {
      OPERATIONS(OPERATION_CASE)
      CASTS(CAST_CASE)
    case COPY: value[step->out] = value[step->operand[0]]; break;
    case ASSIGN: value[step->out] = value[step->operand[1]]; break;
    case CHOOSE: value[step->out] = value[step->operand[ONE(u8) ? 1 : 2]]; break;
    case READ_BY_U32: value[step->out] = read_table(evaluator, step, TWO(u32)); break;
    case READ_BY_U64: value[step->out] = read_table(evaluator, step, TWO(u64)); break;
    case GP_STEP_IF: step += ONE(u8) ? 0 : step->region->body_length; break;
    case GP_STEP_IF_NOT: step += ONE(u8) ? step->region->body_length : 0; break;
    case GP_STEP_LOOP:
      if (!value[step->region->mask].u8 || !(step->region->tests_first || may_iterate(evaluator, step)))
        step += step->region->body_length;
      break;
    case GP_STEP_FOR:
      value[step->out].u64 = 0;
      if (!ONE(u8) || !may_iterate(evaluator, step)) step += step->region->body_length;
      if (step == last) return;
      break;
    case GP_STEP_END_LOOP:
      if (value[step->region->mask].u8 && may_iterate(evaluator, step)) step -= step->region->body_length;
      if (step == last) return;
      break;
    case GP_STEP_END_FOR:
      if (++value[step->out].u64 < OPERAND(u32, 1) && may_iterate(evaluator, step)) step -= step->region->body_length;
      if (step == last) return;
      break;
    default:
      step->simd_loop(&value[step->out], &value[step->operand[0]], &value[step->operand[1]], &value[step->operand[2]], 1);
    }
  }
}

void gp_interpret_loop(gp_evaluator *evaluator, const gp_step *loop, size_t element, bool has_begun) {
  const gp_region_plan *region = loop->region;
  const gp_carried *end = region->carried + region->carried_count;
  gp_value *value = evaluator->scalar;
  for (const gp_carried *c = region->carried; c < end; c++)
    value[c->slot] = load_value(evaluator->slot[c->slot], c->type, c->is_uniform ? 0 : element);
  if (loop->kind == GP_STEP_FOR && has_begun) // the later iterations are counted again as they come
    value[region->iterations].i64 -= value[loop->operand[1]].u32 - value[loop->out].u32 - 1;
  interpret(evaluator, loop + has_begun, loop + region->body_length);
  for (const gp_carried *c = region->carried; c < end; c++) {
    size_t size = gp_type_size(c->type);
    if (c->is_written && !c->is_uniform)
      gp_store_value((char *)evaluator->slot[c->slot] + element * size, value[c->slot], size);
  }
}
