// Union, intersection and the differences of two sorted inputs. The inputs are cut into tiles, so
// that no element is parted from its match, and the threads take a batch of tiles at a time. First
// they list the elements that each tile keeps. Those counts place the tiles in the result, and then
// the threads copy the elements while they are still in the cache.
#include "backend/cpu/merging/set_operation.h"

#include "backend/cpu/blocks.h"
#include "backend/cpu/merging/merge_path.h"
#include "base/integers.h"
#include "base/threads.h"
#include "ir/fault_sites.h"

enum {
  TILE = 1 << 14,
  TILES_PER_WORKER = 8, // in a batch
  RUNS = 3,             // in a tile
  GROUP = 16,           // elements that may be passed at once
  STEPS = 32            // between two looks for such a group
};

#define FOR_UNROLLED _Pragma("GCC unroll 4") for

// A tile's elements are numbered as one list: first a's, then b's.
typedef struct {
  gp_merge_position first;
  int64_t a_count, count, kept, kept_before;
  bool is_sorted;
} tile;

typedef struct {
  const gp_merge_job *job;
  int64_t first_tile;
  size_t room; // for the elements of one tile
  tile *tiles;
  char *ranks;       // for each worker, those of its tile's keys
  uint16_t *sources; // for each tile, the numbers of the elements that it keeps
} batch;

// How many keys have this rank, from `first` on in the direction `step`. It looks at most at
// `limit`.
static int64_t count_equal(const gp_merge_job *job, const void *keys, int64_t first, int step,
                           int64_t limit, uint64_t rank) {
  int64_t low = 0, high = limit;
  for (int64_t probe = 0; low < high; probe = (low + high) / 2) { // mostly the first one differs
    if (gp_rank_at(job, keys, first + step * probe, job->column[0].size) == rank)
      low = probe + 1;
    else
      high = probe;
  }
  return low;
}

// The cut after `count` elements, or after one more if that completes a pair. A merge takes all of
// a's equal keys before b's, so within those its cut is moved to where both have given equally
// many, or b has none left. This is known as the balanced path.
static gp_merge_position balanced_cut(const gp_merge_job *job, int64_t count) {
  const void *a = job->column[0].a, *b = job->column[0].b;
  size_t size = job->column[0].size;
  gp_merge_position at =
      gp_position_after(job, gp_lesser(count, job->a_length + job->b_length), size);
  if (at.b == job->b_length) return at;
  uint64_t rank = gp_rank_at(job, b, at.b, size);
  int64_t in_a = count_equal(job, a, at.a - 1, -1, at.a, rank);
  int64_t lead = in_a - count_equal(job, b, at.b - 1, -1, gp_lesser(at.b, in_a), rank);
  int64_t wanted = (lead + 1) / 2;
  int64_t found = count_equal(job, b, at.b, 1, gp_lesser(wanted, job->b_length - at.b), rank);
  return (gp_merge_position){at.a - (found == wanted ? lead / 2 : found), at.b + found};
}

// Writes the ranks of `count` keys from `first` on. Returns whether they rise, also from the key
// before.
#define RANK_KEYS_OF_WIDTH(N)                                                                      \
  static bool rank_keys_##N(gp_order order, const gp_u##N *keys, int64_t first, size_t count,      \
                            gp_u##N *ranks) {                                                      \
    if (count == 0) return true;                                                                   \
    keys += first;                                                                                 \
    gp_u##N falls = first > 0 && gp_rank_##N(order, keys[0]) < gp_rank_##N(order, keys[-1]);       \
    if (order.magnitude == order.greatest) {                                                       \
      _Pragma("omp simd") for (size_t i = 0; i < count; i++) ranks[i] =                            \
          keys[i] ^ (gp_u##N)order.flip;                                                           \
    } else {                                                                                       \
      _Pragma("omp simd") for (size_t i = 0; i < count; i++) ranks[i] =                            \
          gp_rank_##N(order, keys[i]);                                                             \
    }                                                                                              \
    _Pragma("omp simd reduction(| : falls)") for (size_t i = 1; i < count; i++) falls |=           \
        ranks[i] < ranks[i - 1];                                                                   \
    return !falls;                                                                                 \
  }

RANK_KEYS_OF_WIDTH(8)
RANK_KEYS_OF_WIDTH(16)
RANK_KEYS_OF_WIDTH(32)
RANK_KEYS_OF_WIDTH(64)

static bool rank_keys(const gp_merge_job *job, const void *keys, int64_t first, size_t count,
                      void *ranks) {
  switch (job->column[0].size) {
  case 1: return rank_keys_8(job->order, keys, first, count, ranks);
  case 2: return rank_keys_16(job->order, keys, first, count, ranks);
  case 4: return rank_keys_32(job->order, keys, first, count, ranks);
  default: return rank_keys_64(job->order, keys, first, count, ranks);
  }
}

// A part of a tile, with the numbers of its next elements, and the end of its list of kept ones.
typedef struct {
  int64_t i, a_end, j, b_end;
  uint16_t *source;
} run;

// Lists `count` elements from `first` on, if they are kept.
static inline void list_all(run *r, int64_t first, int64_t count, bool are_kept) {
  if (!are_kept) return;
#pragma omp simd
  for (int64_t k = 0; k < count; k++) r->source[k] = (uint16_t)(first + k);
  r->source += count;
}

// Passes whole groups of elements, while they all have no match or are all equal.
GP_FOR_EACH_SIZE void pass_groups(run *r, unsigned keeps, const void *ranks, size_t size) {
  while (r->i < r->a_end && r->j < r->b_end) {
    uint64_t x = gp_bits_at(ranks, r->i, size), y = gp_bits_at(ranks, r->j, size);
    bool passes_a = r->i + GROUP <= r->a_end, passes_b = r->j + GROUP <= r->b_end;
    uint64_t last_x = gp_bits_at(ranks, r->i + (passes_a ? GROUP - 1 : 0), size);
    uint64_t last_y = gp_bits_at(ranks, r->j + (passes_b ? GROUP - 1 : 0), size);
    if (passes_a && last_x < y) {
      list_all(r, r->i, GROUP, keeps & GP_KEEP_UNMATCHED_A);
      r->i += GROUP;
    } else if (passes_b && last_y < x) {
      list_all(r, r->j, GROUP, keeps & GP_KEEP_UNMATCHED_B);
      r->j += GROUP;
    } else if (passes_a && passes_b && last_x == y && last_y == x) {
      list_all(r, r->i, GROUP, keeps & GP_KEEP_MATCHED);
      r->i += GROUP, r->j += GROUP;
    } else {
      return;
    }
  }
}

// Advances `count` runs until one has used up an input. A step passes one element or a matched
// pair without a branch, since the data seldom makes one predictable. Each step must then wait for
// the one before, so the processor is given several runs to overlap.
GP_FOR_EACH_SIZE void advance(run *runs, int count, unsigned keeps, const void *ranks,
                              size_t size) {
  const uint8_t is_kept[] = {0, (keeps & GP_KEEP_UNMATCHED_A) != 0,
                             (keeps & GP_KEEP_UNMATCHED_B) != 0, (keeps & GP_KEEP_MATCHED) != 0};
  for (int64_t steps = 1; steps > 0;) {
    steps = STEPS;
    for (run *r = runs; r < runs + count; r++) {
      pass_groups(r, keeps, ranks, size);
      steps = gp_lesser(steps, gp_lesser(r->a_end - r->i, r->b_end - r->j));
    }
    run own[RUNS]; // unlike `runs`, these can stay in registers
    FOR_UNROLLED (int k = 0; k < count; k++) own[k] = runs[k];
    for (int64_t step = 0; step < steps; step++) {
      FOR_UNROLLED (int k = 0; k < count; k++) {
        run *r = &own[k];
        uint64_t x = gp_bits_at(ranks, r->i, size), y = gp_bits_at(ranks, r->j, size);
        int64_t passes_a = x <= y, passes_b = y <= x;
        *r->source = (uint16_t)(passes_a ? r->i : r->j);
        r->source += is_kept[passes_a + 2 * passes_b];
        r->i += passes_a, r->j += passes_b;
      }
    }
    FOR_UNROLLED (int k = 0; k < count; k++) runs[k] = own[k];
  }
}

// Lists the elements that a sorted tile keeps, and returns their number.
GP_FOR_EACH_SIZE int64_t list_kept(const gp_merge_job *job, const tile *t, const void *ranks,
                                   uint16_t *source, size_t size) {
  gp_merge_job own = {
      .order = {~0ULL, ~0ULL, 0}, .a_length = t->a_count, .b_length = t->count - t->a_count};
  own.column[0].a = ranks, own.column[0].b = (const char *)ranks + t->a_count * size,
  own.column[0].size = size;
  run runs[RUNS];
  uint16_t *list[RUNS];
  gp_merge_position first = {0, 0};
  for (int k = 0; k < RUNS; k++) {
    gp_merge_position end = balanced_cut(&own, t->count * (k + 1) / RUNS);
    list[k] = source + first.a + first.b;
    runs[k] = (run){first.a, end.a, t->a_count + first.b, t->a_count + end.b, list[k]};
    first = end;
  }
  advance(runs, RUNS, job->keeps, ranks, size);
  int64_t kept = 0;
  for (int k = 0; k < RUNS; k++) {
    run *r = &runs[k];
    advance(r, 1, job->keeps, ranks, size);
    list_all(r, r->i, r->a_end - r->i, job->keeps & GP_KEEP_UNMATCHED_A);
    list_all(r, r->j, r->b_end - r->j, job->keeps & GP_KEEP_UNMATCHED_B);
    memmove(source + kept, list[k], (r->source - list[k]) * sizeof *source);
    kept += r->source - list[k];
  }
  return kept;
}

static void match_tile(void *data, int worker, int64_t number) {
  const batch *b = data;
  const gp_merge_job *job = b->job;
  gp_merge_position first = balanced_cut(job, (b->first_tile + number) * TILE);
  gp_merge_position end = balanced_cut(job, (b->first_tile + number + 1) * TILE);
  int64_t a_count = end.a - first.a, b_count = end.b - first.b;
  tile *t = &b->tiles[number];
  *t = (tile){.first = first, .a_count = a_count, .count = a_count + b_count};
  if (a_count < 0 || b_count < 0) return;
  size_t size = job->column[0].size;
  char *ranks = b->ranks + worker * b->room * size;
  uint16_t *source = b->sources + number * b->room;
  t->is_sorted = rank_keys(job, job->column[0].a, first.a, a_count, ranks) &&
                 rank_keys(job, job->column[0].b, first.b, b_count, ranks + a_count * size);
  if (t->is_sorted) t->kept = GP_WITH_SIZE(size, list_kept, job, t, ranks, source);
}

GP_FOR_EACH_SIZE void move_column(const gp_merge_job *job, int k, const tile *t, int64_t count,
                                  const uint16_t *source, size_t size) {
  const void *side[] = {job->column[k].a, job->column[k].b};
  const int64_t offset[] = {t->first.a, t->first.b - t->a_count}, a_count = t->a_count,
                before = t->kept_before;
  void *merged = job->column[k].merged;
  for (int64_t i = 0; i < count; i++) {
    bool is_b = source[i] >= a_count;
    gp_set_bits_at(merged, before + i, gp_bits_at(side[is_b], offset[is_b] + source[i], size),
                   size);
  }
}

static void write_tile(void *data, int worker, int64_t number) {
  (void)worker;
  const batch *b = data;
  const gp_merge_job *job = b->job;
  const tile *t = &b->tiles[number];
  int64_t count = gp_lesser(t->kept, job->capacity - t->kept_before);
  for (int k = 0; k < job->column_count; k++) {
    if (job->column[k].merged)
      GP_WITH_SIZE(job->column[k].size, move_column, job, k, t, count,
                   b->sources + number * b->room);
  }
}

// Adds the number of elements that the batch keeps to `kept`.
static bool run_batch(batch *b, int64_t tiles, int workers, gp_interrupt *interrupt,
                      int64_t *kept) {
  gp_run_tasks(match_tile, b, workers, tiles, interrupt);
  if (!gp_check_uninterrupted(interrupt)) return false;
  for (tile *t = b->tiles; t < b->tiles + tiles; t++) {
    if (!t->is_sorted && !gp_check_inputs_sorted(b->job, interrupt)) return false;
    t->kept_before = *kept;
    *kept += t->kept;
  }
  gp_run_tasks(write_tile, b, workers, tiles, interrupt);
  return gp_check_uninterrupted(interrupt);
}

bool gp_cpu_set_operation(const gp_merge_job *job, gp_workspace *workspace,
                          gp_interrupt *interrupt) {
  int64_t length = job->a_length + job->b_length, tiles = length / TILE + 1, kept = 0;
  int workers = gp_workers_for(tiles / 2);
  int64_t batch_tiles = gp_lesser(tiles, (int64_t)workers * TILES_PER_WORKER);
  size_t room = gp_round_to_cache_lines(gp_lesser(length, TILE) + 1);
  size_t tile_bytes = gp_round_to_cache_lines(batch_tiles * sizeof(tile));
  size_t rank_bytes = workers * room * job->column[0].size;
  workspace->bytes = tile_bytes + rank_bytes + batch_tiles * room * sizeof(uint16_t);
  if (!workspace->data) return true;
  char *ranks = (char *)workspace->data + tile_bytes;
  batch b = {job, 0, room, workspace->data, ranks, (uint16_t *)(ranks + rank_bytes)};
  for (; b.first_tile < tiles; b.first_tile += batch_tiles) {
    if (!run_batch(&b, gp_lesser(batch_tiles, tiles - b.first_tile), workers, interrupt, &kept))
      return false;
  }
  gp_set_bits_at(job->count, 0, kept, job->count_size);
  gp_fault too_short = {GP_FAULT_TOO_SHORT, GP_FAULT_OVERALL, GP_NO_ELEMENT, 0};
  return kept <= job->capacity || gp_fail_with_fault(job->faults.sites, &too_short);
}
