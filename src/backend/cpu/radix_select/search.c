// The candidates are the keys whose ranks lie in a range, at first all of them. A histogram of
// their leading digits narrows the range to one digit. While there are many candidates, each such
// step is a parallel pass over the row. Once they are few, they are copied out and narrowed there.
#include "backend/cpu/radix_select/search.h"

#include "backend/cpu/blocks.h"
#include "backend/cpu/sizes.h"

enum { DIGIT_BITS = 12, DIGITS = 1 << DIGIT_BITS, MOST_COPIED = GP_CHUNK };

typedef struct {
  uint64_t low, high;
} range;

// What a pass has seen.
typedef struct {
  range candidates; // their least and greatest rank
  // Of all ranks r, the nearest beyond the range makes `high - r` greatest, since that wraps
  // around.
  uint64_t wrapped_gap, greatest;
} extremes;

static const extremes NOTHING_SEEN = {.candidates = {UINT64_MAX, 0}};

typedef struct {
  _Alignas(GP_CACHE_LINE) extremes seen;
  int64_t histogram[DIGITS];
} worker_state;

typedef struct {
  const gp_key_rows *row;
  range range;
  int64_t count, position; // of the candidates, and the wanted one's among them
  int shift;               // a candidate's digit is (rank - range.low) >> shift
  worker_state *states;
  uint64_t *copied;
  _Atomic int64_t copied_count;
} search;

static uint64_t lesser(uint64_t a, uint64_t b) { return a < b ? a : b; }
static uint64_t greater(uint64_t a, uint64_t b) { return a > b ? a : b; }
static int bit_length(uint64_t x) { return x ? 64 - __builtin_clzll(x) : 0; }

static bool are_few(const search *s) { return s->count <= MOST_COPIED; }

// Copies the candidates' ranks without a branch, and returns their number. `to` may be `keys`.
GP_FOR_EACH_SIZE int64_t keep_in_range(gp_order order, const void *keys, int64_t count, range kept,
                                       uint64_t *to, extremes *seen, size_t size) {
  uint64_t gap = seen->wrapped_gap, greatest = seen->greatest;
  int64_t taken = 0;
  for (int64_t i = 0; i < count; i++) {
    uint64_t rank = gp_rank_of(order, gp_bits_at(keys, i, size), size), below = kept.high - rank;
    to[taken] = rank;
    taken += below <= kept.high - kept.low;
    gap = greater(gap, below);
    greatest = greater(greatest, rank);
  }
  range found = seen->candidates;
  for (int64_t i = 0; i < taken; i++)
    found = (range){lesser(found.low, to[i]), greater(found.high, to[i])};
  *seen = (extremes){found, gap, greatest};
  return taken;
}

// Sets the shift so that the range has at most 2^bits digits, and returns their number.
static size_t choose_shift(search *s, int bits) {
  uint64_t span = s->range.high - s->range.low;
  s->shift = bit_length(span) > bits ? bit_length(span) - bits : 0;
  return (size_t)(span >> s->shift) + 1;
}

static void count_digits(const search *s, const uint64_t *ranks, int64_t count,
                         int64_t *restrict histogram) {
  uint64_t low = s->range.low;
  int shift = s->shift;
  for (int64_t i = 0; i < count; i++) histogram[(ranks[i] - low) >> shift]++;
}

static void narrow_to_digit(search *s, const int64_t *histogram, range bounds) {
  uint64_t digit = 0;
  while (s->position >= histogram[digit]) s->position -= histogram[digit++];
  uint64_t low = s->range.low + (digit << s->shift);
  uint64_t high = low + lesser((1ULL << s->shift) - 1, bounds.high - low);
  s->range = (range){greater(low, bounds.low), high};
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
    int64_t count = GP_WITH_SIZE(row->key_size, keep_in_range, row->order, keys,
                                 (int64_t)gp_block_length(at, end), s->range, ranks, &own->seen);
    if (!are_few(s)) {
      count_digits(s, ranks, count, own->histogram);
    } else if (count > 0) {
      memcpy(s->copied + atomic_fetch_add(&s->copied_count, count), ranks,
             (size_t)count * sizeof *ranks);
    }
  }
}

// Copies the candidates out if they are few, and otherwise counts their digits. The first worker's
// state gets the totals. False after an interrupt.
static bool read_row(search *s, const gp_row_team *team) {
  size_t digits = are_few(s) ? 0 : choose_shift(s, DIGIT_BITS);
  worker_state *total = s->states, *end = total + team->workers;
  for (worker_state *own = total; own < end; own++) {
    own->seen = NOTHING_SEEN;
    memset(own->histogram, 0, digits * sizeof *own->histogram);
  }
  gp_run_tasks(read_chunk, s, team->workers, gp_chunk_count(s->row->length), team->interrupt);
  for (const worker_state *own = total + 1; own < end; own++) {
    extremes a = total->seen, b = own->seen;
    total->seen = (extremes){
        {lesser(a.candidates.low, b.candidates.low), greater(a.candidates.high, b.candidates.high)},
        greater(a.wrapped_gap, b.wrapped_gap),
        greater(a.greatest, b.greatest)};
    for (size_t digit = 0; digit < digits; digit++)
      total->histogram[digit] += own->histogram[digit];
  }
  return !(team->interrupt && gp_is_interrupted(team->interrupt));
}

// Narrows the copied candidates down by one digit. Fewer candidates get a shorter histogram.
static void narrow_copies(search *s, extremes *seen) {
  static const gp_order OF_RANKS = {UINT64_MAX, UINT64_MAX, 0};
  int64_t *histogram = s->states->histogram, count = s->count;
  s->range = seen->candidates;
  size_t digits = choose_shift(s, (int)lesser(DIGIT_BITS, bit_length((uint64_t)count)));
  memset(histogram, 0, digits * sizeof *histogram);
  count_digits(s, s->copied, count, histogram);
  narrow_to_digit(s, histogram, s->range);
  *seen = NOTHING_SEEN;
  keep_in_range(OF_RANKS, s->copied, count, s->range, s->copied, seen, sizeof(uint64_t));
}

gp_found_ranks gp_radix_select(const gp_key_rows *row, int64_t position, const gp_row_team *team) {
  search s = {row,
              {0, UINT64_MAX >> (64 - 8 * row->key_size)},
              row->length,
              position,
              .states = team->search_memory};
  s.copied = (uint64_t *)(s.states + team->workers);
  extremes *seen = &s.states->seen;
  for (;;) {
    if (!read_row(&s, team)) return (gp_found_ranks){0};
    if (are_few(&s) || seen->candidates.low == seen->candidates.high) break;
    narrow_to_digit(&s, s.states->histogram, seen->candidates);
  }
  gp_found_ranks found = {.successor = s.range.high - seen->wrapped_gap,
                          .greatest = seen->greatest};
  while (seen->candidates.low < seen->candidates.high) {
    narrow_copies(&s, seen);
    uint64_t nearest = s.range.high - seen->wrapped_gap;
    if (nearest > s.range.high) found.successor = nearest;
  }
  found.wanted = seen->candidates.low;
  found.before = position - s.position;
  if (s.position + 1 < s.count) found.successor = found.wanted;
  return found;
}

typedef struct {
  gp_row_work work;
  int64_t rows_per_task;
  char *memory;
  size_t search_bytes, team_bytes;
} row_tasks;

static gp_row_team team_of(const row_tasks *tasks, int number, int workers,
                           gp_interrupt *interrupt) {
  char *memory = tasks->memory + (size_t)number * tasks->team_bytes;
  return (gp_row_team){workers, interrupt, memory, memory + tasks->search_bytes};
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
  bool are_short = work.length <= LONGEST_SHORT_ROW && work.count > 1;
  row_tasks tasks = {work, GP_CHUNK / work.length + 1, .memory = workspace->data};
  int64_t task_count = (work.count - 1) / tasks.rows_per_task + 1;
  int teams = are_short ? gp_workers_for(task_count) : 1;
  int workers = are_short ? 1 : gp_workers_for(work.length / GP_CHUNK);
  tasks.search_bytes = gp_aligned_for_workspace(
      (size_t)workers * sizeof(worker_state) + lesser(work.length, MOST_COPIED) * sizeof(uint64_t));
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
