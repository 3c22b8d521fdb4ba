// The threads find the totals of whole chunks, which are four tiles each. The calling thread then
// combines those totals, and the elements after them, in pairwise order.
#include "backend/cpu/fold/reduce.h"

#include <stdlib.h>

#include "backend/cpu/fold/counter.h"
#include "backend/cpu/fold/tile.h"
#include "base/error.h"
#include "base/threads.h"

typedef struct {
  gp_evaluator *evaluators;
  gp_accumulator *total; // of each chunk
} chunks;

size_t gp_reduction_columns(const gp_job *job, int workers) {
  (void)workers;
  return (size_t)GP_COMBINER_COLUMNS * job->program->routine[GP_COMBINE].count +
         gp_tile_columns(job->program, 1);
}

// Adds the totals of the whole tiles in a range of elements.
static void add_tile_totals(gp_counter *totals, gp_tile *tile, int64_t first, int64_t end) {
  for (int64_t number = first / GP_TILE; number < end / GP_TILE; number++) {
    gp_accumulator total;
    gp_load_tile(tile, number, NULL);
    gp_total_of(tile, &total);
    gp_add_total(totals, &total);
  }
}

static void total_chunk(void *data, int worker, int64_t chunk) {
  const chunks *all = data;
  gp_cpu_combiner combiner;
  gp_tile tile;
  gp_counter totals;
  gp_init_combiner(&combiner, &all->evaluators[worker]);
  gp_init_tile(&tile, &combiner, 1);
  gp_start_counter(&totals, &combiner, NULL);
  add_tile_totals(&totals, &tile, chunk * GP_CHUNK, (chunk + 1) * GP_CHUNK);
  // The number of tiles in a chunk is a power of two, so the counter ends
  // with a single partial total.
  all->total[chunk] = totals.total[0];
}

// Combines `before` with the elements from `first` on, and stores the result.
static void finish(const gp_cpu_combiner *combiner, int64_t first, const gp_prefix *before) {
  int64_t length = combiner->evaluator->job->length;
  gp_tile tile;
  gp_counter totals;
  gp_columns result;
  gp_init_tile(&tile, combiner, 1);
  gp_start_counter(&totals, combiner, before);
  add_tile_totals(&totals, &tile, first, length);
  gp_load_tile(&tile, length / GP_TILE, NULL);
  gp_sweep_top_down(&tile, gp_prefix_so_far(&totals), NULL);
  gp_find_last_prefix(&tile, &result);
  gp_bind_parameters(combiner->evaluator, 0, &result, combiner->part_count);
  gp_run_to_outputs(combiner->evaluator, 0, 1);
}

bool gp_cpu_reduce(gp_evaluator *evaluators, int workers) {
  int64_t chunk_count = workers > 1 ? evaluators->job->length / GP_CHUNK : 0;
  chunks all = {evaluators, NULL};
  if (chunk_count > 0) {
    all.total = malloc((size_t)chunk_count * sizeof *all.total);
    if (!all.total) return gp_fail_host_memory();
    gp_run_tasks(total_chunk, &all, workers, chunk_count);
  }
  gp_cpu_combiner combiner;
  gp_prefix initial;
  gp_counter totals;
  gp_init_combiner(&combiner, evaluators);
  gp_initial_prefix(&combiner, &initial);
  gp_start_counter(&totals, &combiner, &initial);
  for (int64_t chunk = 0; chunk < chunk_count; chunk++) gp_add_total(&totals, &all.total[chunk]);
  finish(&combiner, chunk_count * GP_CHUNK, gp_prefix_so_far(&totals));
  free(all.total);
  return true;
}
