// Groups the values by offset with a counting sort, and sums each group. That gives the bits of the
// sort and the scan by key that a GPU runs, where pairwise order cuts its blocks over all the
// groups.
//
// Each worker takes one range of the elements, once to count them and once to move them.
#include "backend/cpu/scatter/pairwise_sums.h"

#include <string.h>

#include "backend/cpu/scatter/offsets.h"
#include "backend/cpu/sizes.h"
#include "base/error.h"
#include "base/host_memory.h"

typedef struct {
  gp_evaluator *evaluators;
  int ranges;
  size_t size;    // of a value
  size_t spacing; // from one range's cursors to the next one's
  // For each range and place: first its count of values, and then where the next of them goes.
  uint32_t *cursors;
  void *grouped;
  bool is_counting;
} sums;

static void count_offsets(uint32_t *cursor, uint64_t capacity, const uint64_t *offset,
                          size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (offset[i] < capacity) cursor[offset[i]]++;
  }
}

// The stores miss the cache, so all the positions are found first, and their lines are fetched
// ahead.
GP_FOR_EACH_SIZE void move_values(char *grouped, uint32_t *cursor, uint64_t capacity,
                                  const void *values, const uint64_t *offset, size_t count,
                                  size_t size) {
  enum { AHEAD = 32 };
  uint32_t position[GP_BLOCK + AHEAD];
  for (size_t i = 0; i < count; i++) position[i] = offset[i] < capacity ? cursor[offset[i]]++ : 0;
  memset(position + count, 0, AHEAD * sizeof *position);
  for (size_t i = 0; i < count; i++) {
    __builtin_prefetch(grouped + position[i + AHEAD] * size, 1);
    if (offset[i] < capacity)
      gp_set_bits_at(grouped, position[i], gp_bits_at(values, (int64_t)i, size), size);
  }
}

static void take_range(void *data, int worker, int64_t range) {
  const sums *s = data;
  gp_evaluator *evaluator = &s->evaluators[worker];
  const gp_job *job = evaluator->job;
  uint32_t *cursor = s->cursors + (size_t)range * s->spacing;
  uint64_t capacity = (uint64_t)job->capacity;
  int64_t share = (job->length / s->ranges / GP_BLOCK + 1) * GP_BLOCK;
  int64_t end = (range + 1) * share < job->length ? (range + 1) * share : job->length;
  for (int64_t first = range * share; first < end && gp_may_go_on(evaluator); first += GP_BLOCK) {
    gp_columns loaded;
    size_t count = gp_block_length(first, end);
    const uint64_t *offset = gp_load_with_offsets(evaluator, first, count, &loaded);
    if (s->is_counting)
      count_offsets(cursor, capacity, offset, count);
    else if (s->size == sizeof(float))
      move_values(s->grouped, cursor, capacity, loaded.part[0], offset, count, sizeof(float));
    else
      move_values(s->grouped, cursor, capacity, loaded.part[0], offset, count, sizeof(double));
  }
}

static void turn_counts_into_positions(const sums *s) {
  uint32_t position = 0;
  for (int64_t place = 0; place < s->evaluators->job->capacity; place++) {
    if (place % GP_CHUNK == 0 && gp_poll_interrupt(s->evaluators->interrupt)) return;
    for (int range = 0; range < s->ranges; range++) {
      uint32_t *cursor = s->cursors + (size_t)range * s->spacing + place, count = *cursor;
      *cursor = position;
      position += count;
    }
  }
}

// The length of the longest aligned block that starts at `first`, and ends at `end` or before.
static uint32_t longest_block(uint32_t first, uint32_t end) {
  uint32_t both = first | UINT32_C(1) << (31 - __builtin_clz(end - first));
  return both & -both;
}

#define SUM_OF_2(x) ((x)[0] + (x)[1])
#define SUM_OF_4(x) (SUM_OF_2(x) + SUM_OF_2((x) + 2))
#define SUM_OF_8(x) (SUM_OF_4(x) + SUM_OF_4((x) + 4))
#define SUM_OF_16(x) (SUM_OF_8(x) + SUM_OF_8((x) + 8))

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define DEFINE_SUMS(T)                                                                             \
  static T sum_block_of_##T(const T *x, uint32_t length, const gp_evaluator *evaluator) {          \
    if (length <= 4) return length == 1 ? x[0] : length == 2 ? SUM_OF_2(x) : SUM_OF_4(x);          \
    if (length <= 16) return length == 8 ? SUM_OF_8(x) : SUM_OF_16(x);                             \
    if (length == GP_CHUNK && gp_worker_must_stop(evaluator->interrupt, evaluator->worker))        \
      return 0;                                                                                    \
    T left = sum_block_of_##T(x, length / 2, evaluator);                                           \
    return left + sum_block_of_##T(x + length / 2, length / 2, evaluator);                         \
  }                                                                                                \
  static void add_group_of_##T(T *to, const T *grouped, uint32_t first, uint32_t end,              \
                               const gp_evaluator *evaluator) {                                    \
    T total = (T)-0.0;                                                                             \
    for (uint32_t length; first < end; first += length) {                                          \
      length = longest_block(first, end);                                                          \
      total += sum_block_of_##T(grouped + first, length, evaluator);                               \
    }                                                                                              \
    *to += total;                                                                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_SUMS(float)
DEFINE_SUMS(double)

// So many tasks that few places are shared out too.
static int64_t places_of_task(const sums *s) {
  int64_t share = s->evaluators->job->capacity / 4 / s->ranges + 1;
  return share < GP_BLOCK ? share : GP_BLOCK;
}

// The last range's cursors have reached the ends of the groups.
static void add_groups(void *data, int worker, int64_t task) {
  const sums *s = data;
  const gp_evaluator *evaluator = &s->evaluators[worker];
  const gp_job *job = evaluator->job;
  const uint32_t *end = s->cursors + (size_t)(s->ranges - 1) * s->spacing;
  int64_t place = task * places_of_task(s), limit = place + places_of_task(s);
  for (; place < limit && place < job->capacity; place++) {
    uint32_t first = place > 0 ? end[place - 1] : 0;
    if (first == end[place]) continue;
    if (s->size == sizeof(float))
      add_group_of_float((float *)job->output[0] + place, s->grouped, first, end[place], evaluator);
    else
      add_group_of_double((double *)job->output[0] + place, s->grouped, first, end[place],
                          evaluator);
  }
}

// After a fault, such as a loop that ran away, a second pass might find other offsets than the
// first.
static bool must_give_up(const sums *s, int workers) {
  bool has_fault = false;
  for (int k = 0; k < workers; k++)
    has_fault |= s->evaluators[k].fault.site || s->evaluators[k].lacks_memory;
  return has_fault || gp_is_interrupted(s->evaluators->interrupt);
}

static void run(sums *s, int workers, size_t cursor_bytes) {
  gp_interrupt *interrupt = s->evaluators->interrupt;
  gp_parallel_clear(s->cursors, cursor_bytes, interrupt);
  gp_run_tasks(take_range, s, workers, s->ranges, interrupt);
  turn_counts_into_positions(s);
  if (must_give_up(s, workers)) return;
  s->is_counting = false;
  gp_run_tasks(take_range, s, workers, s->ranges, interrupt);
  if (must_give_up(s, workers)) return;
  int64_t tasks = (s->evaluators->job->capacity - 1) / places_of_task(s) + 1;
  gp_run_tasks(add_groups, s, workers, tasks, interrupt);
}

bool gp_scatter_pairwise_sums(gp_evaluator *evaluators, int workers) {
  const gp_job *job = evaluators->job;
  size_t row_bytes = gp_round_to_cache_lines(gp_bytes_of(GP_U32, job->capacity + 1));
  sums s = {evaluators, workers, evaluators->plan->routine[GP_LOAD].result_size[0],
            row_bytes / sizeof(uint32_t), .is_counting = true};
  while (s.ranges > 1 && s.ranges * job->capacity > 2 * job->length) s.ranges--;
  size_t cursor_bytes = (size_t)s.ranges * row_bytes;
  size_t bytes = cursor_bytes + (size_t)job->length * s.size;
  s.cursors = gp_allocate_on_host(bytes);
  if (!s.cursors) return gp_fail_host_memory();
  s.grouped = (char *)s.cursors + cursor_bytes;
  run(&s, workers, cursor_bytes);
  gp_free_on_host(s.cursors, bytes);
  return true;
}
