// Divides a sort into its rows or segments, both called segments here, and chooses a method for
// each. The short ones are tasks for one thread. The long ones follow, one at a time on all
// threads.
#include "backend/cpu/blocks.h"
#include "backend/cpu/precompiled.h"
#include "backend/cpu/simd/choice.h"
#include "backend/cpu/sizes.h"
#include "backend/cpu/sort/argsort.h"
#include "backend/cpu/sort/radix_sort.h"
#include "backend/cpu/sort/sort_keys.h"
#include "base/host_memory.h"
#include "runtime/context.h"

// A task is the short segments that start in this many elements.
enum { TASK_LENGTH = 1 << 14 };

// A short segment ends well within the time that an interrupt may take.
enum { LONGEST_SHORT_SEGMENT = 1 << 20 };

// Where the radix sort is the faster, it is so from about this length on.
enum { SHORTEST_RADIX_SORT = 1 << 10 };

typedef struct {
  const gp_sort_job *job;
  gp_sorter sorter;
  int64_t count;         // of segments
  int64_t longest_short; // length of a segment
  char *room;
  size_t room_per_worker;
} segments;

// After the last segment comes the end.
static int64_t start_of(const segments *all, int64_t number) {
  const gp_sort_job *job = all->job;
  if (number == all->count) return job->length;
  return job->starts ? job->starts[number] - 1 : number * job->row_length;
}

static int64_t count_starting_before(const segments *all, int64_t at) {
  int64_t low = 0;
  for (int64_t high = all->count; low < high;) {
    int64_t middle = (low + high) / 2;
    if (start_of(all, middle) < at) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static void *advanced(const void *elements, int64_t count, size_t size) {
  return elements ? (char *)elements + (size_t)count * size : NULL;
}

static gp_sort_job row_of(const gp_sort_job *job, int64_t first, int64_t end) {
  return (gp_sort_job){job->order,
                       end - first,
                       job->key_size,
                       job->value_size,
                       advanced(job->unsorted_keys, first, job->key_size),
                       advanced(job->keys, first, job->key_size),
                       advanced(job->values, first, job->value_size),
                       .row_length = end - first};
}

static bool has_only_wide_keys(const gp_sort_job *job) {
  return job->key_size >= 4 && !job->value_size;
}

static bool prefers_radix_sort(const gp_sort_job *job, const gp_sorter *sorter) {
  return !job->is_argsort && !(has_only_wide_keys(job) && sorter->loops->is_vectorised);
}

GP_FOR_EACH_SIZE void rearrange(void *to, const void *from, const int64_t *order, int64_t count,
                                void *room, size_t size) {
  for (int64_t i = 0; i < count; i++)
    gp_set_bits_at(room, i, gp_bits_at(from, order[i], size), size);
  memcpy(to, room, (size_t)count * size);
}

static void sort_segment(const segments *all, const gp_sorter *sorter, int64_t first, int64_t end,
                         char *room) {
  const gp_sort_job *job = all->job;
  gp_sort_job row = row_of(job, first, end);
  if (job->is_argsort) {
    gp_argsort(sorter, &row, row.values, job->starts ? first + 1 : 1);
  } else if (sorter->interrupt && prefers_radix_sort(job, sorter)) {
    gp_radix_sort(&row, room, sorter->interrupt);
  } else if (has_only_wide_keys(job)) {
    gp_sort_keys(sorter, &row, room);
  } else {
    int64_t *order = (int64_t *)room, *spare = order + row.length;
    gp_argsort(sorter, &row, order, 0);
    GP_WITH_SIZE(row.key_size, rearrange, row.keys, row.unsorted_keys, order, row.length, spare);
    if (row.value_size)
      GP_WITH_SIZE(row.value_size, rearrange, row.values, row.values, order, row.length, spare);
  }
}

static void sort_short_segments(void *data, int worker, int64_t task) {
  const segments *all = data;
  gp_sorter alone = {all->sorter.loops, all->sorter.seed + (uint64_t)task, NULL};
  char *room = all->room + (size_t)worker * all->room_per_worker;
  int64_t number = count_starting_before(all, task * TASK_LENGTH), first = start_of(all, number);
  while (number < all->count && first < (task + 1) * TASK_LENGTH) {
    int64_t end = start_of(all, ++number);
    if (first < end && end - first <= all->longest_short)
      sort_segment(all, &alone, first, end, room);
    first = end;
  }
}

// Steps of `longest_short` elements cannot pass over a long segment.
static void sort_long_segments(const segments *all) {
  for (int64_t at = start_of(all, 0); at < all->job->length;) {
    int64_t next = count_starting_before(all, at + 1);
    int64_t first = start_of(all, next - 1), end = start_of(all, next);
    bool is_long = end - first > all->longest_short;
    if (is_long) sort_segment(all, &all->sorter, first, end, all->room);
    at = is_long ? end : at + all->longest_short;
    if (at < all->job->length && gp_sorter_must_stop(&all->sorter)) return;
  }
}

static bool are_in_order(const gp_sort_job *job) {
  int64_t last = 1;
  for (int64_t k = 0; k < job->start_count; last = job->starts[k++]) {
    if (job->starts[k] < last) return false;
  }
  return last <= job->length + 1;
}

static void number_range(void *data, int64_t first, int64_t end) {
  int64_t *positions = data;
  for (int64_t i = first; i < end; i++) positions[i] = i + 1;
}

// The elements before the first segment stay where they are.
static void keep_unsegmented(const segments *all) {
  const gp_sort_job *job = all->job;
  int64_t count = start_of(all, 0);
  if (job->is_argsort) {
    gp_visit_ranges(&all->sorter, number_range, job->values, count);
  } else if (count > 0 && job->keys != job->unsorted_keys) {
    gp_parallel_copy(job->keys, job->unsorted_keys, (size_t)count * job->key_size,
                     all->sorter.interrupt);
  }
}

// A segment is short if it is too short to share, or is a small part of one thread's share.
static int64_t longest_short_segment(const segments *all, int workers) {
  const gp_sort_job *job = all->job;
  int64_t longest = job->length / workers / 2;
  if (longest > LONGEST_SHORT_SEGMENT) longest = LONGEST_SHORT_SEGMENT;
  if (longest < GP_SHARED_SORT_LENGTH) longest = GP_SHARED_SORT_LENGTH;
  bool is_whole = !job->starts && job->row_length == job->length;
  if (is_whole && (job->key_size < 4 || !all->sorter.loops->is_vectorised))
    longest = SHORTEST_RADIX_SORT;
  return longest < job->row_length ? longest : job->row_length;
}

bool gp_cpu_sort(gp_stream *stream, const gp_sort_job *job, gp_workspace *workspace) {
  gp_simd simd;
  if (!gp_choose_simd(&simd)) return false;
  segments all = {job, {simd.loops->sort, 0, gp_interrupt_of(stream)}, .room = workspace->data};
  int64_t tasks = (job->length + TASK_LENGTH - 1) / TASK_LENGTH;
  int workers = gp_workers_for(job->length / TASK_LENGTH / 2);
  all.longest_short = longest_short_segment(&all, workers);
  bool may_be_long = job->row_length > all.longest_short,
       may_be_short = job->starts || !may_be_long;
  if (!job->starts && job->length == job->row_length) workers = 1;
  size_t bytes_each = job->is_argsort ? 0 : has_only_wide_keys(job) ? job->key_size : 16;
  all.room_per_worker = gp_aligned_for_workspace((size_t)all.longest_short * bytes_each);
  if (!all.room) {
    size_t for_short = may_be_short ? (size_t)workers * all.room_per_worker : 0;
    size_t for_long = may_be_long && bytes_each ? gp_radix_sort_bytes(job, job->row_length) : 0;
    workspace->bytes = for_short > for_long ? for_short : for_long;
    return true;
  }

  all.sorter.seed = (uint64_t)gp_nanoseconds(); // the result does not depend on it
  all.count = !job->starts        ? job->length / job->row_length
              : are_in_order(job) ? job->start_count
                                  : 0;
  keep_unsegmented(&all);
  if (may_be_short) gp_run_tasks(sort_short_segments, &all, workers, tasks, all.sorter.interrupt);
  if (may_be_long && !gp_is_interrupted(all.sorter.interrupt)) sort_long_segments(&all);
  return gp_check_uninterrupted(all.sorter.interrupt);
}
