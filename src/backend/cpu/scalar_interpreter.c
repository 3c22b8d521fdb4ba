// A register machine, with a register for each slot. The cheap operations each have a label, and
// the others call their SIMD loop for one element.
//
// A loop's steps mostly wait for each other, and reading what has just been stored takes longer
// than the arithmetic. So the latest result is also kept in a local variable, and each operation
// has three versions: two take their first or second operand from there.
#include "backend/cpu/scalar_interpreter.h"

#include <string.h>

#include "backend/cpu/effects/ordered.h"
#include "backend/cpu/plan/scalar_code.h"
#include "common/quotient.h"

static inline uint64_t load_value(const void *column, gp_type type, size_t index) {
  switch (gp_type_size(type)) {
  case 1: return ((const uint8_t *)column)[index];
  case 2: return ((const uint16_t *)column)[index];
  case 4: return ((const uint32_t *)column)[index];
  default: return ((const uint64_t *)column)[index];
  }
}

static inline uint64_t read_table(const gp_evaluator *evaluator, const gp_step *step,
                                  uint64_t offset, uint64_t length) {
  return offset < length ? load_value(evaluator->slot[step->operand[2]], step->type, offset) : 0;
}

// The iterations that the innermost running loop may do without counting each.
typedef struct {
  const gp_step *start;
  int64_t size, left;
} batch;

static inline void count_iterations(gp_evaluator *evaluator, const gp_region_plan *loop,
                                    int64_t count) {
  enum { WORK_OF_WEIGHT = 16 }; // in the time that a block takes for a step of one element
  evaluator->scalar[loop->iterations].i64 += count;
  evaluator->work += (size_t)(count * (loop->weight + 1) * WORK_OF_WEIGHT);
}

// Counts the batch that has run, and then one iteration of `loop` if that is wanted. Gives the
// iterations that may follow this one, or no start if it may not run.
static inline __attribute__((always_inline)) batch next_batch(gp_evaluator *evaluator, batch done,
                                                              const gp_step *loop, bool is_wanted) {
  enum { MOST_IN_BATCH = 64 };
  if (done.start) count_iterations(evaluator, done.start->region, done.size - done.left);
  if (!is_wanted) return (batch){0};
  count_iterations(evaluator, loop->region, 1);
  int64_t spare = evaluator->job->max_iterations - evaluator->scalar[loop->region->iterations].i64;
  if (spare < 0 && loop->operand[2] && evaluator->scalar[loop->operand[2]].u8)
    evaluator->scalar[loop->region->iterations]
        .i64--; // after a fault, a FOR ends at the limit quietly
  else if (spare < 0)
    evaluator->has_run_away = true;
  if (spare < 0 || evaluator->has_run_away || !gp_may_go_on(evaluator)) return (batch){0};
  if (spare > MOST_IN_BATCH) spare = MOST_IN_BATCH;
  return (batch){loop, spare, spare};
}

// clang-format off
#define LATEST(T) \
  _Generic((gp_##T)0, float: latest_f32, double: latest_f64, default: gp_from_bits_##T(latest))
#define OPERAND(T, k, version) \
  ((version) == (k) + 1 ? LATEST(T) : gp_from_bits_##T(value[step->operand[k]].u64))
#define ONE(T, version) OPERAND(T, 0, version)
#define TWO(T, version) ONE(T, version), OPERAND(T, 1, version)
#define THREE(T, version) TWO(T, version), OPERAND(T, 2, 0)
#define CALL(function, ...) function(__VA_ARGS__)
#define NEXT __extension__({ goto *label[(++step)->scalar_code]; });

// A register is always written whole, since reading a word just after a part of it was written
// stalls the processor.
#define SET(expression) {                                                                          \
    __typeof__(expression) result = expression;                                                    \
    uint64_t bits = 0;                                                                             \
    memcpy(&bits, &result, sizeof result);                                                         \
    value[step->out].u64 = bits;                                                                   \
    _Generic(result, float: latest_f32, double: latest_f64, default: latest) =                     \
        _Generic(result, float: result, double: result, default: bits);                            \
  } NEXT
#define KEEP(bits) \
  latest = (bits), latest_f32 = gp_from_bits_f32((uint32_t)latest), latest_f64 = gp_from_bits_f64(latest)
#define SET_ANY_TYPE(bits) KEEP(value[step->out].u64 = (bits)); NEXT

#define VERSIONS(X, code, ...) X(code, 0, __VA_ARGS__) X(code, 1, __VA_ARGS__) X(code, 2, __VA_ARGS__)
#define ADDRESS(code, version, ...) [(version) * CODE_COUNT + (code)] = __extension__ &&code##_##version,
#define COMPUTATION(code, version, function, operands, T) \
  code##_##version: SET(CALL(function, operands(T, version)))
#define READING(code, version, T) \
  code##_##version: SET_ANY_TYPE(read_table(evaluator, step, TWO(T, version)))
#define CHOICE(code, version, ...) \
  code##_##version: SET_ANY_TYPE(ONE(u8, version) ? OPERAND(u64, 1, 0) : OPERAND(u64, 2, 0))
#define OPERATION_ADDRESSES(TYPE, T, id, name, operands) VERSIONS(ADDRESS, id##_##TYPE, )
#define OPERATION_LABELS(TYPE, T, id, name, operands) \
  VERSIONS(COMPUTATION, id##_##TYPE, gp_##name##_##T, operands, T)
#define CAST_ADDRESSES(TO, To, FROM, From, kind) VERSIONS(ADDRESS, TO##_FROM_##FROM, )
#define CAST_LABELS(TO, To, FROM, From, kind) \
  VERSIONS(COMPUTATION, TO##_FROM_##FROM, gp_##To##_from_##kind, ONE, From)

// Goes on from `step` until it has passed `last`. Each jump lands one step before the next to run.
// NOLINTNEXTLINE(readability-function-size): a label cannot be reached from another function
static void interpret(gp_evaluator *evaluator, const gp_step *step, const gp_step *last) {
  static const void *const label[3 * CODE_COUNT] = {
    GP_SCALAR_OPERATIONS(OPERATION_ADDRESSES) GP_SCALAR_CASTS(CAST_ADDRESSES) VERSIONS(ADDRESS, CHOOSE, )
    VERSIONS(ADDRESS, READ_BY_U32, ) VERSIONS(ADDRESS, READ_BY_U64, )
    ADDRESS(BY_SIMD_LOOP, 0, ) ADDRESS(COPY, 0, ) ADDRESS(ASSIGN, 0, )
    ADDRESS(GP_STEP_ORDERED, 0, )
    ADDRESS(GP_STEP_IF, 0, ) ADDRESS(GP_STEP_IF_NOT, 0, ) ADDRESS(GP_STEP_LOOP, 0, )
    ADDRESS(GP_STEP_FOR, 0, ) ADDRESS(GP_STEP_END_LOOP, 0, ) ADDRESS(GP_STEP_END_FOR, 0, )
  };
  gp_value *value = evaluator->scalar;
  uint64_t latest = 0;
  float latest_f32 = 0;
  double latest_f64 = 0;
  batch current = {0};
  bool goes_on;
  step--;
  NEXT
  GP_SCALAR_OPERATIONS(OPERATION_LABELS)
  GP_SCALAR_CASTS(CAST_LABELS)
  VERSIONS(CHOICE, CHOOSE, )
  VERSIONS(READING, READ_BY_U32, u32)
  VERSIONS(READING, READ_BY_U64, u64)
COPY_0: SET_ANY_TYPE(OPERAND(u64, 0, 0))
ASSIGN_0: SET_ANY_TYPE(OPERAND(u64, 1, 0))
BY_SIMD_LOOP_0:
  step->simd_loop(&value[step->out], &value[step->operand[0]], &value[step->operand[1]],
                  &value[step->operand[2]], 1);
  SET_ANY_TYPE(load_value(&value[step->out], step->type, 0))
GP_STEP_ORDERED_0:
  gp_run_ordered_on_scalars(evaluator, step);
  SET_ANY_TYPE(load_value(&value[step->out], step->type, 0))
GP_STEP_IF_0:
  if (!ONE(u8, 0)) step += step->region->body_length;
  NEXT
GP_STEP_IF_NOT_0:
  if (ONE(u8, 0)) step += step->region->body_length;
  NEXT
GP_STEP_LOOP_0:
  goes_on = value[step->region->mask].u8;
  if (goes_on && step->region->tests_first) {
    current = next_batch(evaluator, current, step, false);
    KEEP(0);
    NEXT
  }
  goto between_batches;
GP_STEP_FOR_0:
  value[step->out].u64 = 0;
  goes_on = ONE(u8, 0);
  goto between_batches;
GP_STEP_END_LOOP_0:
  goes_on = value[step->region->mask].u8;
  if (!goes_on || current.left == 0) goto at_end;
  current.left--;
  step = current.start;
  NEXT
GP_STEP_END_FOR_0:
  goes_on = ++value[step->out].u64 < OPERAND(u32, 1, 0);
  if (!goes_on || current.left == 0) goto at_end;
  current.left--;
  step = current.start;
  NEXT
at_end:
  step -= step->region->body_length;
between_batches:
  current = next_batch(evaluator, current, step, goes_on);
  KEEP(0); // nothing reads these after a jump, and this spares saving them around the call
  if (!current.start) step += step->region->body_length;
  if (step == last) return;
  NEXT
}
// clang-format on

void gp_interpret_loop(gp_evaluator *evaluator, const gp_step *loop, size_t element,
                       bool has_begun) {
  const gp_region_plan *region = loop->region;
  const gp_carried *end = region->carried + region->carried_count;
  gp_value *value = evaluator->scalar;
  for (const gp_carried *c = region->carried; c < end; c++)
    value[c->slot].u64 = load_value(evaluator->slot[c->slot], c->type, c->is_uniform ? 0 : element);
  if (loop->kind == GP_STEP_FOR && has_begun) // the later iterations are counted again as they come
    value[region->iterations].i64 -= value[loop->operand[1]].u32 - value[loop->out].u32 - 1;
  interpret(evaluator, loop + has_begun, loop + region->body_length);
  for (const gp_carried *c = region->carried; c < end; c++) {
    size_t size = gp_type_size(c->type);
    if (c->is_written && !c->is_uniform)
      gp_store_value((char *)evaluator->slot[c->slot] + element * size, value[c->slot], size);
  }
}
