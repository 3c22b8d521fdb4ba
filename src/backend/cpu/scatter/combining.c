// The first worker combines into the output, and each other worker into a table of its own, which
// is combined into the output at the end. So nothing needs an atomic operation.
#include "backend/cpu/scatter/combining.h"

#include "backend/cpu/effects/atomics.h"
#include "backend/cpu/scatter/offsets.h"
#include "base/error.h"
#include "base/host_memory.h"
#include "common/scalar.h"
#include "common/scatter_mode.h"

typedef void combiner(void *table, uint64_t capacity, const void *values, const uint64_t *offset,
                      size_t count);

// clang-format off
#define EACH_INTEGER(X, ...) \
  X(I8, i8, __VA_ARGS__) X(U8, u8, __VA_ARGS__) X(I16, i16, __VA_ARGS__) X(U16, u16, __VA_ARGS__) \
  X(I32, i32, __VA_ARGS__) X(U32, u32, __VA_ARGS__) X(I64, i64, __VA_ARGS__) X(U64, u64, __VA_ARGS__)
#define EACH_MASK(X, ...) X(BOOL, boolean, __VA_ARGS__) EACH_INTEGER(X, __VA_ARGS__)
#define EACH_FLOAT(X, ...) X(F32, f32, __VA_ARGS__) X(F64, f64, __VA_ARGS__)

// X(TYPE, T, the mode, its operation's name, a macro that applies that)
#define COMBINERS(X) \
  EACH_INTEGER(X, ADD, add, WRAPPING_SUM) EACH_FLOAT(X, ADD, add, PRIMITIVE) \
  EACH_MASK(X, MIN, min, PRIMITIVE) EACH_FLOAT(X, MIN, min, PRIMITIVE) \
  EACH_MASK(X, MAX, max, PRIMITIVE) EACH_FLOAT(X, MAX, max, PRIMITIVE) \
  EACH_MASK(X, BAND, band, PRIMITIVE) EACH_MASK(X, BOR, bor, PRIMITIVE) \
  EACH_MASK(X, BXOR, bxor, PRIMITIVE)
// clang-format on
#define WRAPPING_SUM(name, T, a, b) (gp_##T)((uint64_t)(a) + (uint64_t)(b))
#define PRIMITIVE(name, T, a, b) gp_##name##_##T(a, b)

#define DEFINE(TYPE, T, MODE, name, APPLY)                                                         \
  static void name##_##T(void *table, uint64_t capacity, const void *values,                       \
                         const uint64_t *offset, size_t count) {                                   \
    gp_##T *element = table;                                                                       \
    for (size_t i = 0; i < count; i++) {                                                           \
      if (offset[i] < capacity)                                                                    \
        element[offset[i]] = APPLY(name, T, element[offset[i]], ((const gp_##T *)values)[i]);      \
    }                                                                                              \
  }
COMBINERS(DEFINE) // NOLINT(bugprone-macro-parentheses)

static void enter_in_hash_table(void *table, uint64_t capacity, const void *values,
                                const uint64_t *offset, size_t count) {
  uint64_t *held = table;
  for (size_t i = 0; i < count; i++) {
    if (offset[i] >> 32) continue;
    uint64_t value = offset[i] << 32 | ((const uint64_t *)values)[i];
    uint64_t slot = gp_first_slot((uint32_t)offset[i], (uint32_t)capacity);
    while (held[slot] && (held[slot] ^ value) >> 32) slot = (slot + 1) % capacity;
    if (held[slot] < value) held[slot] = value;
  }
}

#define LIST(TYPE, T, MODE, name, APPLY) [GP_SCATTER_##MODE][GP_##TYPE] = name##_##T,
static combiner *const combiners[GP_SCATTER_MODE_COUNT][GP_TYPE_COUNT] = {
    [GP_SCATTER_HASH][GP_U64] = enter_in_hash_table, COMBINERS(LIST)};

typedef struct {
  gp_evaluator *evaluators;
  gp_type type;
  gp_op atomic; // that combines as the mode does
  int workers;
  char *own_tables;
  size_t spacing; // in bytes, from one of those to the next
} scatter;

_Static_assert(GP_SCATTER_BXOR - GP_SCATTER_ADD == GP_OP_ATOMIC_BXOR - GP_OP_ATOMIC_ADD,
               "the modes are in the order of the atomics");

static char *table_of(const scatter *s, int worker) {
  return worker ? s->own_tables + (size_t)(worker - 1) * s->spacing : s->evaluators->job->output[0];
}

static void combine_chunk(void *data, int worker, int64_t chunk) {
  const scatter *s = data;
  gp_evaluator *evaluator = &s->evaluators[worker];
  const gp_job *job = evaluator->job;
  combiner *combine = combiners[job->program->scatter_mode][s->type];
  int64_t end = gp_chunk_end(chunk, job->length);
  for (int64_t first = chunk * GP_CHUNK; first < end && gp_may_go_on(evaluator);
       first += GP_BLOCK) {
    gp_columns loaded;
    size_t count = gp_block_length(first, end);
    const uint64_t *offset = gp_load_with_offsets(evaluator, first, count, &loaded);
    combine(table_of(s, worker), (uint64_t)job->capacity, loaded.part[0], offset, count);
  }
}

// These two take a chunk of the places, in all the workers' own tables.
static void clear_own_tables(void *data, int worker, int64_t chunk) {
  (void)worker;
  const scatter *s = data;
  int64_t first = chunk * GP_CHUNK, end = gp_chunk_end(chunk, s->evaluators->job->capacity);
  gp_value identity = gp_identity_value(gp_operations[gp_combiner_of(s->atomic)].identity, s->type);
  for (int k = 1; k < s->workers; k++)
    s->evaluators->plan->loops->fill[s->type](table_of(s, k) + gp_bytes_of(s->type, first),
                                              identity, (size_t)(end - first));
}

static void merge_own_tables(void *data, int worker, int64_t chunk) {
  (void)worker;
  const scatter *s = data;
  int64_t first = chunk * GP_CHUNK, end = gp_chunk_end(chunk, s->evaluators->job->capacity);
  size_t start = gp_bytes_of(s->type, first);
  for (int k = 1; k < s->workers; k++)
    gp_combine_tables(s->atomic, s->type, table_of(s, 0) + start, table_of(s, k) + start,
                      (size_t)(end - first));
}

bool gp_scatter_combining(gp_evaluator *evaluators, int workers) {
  const gp_job *job = evaluators->job;
  int mode = job->program->scatter_mode;
  gp_type type = gp_result_type(job->program, &job->program->routine[GP_LOAD], 0);
  // Of several NaNs the first wins, so floats are taken in order.
  if (gp_is_float(type) || mode == GP_SCATTER_HASH) workers = 1;
  // A table must be cleared and merged, which does not pay if its places outnumber its elements.
  while (workers > 1 && workers * job->capacity > job->length) workers--;
  scatter s = {evaluators, type, (gp_op)(GP_OP_ATOMIC_ADD + mode - GP_SCATTER_ADD),
               workers,    NULL, gp_round_to_cache_lines(gp_bytes_of(type, job->capacity) + 1)};
  size_t bytes = (size_t)(workers - 1) * s.spacing;
  int64_t place_chunks = workers > 1 ? gp_chunk_count(job->capacity) : 0;
  if (workers > 1) s.own_tables = gp_allocate_on_host(bytes);
  if (workers > 1 && !s.own_tables) return gp_fail_host_memory();
  gp_run_tasks(clear_own_tables, &s, workers, place_chunks, evaluators->interrupt);
  gp_run_tasks(combine_chunk, &s, workers, gp_chunk_count(job->length), evaluators->interrupt);
  if (!gp_is_interrupted(evaluators->interrupt)) // or else a table may not be cleared
    gp_run_tasks(merge_own_tables, &s, workers, place_chunks, evaluators->interrupt);
  gp_free_on_host(s.own_tables, bytes);
  return true;
}
