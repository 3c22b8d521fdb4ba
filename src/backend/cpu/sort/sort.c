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
enum { SHORTEST_RADIX_SORT = 1 << 13 };

// Shorter segments are sorted sooner without vector instructions, since a load of part of a
// register has to wait for the stores just before it.
enum { SHORTEST_VECTOR_SORT = 8 };

typedef struct {
  const gp_sort_job *job;
  gp_sorter sorter;
  int64_t count;         // of segments
  int64_t longest_short; // length of a segment
  int workers;           // for the short segments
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

// The quicksort wins by vector instructions, and the radix sort by needing few passes.
static bool suits_quicksort(const segments *all) {
  return all->job->key_size >= 4 && all->sorter.loops->is_vectorised;
}

// For a long segment. The quicksort would need more memory to move values.
static bool uses_radix_sort(const segments *all) {
  return !suits_quicksort(all) || (all->job->value_size && !all->job->is_argsort);
}

typedef struct {
  int64_t *positions, first;
} numbering;

static void number_range(void *data, int64_t first, int64_t end) {
  numbering n = *(const numbering *)data;
  for (int64_t i = first; i < end; i++) n.positions[i] = n.first + i;
}

// An argsort sorts a copy of the keys, at the start of the room.
static size_t copied_key_bytes(const gp_sort_job *job, int64_t length) {
  return job->is_argsort ? gp_aligned_for_workspace((size_t)length * job->key_size) : 0;
}

static void radix_sort(const segments *all, gp_sort_job row, int64_t first_position) {
  gp_interrupt *interrupt = all->sorter.interrupt;
  if (all->job->is_argsort) {
    gp_visit_ranges(&all->sorter, number_range, &(numbering){row.values, first_position},
                    row.length);
    gp_parallel_copy(all->room, row.unsorted_keys, (size_t)row.length * row.key_size, interrupt);
    row.unsorted_keys = row.keys = all->room;
  }
  gp_radix_sort(&row, all->room + copied_key_bytes(all->job, row.length), interrupt);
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
  int64_t first_position = job->starts ? first + 1 : 1;
  if (row.length > all->longest_short && uses_radix_sort(all)) {
    radix_sort(all, row, first_position);
  } else if (job->is_argsort) {
    gp_argsort(sorter, &row, row.values, first_position);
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
    alone.loops = end - first < SHORTEST_VECTOR_SORT ? gp_sort_loops_baseline : all->sorter.loops;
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

// The elements before the first segment stay where they are.
static void keep_unsegmented(const segments *all) {
  const gp_sort_job *job = all->job;
  int64_t count = start_of(all, 0);
  if (job->is_argsort) {
    gp_visit_ranges(&all->sorter, number_range, &(numbering){job->values, 1}, count);
  } else if (count > 0 && job->keys != job->unsorted_keys) {
    gp_parallel_copy(job->keys, job->unsorted_keys, (size_t)count * job->key_size,
                     all->sorter.interrupt);
  }
}

static bool is_whole(const gp_sort_job *job) {
  return !job->starts && job->row_length == job->length;
}

// A segment is short if it is too short to share, or is a small part of one thread's share.
static int64_t longest_short_segment(const segments *all) {
  int64_t longest = all->job->length / all->workers / 2;
  if (longest > LONGEST_SHORT_SEGMENT) longest = LONGEST_SHORT_SEGMENT;
  if (longest < GP_SHARED_SORT_LENGTH || is_whole(all->job)) longest = GP_SHARED_SORT_LENGTH;
  if (is_whole(all->job) && !suits_quicksort(all)) longest = SHORTEST_RADIX_SORT;
  return longest < all->job->row_length ? longest : all->job->row_length;
}

// The room that the quicksort needs for each element of a segment.
static size_t bytes_per_element(const gp_sort_job *job) {
  return job->is_argsort ? 0 : has_only_wide_keys(job) ? job->key_size : 2 * sizeof(int64_t);
}

static bool may_have_long(const segments *all) { return all->job->row_length > all->longest_short; }
static bool may_have_short(const segments *all) { return all->job->starts || !may_have_long(all); }

static size_t workspace_bytes(const segments *all) {
  const gp_sort_job *job = all->job;
  size_t for_short = may_have_short(all) ? (size_t)all->workers * all->room_per_worker : 0;
  if (!may_have_long(all)) return for_short;
  size_t for_long = uses_radix_sort(all) ? copied_key_bytes(job, job->row_length) +
                                               gp_radix_sort_bytes(job, job->row_length)
                                         : (size_t)job->row_length * bytes_per_element(job);
  return for_short > for_long ? for_short : for_long;
}

// The choice is made once, since the size of the workspace depends on it.
static const gp_sort_loops *choose_loops(void) {
  static const gp_sort_loops *_Atomic chosen;
  gp_simd simd;
  if (!chosen && gp_choose_simd(&simd)) chosen = simd.loops->sort;
  return chosen;
}

bool gp_cpu_sort(gp_stream *stream, const gp_sort_job *job, gp_workspace *workspace) {
  gp_interrupt *interrupt = gp_interrupt_of(stream);
  segments all = {job, {choose_loops(), 0, interrupt}, .room = workspace->data};
  if (!all.sorter.loops) return false;
  all.workers = is_whole(job) ? 1 : gp_workers_for(job->length / TASK_LENGTH / 2);
  all.longest_short = longest_short_segment(&all);
  all.room_per_worker =
      gp_aligned_for_workspace((size_t)all.longest_short * bytes_per_element(job));
  if (!all.room) {
    workspace->bytes = workspace_bytes(&all);
    return true;
  }

  all.sorter.seed = (uint64_t)gp_nanoseconds(); // the result does not depend on it
  all.count = job->starts ? job->start_count : job->length / job->row_length;
  if (!are_in_order(job)) all.count = 0;
  keep_unsegmented(&all);
  int64_t tasks = (job->length + TASK_LENGTH - 1) / TASK_LENGTH;
  if (may_have_short(&all)) gp_run_tasks(sort_short_segments, &all, all.workers, tasks, interrupt);
  if (may_have_long(&all) && !gp_is_interrupted(interrupt)) sort_long_segments(&all);
  return gp_check_uninterrupted(interrupt);
}
