// Compares op(op(a, b), c) with op(a, op(b, c)) on the host, for a fixed series
// of numbers.
#include "compile/associativity.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "ir/interpreter.h"

enum { TRIALS = 24, TRIAL_ITERATIONS = 10000, GREATEST_NUMBER = 9, TEXT_SIZE = 160 };

// Far beyond what rounding does to three small numbers.
static const double F32_TOLERANCE = 1e-4, F64_TOLERANCE = 1e-10;

// Rounding can make a large difference at a discontinuity, as in (a + b) % 0.1. So an operator is
// refused only if it also fails with its operands scaled by this.
static const double SCALE = 1.01371;

typedef struct {
  gp_value part[GP_MAX_PARTS];
} tuple;

static gp_type type_of(const gp_program *program, int k) {
  return gp_result_type(program, &program->routine[GP_COMBINE], k);
}

// The first trial is 1, 2, 3, which makes the plainest message.
static void pick(const gp_program *program, int trial, tuple operand[3]) {
  int parts = program->routine[GP_COMBINE].count;
  for (int k = 0; k < 3 * parts; k++) {
    uint64_t choice = trial == 0 ? (uint64_t)k : gp_hash((int[]){trial, k}, 2 * sizeof(int)) >> 8;
    gp_type type = type_of(program, k % parts);
    gp_literal number = type == GP_BOOL
                            ? (gp_literal){GP_BOOL, {choice % 2}}
                            : gp_integer_literal((int64_t)(1 + choice % GREATEST_NUMBER));
    (void)gp_literal_to(number, type, &operand[k / parts].part[k % parts]);
  }
}

static void scale_floats(const gp_program *program, tuple operand[3]) {
  int parts = program->routine[GP_COMBINE].count;
  for (int k = 0; k < 3 * parts; k++) {
    gp_value *value = &operand[k / parts].part[k % parts];
    if (type_of(program, k % parts) == GP_F32) value->f32 *= (float)SCALE;
    if (type_of(program, k % parts) == GP_F64) value->f64 *= SCALE;
  }
}

static bool differ(const gp_program *program, const tuple *a, const tuple *b, double tolerance) {
  for (int k = 0; k < program->routine[GP_COMBINE].count; k++) {
    gp_type type = type_of(program, k);
    gp_value x = gp_literal_from(type, &a->part[k]).value,
             y = gp_literal_from(type, &b->part[k]).value;
    if (gp_is_float(type)
            ? fabs(x.f64 - y.f64) > tolerance * fmax(1, fmax(fabs(x.f64), fabs(y.f64)))
            : x.u64 != y.u64)
      return true;
  }
  return false;
}

static const char *show(const gp_program *program, const tuple *value, char text[TEXT_SIZE]) {
  int parts = program->routine[GP_COMBINE].count;
  size_t used = 0;
  for (int k = 0; k < parts && used < TEXT_SIZE; k++) {
    char digits[GP_ELEMENT_TEXT_SIZE];
    gp_format_element(type_of(program, k), gp_literal_from(type_of(program, k), &value->part[k]),
                      digits);
    used += (size_t)snprintf(text + used, TEXT_SIZE - used, "%s%s%s",
                             k > 0       ? ", "
                             : parts > 1 ? "("
                                         : "",
                             digits, k > 0 && k + 1 == parts ? ")" : "");
  }
  return text;
}

static bool refuse(const gp_program *program, const tuple operand[3], const tuple *from_left,
                   const tuple *from_right) {
  char text[5][TEXT_SIZE];
  return gp_fail("the operator is not associative: for a = %s, b = %s and c = %s, op(op(a, b), c) "
                 "is %s but op(a, op(b, c)) is %s. "
                 "If it is for your data, pass assume_associative = true",
                 show(program, &operand[0], text[0]), show(program, &operand[1], text[1]),
                 show(program, &operand[2], text[2]), show(program, from_left, text[3]),
                 show(program, from_right, text[4]));
}

static bool combine(const gp_interpreter *op, const tuple *left, const tuple *right,
                    tuple *result) {
  return gp_interpret_combine(op, left->part, right->part, result->part);
}

// False if the operator faults on these numbers, since that shows nothing.
static bool grouping_matters(const gp_interpreter *op, const tuple operand[3], double tolerance,
                             tuple *from_left, tuple *from_right) {
  tuple inner;
  return combine(op, &operand[0], &operand[1], &inner) &&
         combine(op, &inner, &operand[2], from_left) &&
         combine(op, &operand[1], &operand[2], &inner) &&
         combine(op, &operand[0], &inner, from_right) &&
         differ(op->program, from_left, from_right, tolerance);
}

static bool run_trials(const gp_interpreter *op, double tolerance) {
  for (int trial = 0; trial < TRIALS; trial++) {
    tuple operand[3] = {0}, scaled[3], from_left, from_right;
    pick(op->program, trial, operand);
    memcpy(scaled, operand, sizeof scaled);
    scale_floats(op->program, scaled);
    if (grouping_matters(op, scaled, tolerance, &from_left, &from_right) &&
        grouping_matters(op, operand, tolerance, &from_left, &from_right))
      return refuse(op->program, operand, &from_left, &from_right);
  }
  return true;
}

bool gp_check_associativity(gp_builder *builder, gp_checkpoint mark) {
  const gp_program *program = &builder->program;
  double tolerance = F64_TOLERANCE;
  for (int id = mark.length; id < program->length; id++) {
    if (program->code[id].type == GP_F32) tolerance = F32_TOLERANCE;
    if (program->code[id].op == GP_OP_AT) return true; // the vector may be on a GPU, and may change
  }
  uint64_t hash =
      gp_hash(program, gp_program_size(program)) +
      gp_hash(builder->constant + mark.constant_count,
              (size_t)(program->constant_count - mark.constant_count) * sizeof(gp_value));
  uint64_t *checked = &builder->associative[hash % GP_ASSOCIATIVE_SLOTS];
  if (*checked == hash) return true;
  gp_interpreter op;
  if (!gp_open_interpreter(&op, program, builder->constant, TRIAL_ITERATIONS)) return false;
  bool passed = run_trials(&op, tolerance);
  gp_close_interpreter(&op);
  if (passed) *checked = hash;
  return passed;
}
