// Groups the values by place with a counting sort, and sums each group. That gives the bits of the
// sort and the scan by key that a GPU runs, where pairwise order cuts its blocks over all the
// groups.
//
// Each worker takes one range of the elements, once to count them and once to move them.
#include "backend/cpu/scatter/pairwise_sums.h"

#include "backend/cpu/scatter/groups.h"
#include "backend/cpu/scatter/offsets.h"
#include "base/error.h"
#include "base/host_memory.h"

// Buffers pay if they stay in the cache, and each is filled several times.
enum { MOST_BUFFERED_PLACES = 1 << 14, LEAST_VALUES_OF_BUFFER = 2 * GP_RUN_LENGTH };

typedef struct {
  gp_groups groups;
  gp_group_steps steps;
  gp_block_taker *take_block; // for the current pass
} sums;

static void count_block(const gp_groups *groups, size_t first_piece, const void *values,
                        const uint64_t *offset, size_t count) {
  (void)values;
  uint64_t capacity = (uint64_t)groups->evaluators->job->capacity;
  uint32_t *counts = groups->cursor + first_piece;
  for (size_t i = 0; i < count; i++) {
    if (offset[i] < capacity) counts[offset[i]]++;
  }
}

static void take_range(void *data, int worker, int64_t range) {
  const sums *s = data;
  gp_evaluator *evaluator = &s->groups.evaluators[worker];
  int64_t length = evaluator->job->length;
  int64_t share = (length / s->groups.ranges / GP_BLOCK + 1) * GP_BLOCK;
  int64_t end = (range + 1) * share < length ? (range + 1) * share : length;
  for (int64_t first = range * share; first < end && gp_may_go_on(evaluator); first += GP_BLOCK) {
    gp_columns loaded;
    size_t count = gp_block_length(first, end);
    const uint64_t *offset = gp_load_with_offsets(evaluator, first, count, &loaded);
    s->take_block(&s->groups, (size_t)range * s->groups.spacing, loaded.part[0], offset, count);
  }
}

static void turn_counts_into_positions(const gp_groups *groups) {
  uint32_t position = 0;
  for (int64_t place = 0; place < groups->evaluators->job->capacity; place++) {
    if (place % GP_CHUNK == GP_CHUNK - 1 && gp_poll_interrupt(groups->evaluators->interrupt))
      return;
    for (int range = 0; range < groups->ranges; range++) {
      uint32_t *cursor = groups->cursor + (size_t)range * groups->spacing + place, count = *cursor;
      *cursor = position;
      position += count;
    }
  }
}

// So many tasks that few places are shared out too.
static int64_t places_of_task(const gp_groups *groups) {
  int64_t share = groups->evaluators->job->capacity / 4 / groups->ranges + 1;
  return share < GP_CHUNK ? share : GP_CHUNK;
}

// The last range's cursors have reached the ends of the groups.
static void add_groups(void *data, int worker, int64_t task) {
  const sums *s = data;
  const gp_groups *groups = &s->groups;
  const gp_evaluator *evaluator = &groups->evaluators[worker];
  const uint32_t *end = groups->cursor + (size_t)(groups->ranges - 1) * groups->spacing;
  int64_t place = task * places_of_task(groups), limit = place + places_of_task(groups);
  for (; place < limit && place < evaluator->job->capacity; place++) {
    uint32_t first = place > 0 ? end[place - 1] : 0;
    if (first < end[place]) s->steps.add_group(groups, evaluator, (size_t)place, first, end[place]);
  }
}

// After a fault, such as a loop that ran away, a second pass might find other offsets than the
// first.
static bool must_give_up(const gp_evaluator *evaluators, int workers) {
  bool has_fault = false;
  for (int k = 0; k < workers; k++)
    has_fault |= evaluators[k].fault.site || evaluators[k].lacks_memory;
  return has_fault || gp_is_interrupted(evaluators->interrupt);
}

static void run(sums *s, int workers) {
  const gp_evaluator *evaluators = s->groups.evaluators;
  s->take_block = count_block;
  gp_run_tasks(take_range, s, workers, s->groups.ranges, evaluators->interrupt);
  turn_counts_into_positions(&s->groups);
  if (must_give_up(evaluators, workers)) return;
  s->take_block = s->steps.take_block;
  gp_run_tasks(take_range, s, workers, s->groups.ranges, evaluators->interrupt);
  if (must_give_up(evaluators, workers)) return;
  int64_t tasks = (evaluators->job->capacity - 1) / places_of_task(&s->groups) + 1;
  gp_run_tasks(add_groups, s, workers, tasks, evaluators->interrupt);
}

bool gp_scatter_pairwise_sums(gp_evaluator *evaluators, int workers) {
  const gp_job *job = evaluators->job;
  size_t size = evaluators->plan->routine[GP_LOAD].result_size[0];
  int ranges = workers;
  while (ranges > 1 && ranges * job->capacity > 2 * job->length) ranges--;
  size_t spacing = gp_round_to_cache_lines((size_t)job->capacity + 1); // even for the bools
  size_t pieces = (size_t)ranges * spacing;
  bool is_buffered = job->capacity <= MOST_BUFFERED_PLACES &&
                     (size_t)job->length >= pieces * LEAST_VALUES_OF_BUFFER;
  size_t cursor_bytes = pieces * sizeof(uint32_t), cleared = cursor_bytes + is_buffered * pieces;
  size_t buffer_bytes = is_buffered ? 2 * pieces * GP_RUN_LENGTH * size : 0;
  size_t bytes =
      cleared + buffer_bytes + (size_t)job->length / (is_buffered ? GP_RUN_LENGTH : 1) * size;
  char *memory = gp_allocate_on_host(bytes);
  if (!memory) return gp_fail_host_memory();
  gp_parallel_clear(memory, cleared, evaluators->interrupt);
  sums s = {{evaluators, ranges, spacing, (uint32_t *)memory, memory + cleared + buffer_bytes,
             memory + cleared, (bool *)memory + cursor_bytes},
            .steps =
                (size == sizeof(float) ? gp_f32_group_steps : gp_f64_group_steps)[is_buffered]};
  run(&s, workers);
  gp_free_on_host(memory, bytes);
  return true;
}
