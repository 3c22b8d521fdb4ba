// Finds the top k of each row. A radix select gives the k-th key, and one more pass lists the keys
// up to it. For a small k, the short cut of common/radix_select_job.h comes first.
#include "backend/cpu/blocks.h"
#include "backend/cpu/precompiled.h"
#include "backend/cpu/radix_select/search.h"
#include "backend/cpu/sizes.h"
#include "runtime/context.h"

enum { LEAST_TILE = 16 };

// The tiles of one row.
typedef struct {
  gp_key_rows row;
  int64_t length, count, per_task;
  const gp_rank_loops *loops;
  int64_t *chosen; // k of them, in the row's order
  void *ranks;     // first of each tile's best key, and later of all the chosen tiles' keys
} tiles;

static bool must_stop(const gp_row_team *team) {
  return team->interrupt && gp_poll_interrupt(team->interrupt);
}

// Lists, in order, the offsets of the keys before the k-th, and of the first that tie with it.
GP_FOR_EACH_SIZE bool list_offsets(gp_key_rows row, int64_t k, const gp_row_team *team,
                                   int64_t *offsets, size_t size) {
  gp_found_ranks found = gp_radix_select(&row, k - 1, team);
  if (team->interrupt && gp_is_interrupted(team->interrupt)) return false;
  int64_t ties = k - found.before, listed = 0;
  for (int64_t chunk = 0; listed < k && chunk < gp_chunk_count(row.length); chunk++) {
    if (chunk > 0 && must_stop(team)) return false;
    for (int64_t i = chunk * GP_CHUNK, end = gp_chunk_end(chunk, row.length); i < end && listed < k;
         i++) {
      uint64_t rank = gp_rank_of(row.order, gp_bits_at(row.keys, i, size), size);
      offsets[listed] = i;
      listed += (rank < found.wanted) | ((rank == found.wanted) & (ties > 0));
      ties -= rank == found.wanted;
    }
  }
  return true;
}

GP_FOR_EACH_SIZE uint64_t rank_at(const gp_key_rows *row, int64_t offset, size_t size) {
  return gp_rank_of(row->order, gp_bits_at(row->keys, offset, size), size);
}

GP_FOR_EACH_SIZE void rank_tile(const tiles *t, int64_t tile, size_t size) {
  int64_t first = tile * t->length, end = tile + 1 < t->count ? first + t->length : t->row.length;
  const char *keys = (const char *)t->row.keys + first * (int64_t)size;
  gp_set_bits_at(t->ranks, tile, t->loops->least[size](&t->row.order, keys, (size_t)(end - first)),
                 size);
}

static void rank_tiles(void *data, int worker, int64_t task) {
  (void)worker;
  const tiles *t = data;
  for (int64_t tile = task * t->per_task; tile < (task + 1) * t->per_task && tile < t->count;
       tile++)
    GP_WITH_SIZE(t->row.key_size, rank_tile, t, tile);
}

// Gives the ranks of the keys in the best k tiles, as a row. False after an interrupt.
GP_FOR_EACH_SIZE bool gather_best_tiles(tiles *t, int64_t k, const gp_row_team *team,
                                        gp_key_rows *gathered, size_t size) {
  gp_run_tasks(rank_tiles, t, team->workers, (t->count - 1) / t->per_task + 1, team->interrupt);
  if (!list_offsets(gp_rank_rows(t->ranks, size, 1, t->count), k, team, t->chosen, size))
    return false;
  int64_t count = 0;
  for (int64_t j = 0; j < k; j++) {
    if (j % t->per_task == t->per_task - 1 && must_stop(team)) return false;
    int64_t first = t->chosen[j] * t->length;
    for (int64_t i = first; i < first + t->length && i < t->row.length; i++)
      gp_set_bits_at(t->ranks, count++, rank_at(&t->row, i, size), size);
  }
  *gathered = gp_rank_rows(t->ranks, size, 1, count);
  return true;
}

// Without the short cut, their length is 0.
static tiles tiles_of(const gp_top_k_job *job) {
  int64_t length = gp_top_k_tile(job, LEAST_TILE);
  if (length == 0) return (tiles){0};
  return (tiles){.length = length, (job->rows.length - 1) / length + 1, GP_CHUNK / length + 1};
}

GP_FOR_EACH_SIZE void find_in_row(const gp_top_k_job *job, int64_t number, const gp_row_team *team,
                                  size_t size) {
  int64_t k = job->k, *indices = job->indices + number * k;
  tiles t = tiles_of(job);
  gp_key_rows searched = t.row = gp_one_row(job->rows, number);
  if (t.length) {
    t.loops = team->loops;
    t.chosen = team->memory;
    t.ranks = t.chosen + k;
    if (!gather_best_tiles(&t, k, team, &searched, size)) return;
  }
  if (!list_offsets(searched, k, team, indices, size)) return;
  for (int64_t j = 0; j < k; j++) {
    if (j % GP_CHUNK == GP_CHUNK - 1 && must_stop(team)) return;
    int64_t offset = indices[j];
    if (t.length) offset = t.chosen[offset / t.length] * t.length + offset % t.length;
    gp_set_bits_at(job->keys, number * k + j, gp_bits_at(t.row.keys, offset, size), size);
    indices[j] = offset + 1;
  }
}

static void find_top_k(const void *data, int64_t number, const gp_row_team *team) {
  const gp_top_k_job *job = data;
  GP_WITH_SIZE(job->rows.key_size, find_in_row, job, number, team);
}

bool gp_cpu_top_k(gp_stream *stream, const gp_top_k_job *job, gp_workspace *workspace) {
  tiles t = tiles_of(job);
  int64_t ranks = t.count > job->k * t.length ? t.count : job->k * t.length;
  size_t bytes =
      t.length ? (size_t)job->k * sizeof(int64_t) + (size_t)ranks * job->rows.key_size : 0;
  gp_row_work work = {find_top_k, job, job->rows.count, job->rows.length, bytes};
  return gp_work_on_rows(work, workspace, gp_interrupt_of(stream));
}
