// Measures the greatest error of each library function, and fails if one breaks its promise.
// Usage: accuracy stride seeded-count [function...]
//
// It runs the CPU back end's own loops: on the special values, on the seeded arguments, and for a
// unary function on every stride-th f32. MPFR is too slow for all of those, so the C library in a
// wider type picks out the worst result of each batch and any doubtful one, and MPFR judges them.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/cpu/simd/choice.h"
#include "base/error.h"
#include "base/threads.h"
#include "common/math/parts.h"
#include "ulps.h"

enum { BATCH = 4096 };

#define EACH_ELEMENT _Pragma("omp simd") for (int k = 0; k < BATCH; k++)

typedef struct {
  double ulps;
  arguments at;
} finding;

typedef struct {
  const function *f;
  gp_type type;
  gp_simd_loop *loop;
  int64_t stride;
  pthread_mutex_t lock; // of `worst`
  finding worst;
} measurement;

typedef struct {
  int count;
  double x[BATCH], y[BATCH], result[BATCH];
  double nearest[BATCH]; // the estimate, rounded to the type
} batch;

static bool is_binary(const measurement *m) { return gp_operations[m->f->op].arity == 2; }

static arguments arguments_of(const batch *b, int k) { return (arguments){b->x[k], b->y[k]}; }

static void compute(const measurement *m, batch *b) {
  if (m->type == GP_F64) {
    m->loop(b->result, b->x, b->y, NULL, (size_t)b->count);
    return;
  }
  float x[BATCH], y[BATCH];
  EACH_ELEMENT { x[k] = (float)b->x[k], y[k] = (float)b->y[k]; }
  m->loop(x, x, y, NULL, (size_t)b->count);
  EACH_ELEMENT { b->result[k] = x[k]; }
}

static long double estimate(const measurement *m, arguments at) {
  return m->type == GP_F32 ? m->f->estimate_f32(at.x, at.y) : m->f->estimate_f64(at.x, at.y);
}

static void round_estimates(const measurement *m, batch *b) {
  for (int k = 0; k < b->count; k++) {
    arguments at = arguments_of(b, k);
    b->nearest[k] = m->type == GP_F32 ? (float)m->f->estimate_f32(at.x, at.y)
                                      : (double)m->f->estimate_f64(at.x, at.y);
  }
}

static void judge(measurement *m, const batch *b, int k) {
  double ulps = true_ulps(m->f, m->type, arguments_of(b, k), b->result[k]);
  pthread_mutex_lock(&m->lock);
  if (ulps > m->worst.ulps) m->worst = (finding){ulps, arguments_of(b, k)};
  pthread_mutex_unlock(&m->lock);
}

static void judge_worst(measurement *m, const batch *b) {
  int worst = 0;
  double most = 0;
  for (int k = 0; k < b->count; k++) {
    double result = b->result[k], nearest = b->nearest[k];
    if (gp_bits_of_f64(result) == gp_bits_of_f64(nearest) || (isnan(result) && isnan(nearest)))
      continue;
    long double value = estimate(m, arguments_of(b, k));
    double ulps = ulps_from(m->type, value, result);
    bool may_be_exact = ulps_from(m->type, value, nearest) < 0.01;
    if (!isfinite(ulps) || !isfinite(nearest) || nearest == 0 || may_be_exact) {
      judge(m, b, k);
    } else if (ulps > most) {
      most = ulps, worst = k;
    }
  }
  if (most > 0) judge(m, b, worst);
}

static void try_specials(void *data, int worker, int64_t task) {
  (void)worker;
  measurement *m = data;
  batch b = {.count = special_count};
  for (int k = 0; k < b.count; k++)
    b.x[k] = special_value(m->type, k), b.y[k] = special_value(m->type, (int)task);
  compute(m, &b);
  for (int k = 0; k < b.count; k++) judge(m, &b, k);
}

static void try_seeded(void *data, int worker, int64_t task) {
  (void)worker;
  measurement *m = data;
  batch b = {.count = BATCH};
  for (int k = 0; k < BATCH; k++) {
    arguments at = seeded_arguments(m->f->op, m->type, (uint64_t)(task * BATCH + k));
    b.x[k] = at.x, b.y[k] = at.y;
  }
  compute(m, &b);
  round_estimates(m, &b);
  judge_worst(m, &b);
}

// Whether the results are all one value, or all equal their arguments. Most are, for tiny and huge
// arguments. The error of such a run of floats is greatest at an end.
static bool is_uniform(const batch *b) {
  uint64_t from_first = 0, from_argument = 0;
#pragma omp simd reduction(| : from_first, from_argument)
  for (int k = 0; k < BATCH; k++) {
    from_first |= gp_bits_of_f64(b->result[k]) ^ gp_bits_of_f64(b->result[0]);
    from_argument |= gp_bits_of_f64(b->result[k]) ^ gp_bits_of_f64(b->x[k]);
  }
  return !from_first || !from_argument;
}

// Returns whether the batch has its estimates now.
static bool try_run(measurement *m, batch *b, bool has_estimates) {
  compute(m, b);
  if (is_uniform(b)) {
    judge(m, b, 0);
    judge(m, b, BATCH - 1);
    return has_estimates;
  }
  if (!has_estimates) round_estimates(m, b);
  judge_worst(m, b);
  return true;
}

// Tries a run of positive floats, and then their negatives, where symmetry may save the estimates.
static void try_in_order(void *data, int worker, int64_t task) {
  (void)worker;
  measurement *m = data;
  batch b = {.count = BATCH};
  gp_u32 stride = (gp_u32)m->stride, first = (gp_u32)task * BATCH * stride;
  EACH_ELEMENT { b.x[k] = gp_with_bits_f32(first + (gp_u32)k * stride); }
  bool has_estimates = try_run(m, &b, false) && m->f->symmetry != ASYMMETRIC;
  double sign = m->f->symmetry;
  EACH_ELEMENT { b.x[k] = -b.x[k], b.nearest[k] *= sign; }
  try_run(m, &b, has_estimates);
}

static void run(gp_task *task, measurement *m, int64_t tasks) {
  gp_run_tasks(task, m, gp_workers_for(tasks), tasks, NULL);
}

static int64_t batches_for(int64_t count) { return (count + BATCH - 1) / BATCH; }

static bool measure(measurement *m, int64_t seeded_count) {
  run(try_specials, m, is_binary(m) ? special_count : 1);
  bool is_in_order = m->type == GP_F32 && !is_binary(m);
  if (is_in_order) run(try_in_order, m, batches_for(((int64_t)1 << 31) / m->stride));
  if (!is_in_order || m->stride > 1) run(try_seeded, m, batches_for(seeded_count));
  bool passes = m->worst.ulps <= m->f->max_ulps;
  printf("%-6s %s %6.3f ulp (at most %g) at %a", gp_operations[m->f->op].name,
         gp_type_name(m->type), m->worst.ulps, m->f->max_ulps, m->worst.at.x);
  if (is_binary(m)) printf(", %a", m->worst.at.y);
  printf("%s\n", passes ? "" : "  FAILED");
  (void)fflush(stdout);
  return passes;
}

static const function *function_named(const char *name) {
  for (const function *f = functions; f < functions + function_count; f++) {
    if (strcmp(gp_operations[f->op].name, name) == 0) return f;
  }
  return NULL;
}

static int fail(const char *message, const char *detail) {
  (void)fprintf(stderr, "accuracy: %s%s\n", message, detail);
  return EXIT_FAILURE;
}

int main(int argc, char **argv) {
  int64_t stride = argc > 2 ? strtoll(argv[1], NULL, 0) : 0;
  if (stride < 1 || stride > 1 << 30) return fail("give stride seeded-count [function...]", "");
  int64_t seeded_count = strtoll(argv[2], NULL, 0);
  gp_simd simd;
  int threads;
  if (!gp_choose_simd(&simd) || !gp_thread_count(&threads))
    return fail(gp_last_error()->message, "");
  bool passes = true;
  for (int k = 0; k < (argc > 3 ? argc - 3 : function_count); k++) {
    const function *f = argc > 3 ? function_named(argv[3 + k]) : &functions[k];
    if (!f) return fail("there is no function ", argv[3 + k]);
    for (gp_type type = GP_F32; type <= GP_F64; type++) {
      measurement m = {f, type, simd.loops->primitive[f->op][type], stride,
                       .lock = PTHREAD_MUTEX_INITIALIZER};
      passes &= measure(&m, seeded_count);
    }
  }
  return passes ? EXIT_SUCCESS : EXIT_FAILURE;
}
