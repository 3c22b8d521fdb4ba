// The candidates are the keys whose ranks lie in a range, at first all of them. A histogram of
// their leading digits narrows the range to one digit. While there are many candidates, each such
// step is a parallel pass over the row. Once they are few, they are copied out and narrowed there.
#include "backend/cpu/radix_select/search.h"

#include <string.h>

#include "backend/cpu/blocks.h"
#include "backend/cpu/simd/choice.h"
#include "base/integers.h"

enum { DIGIT_BITS = 12, DIGITS = 1 << DIGIT_BITS, MOST_COPIED = GP_CHUNK };

typedef struct {
  _Alignas(GP_CACHE_LINE) gp_rank_extremes seen;
  int64_t histogram[DIGITS];
} worker_state;

typedef struct {
  const gp_key_rows *row;
  gp_rank_range range;
  int64_t count, position; // of the candidates, and the wanted one's among them
  int shift;               // a candidate's digit is (rank - range.low) >> shift
  const gp_rank_loops *loops;
  worker_state *states;
  uint64_t *copied;
  _Atomic size_t copied_count;
} search;

static bool are_few(const search *s) { return s->count <= MOST_COPIED; }

// Sets the shift so that the range has at most 2^bits digits, and returns their number.
static size_t choose_shift(search *s, int bits) {
  uint64_t span = s->range.high - s->range.low;
  s->shift = gp_bit_length(span) > bits ? gp_bit_length(span) - bits : 0;
  return (size_t)(span >> s->shift) + 1;
}

static void count_digits(const search *s, const uint64_t *ranks, size_t count,
                         int64_t *restrict histogram) {
  uint64_t low = s->range.low;
  int shift = s->shift;
  for (size_t i = 0; i < count; i++) histogram[(ranks[i] - low) >> shift]++;
}

static void narrow_to_digit(search *s, const int64_t *histogram, gp_rank_range bounds) {
  uint64_t digit = 0;
  while (s->position >= histogram[digit]) s->position -= histogram[digit++];
  uint64_t low = s->range.low + (digit << s->shift);
  uint64_t high = low + gp_lesser_rank((1ULL << s->shift) - 1, bounds.high - low);
  s->range = (gp_rank_range){gp_greater_rank(low, bounds.low), high};
  s->count = histogram[digit];
}

static void read_chunk(void *data, int worker, int64_t chunk) {
  search *s = data;
  const gp_key_rows *row = s->row;
  worker_state *own = &s->states[worker];
  uint64_t ranks[GP_BLOCK];
  for (int64_t at = chunk * GP_CHUNK, end = gp_chunk_end(chunk, row->length); at < end;
       at += GP_BLOCK) {
    const char *keys = (const char *)row->keys + at * (int64_t)row->key_size;
    size_t count = s->loops->filter[row->key_size](&row->order, keys, gp_block_length(at, end),
                                                   s->range, ranks, &own->seen);
    if (!are_few(s)) {
      count_digits(s, ranks, count, own->histogram);
    } else if (count > 0) {
      memcpy(s->copied + atomic_fetch_add(&s->copied_count, count), ranks, count * sizeof *ranks);
    }
  }
}

// Copies the candidates out if they are few, and otherwise counts their digits. The first worker's
// state gets the totals. False after an interrupt.
static bool read_row(search *s, const gp_row_team *team) {
  size_t digits = are_few(s) ? 0 : choose_shift(s, DIGIT_BITS);
  worker_state *total = s->states, *end = total + team->workers;
  for (worker_state *own = total; own < end; own++) {
    own->seen = GP_NO_EXTREMES;
    memset(own->histogram, 0, digits * sizeof *own->histogram);
  }
  gp_run_tasks(read_chunk, s, team->workers, gp_chunk_count(s->row->length), team->interrupt);
  for (const worker_state *own = total + 1; own < end; own++) {
    total->seen = gp_join_extremes(total->seen, own->seen);
    for (size_t digit = 0; digit < digits; digit++)
      total->histogram[digit] += own->histogram[digit];
  }
  return !(team->interrupt && gp_is_interrupted(team->interrupt));
}

// Narrows the copied candidates down by one digit. Fewer candidates get a shorter histogram.
static void narrow_copies(search *s, gp_rank_extremes *seen) {
  static const gp_order OF_RANKS = {UINT64_MAX, UINT64_MAX, 0};
  int64_t *histogram = s->states->histogram;
  size_t count = (size_t)s->count;
  s->range = seen->kept;
  size_t digits = choose_shift(s, count < DIGITS ? gp_bit_length(count) : DIGIT_BITS);
  memset(histogram, 0, digits * sizeof *histogram);
  count_digits(s, s->copied, count, histogram);
  narrow_to_digit(s, histogram, s->range);
  seen->kept = GP_NO_EXTREMES.kept;
  s->loops->filter[sizeof *s->copied](&OF_RANKS, s->copied, count, s->range, s->copied, seen);
}

gp_found_ranks gp_radix_select(const gp_key_rows *row, int64_t position, const gp_row_team *team) {
  search s = {row,
              {0, UINT64_MAX >> (64 - 8 * row->key_size)},
              row->length,
              position,
              .loops = team->loops,
              .states = team->search_memory};
  s.copied = (uint64_t *)(s.states + team->workers);
  gp_rank_extremes *seen = &s.states->seen;
  for (;;) {
    if (!read_row(&s, team)) return (gp_found_ranks){0};
    if (are_few(&s) || seen->kept.low == seen->kept.high) break;
    narrow_to_digit(&s, s.states->histogram, seen->kept);
  }
  while (seen->kept.low < seen->kept.high) narrow_copies(&s, seen);
  uint64_t successor = s.position + 1 < s.count ? seen->kept.low : seen->least_beyond;
  return (gp_found_ranks){seen->kept.low, successor, seen->greatest, position - s.position};
}

typedef struct {
  gp_row_work work;
  int64_t rows_per_task;
  const gp_rank_loops *loops;
  char *memory;
  size_t search_bytes, team_bytes;
} row_tasks;

static gp_row_team team_of(const row_tasks *tasks, int number, int workers,
                           gp_interrupt *interrupt) {
  char *memory = tasks->memory + (size_t)number * tasks->team_bytes;
  return (gp_row_team){workers, interrupt, tasks->loops, memory, memory + tasks->search_bytes};
}

static void run_short_rows(void *data, int worker, int64_t task) {
  const row_tasks *tasks = data;
  gp_row_team team = team_of(tasks, worker, 1, NULL);
  int64_t first = task * tasks->rows_per_task;
  for (int64_t row = first; row < first + tasks->rows_per_task && row < tasks->work.count; row++)
    tasks->work.run(tasks->work.job, row, &team);
}

bool gp_work_on_rows(gp_row_work work, gp_workspace *workspace, gp_interrupt *interrupt) {
  enum { LONGEST_SHORT_ROW = 4 * GP_CHUNK };
  gp_simd simd;
  if (!gp_choose_simd(&simd)) return false;
  bool are_short = work.length <= LONGEST_SHORT_ROW && work.count > 1;
  row_tasks tasks = {work, GP_CHUNK / work.length + 1, simd.loops->rank, .memory = workspace->data};
  int64_t task_count = (work.count - 1) / tasks.rows_per_task + 1;
  int teams = are_short ? gp_workers_for(task_count) : 1;
  int workers = are_short ? 1 : gp_workers_for(work.length / GP_CHUNK);
  size_t copied = work.length < MOST_COPIED ? (size_t)work.length : MOST_COPIED;
  tasks.search_bytes =
      gp_aligned_for_workspace((size_t)workers * sizeof(worker_state) + copied * sizeof(uint64_t));
  tasks.team_bytes = tasks.search_bytes + gp_aligned_for_workspace(work.bytes);
  workspace->bytes = (size_t)teams * tasks.team_bytes;
  if (!workspace->data) return true;
  if (are_short) {
    gp_run_tasks(run_short_rows, &tasks, teams, task_count, interrupt);
  } else {
    gp_row_team team = team_of(&tasks, 0, workers, interrupt);
    for (int64_t row = 0; row < work.count && !(row > 0 && gp_poll_interrupt(interrupt)); row++)
      work.run(work.job, row, &team);
  }
  return gp_check_uninterrupted(interrupt);
}
