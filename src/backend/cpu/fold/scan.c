// Threads share a scan so that memory is read once. Each draws the next tile, sweeps it up and
// publishes its total, folds the earlier totals into its prefix, and sweeps down in its cache.
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "backend/cpu/fold/counter.h"
#include "backend/cpu/fold/scan.h"
#include "backend/cpu/fold/select.h"
#include "backend/cpu/streaming.h"
#include "base/error.h"
#include "base/threads.h"

typedef struct {
  _Atomic int is_published;
  _Atomic int readers; // other threads that read the tile's inputs
  gp_accumulator total;
} tile_state;

typedef struct {
  gp_evaluator *evaluators;
  tile_state *state; // of each tile
  _Atomic int64_t next_tile;
} shared_scan;

typedef struct {
  gp_combiner combiner;
  gp_tile tile;
  gp_columns gathered; // for a selection
  gp_counter totals;   // of the tiles so far
} scanner;

static int slots_for(const gp_job *job) {
  return job->length < GP_TILE ? (int)((job->length + GP_BLOCK - 1) / GP_BLOCK)
                               : GP_TILE / GP_BLOCK;
}

size_t gp_scan_columns(const gp_job *job, int workers) {
  const gp_program *program = job->program;
  return (size_t)GP_COMBINER_COLUMNS * program->routine[GP_COMBINE].count +
         program->routine[GP_LOAD].count + gp_tile_columns(program, slots_for(job)) +
         (workers > 1 ? gp_tile_columns(program, 1) : 0);
}

static void init_scanner(scanner *s, gp_evaluator *evaluator) {
  gp_prefix initial;
  gp_init_combiner(&s->combiner, evaluator);
  gp_init_tile(&s->tile, &s->combiner, slots_for(evaluator->job));
  gp_take_columns(evaluator, &s->gathered, evaluator->plan->routine[GP_LOAD].result_count, 1);
  gp_initial_prefix(&s->combiner, &initial);
  gp_start_counter(&s->totals, &s->combiner, &initial);
}

static void store_block(const scanner *s, int64_t first) {
  gp_evaluator *evaluator = s->combiner.evaluator;
  const gp_program *program = evaluator->job->program;
  bool shifts = program->routine[GP_SHIFT].count > 0;
  gp_columns results;
  gp_skip(&s->combiner, &results, &s->tile.prefixes, shifts || !program->exclusive);
  if (shifts) {
    gp_bind(evaluator, 0, &s->tile.prefixes, s->combiner.part_count);
    gp_bind(evaluator, 1, &results, s->combiner.part_count);
    gp_run(evaluator, GP_SHIFT, s->tile.block.count, &results);
  }
  gp_bind(evaluator, 0, &results, s->combiner.part_count);
  gp_run_to_outputs(evaluator, first, s->tile.block.count);
}

// The tile is loaded, and the earlier ones are counted. `next` is the one to fetch meanwhile.
static void finish_tile(scanner *s, int64_t next) {
  gp_evaluator *evaluator = s->combiner.evaluator;
  gp_prefix before = *gp_counted_prefix(&s->totals);
  if (gp_is_whole(&s->tile)) {
    gp_accumulator total;
    gp_total_of(&s->tile, &total);
    gp_count_run(&s->totals, &total);
  }
  gp_sweep_top_down(&s->tile, &before, &gp_counted_prefix(&s->totals)->value);
  evaluator->lead = next * GP_TILE - s->tile.first;
  for (int64_t first = s->tile.first; first < s->tile.end; first += GP_BLOCK) {
    gp_sweep_block_down(&s->tile, first);
    if (evaluator->job->program->kind == GP_KERNEL_SELECT) {
      gp_select_from_block(&s->tile, &s->gathered, first);
    } else {
      store_block(s, first);
    }
  }
}

static void scan_alone(gp_evaluator *evaluator) {
  scanner s;
  init_scanner(&s, evaluator);
  for (int64_t number = 0; number * GP_TILE < evaluator->job->length; number++) {
    gp_load_tile(&s.tile, number, NULL);
    finish_tile(&s, number + 1);
  }
  if (evaluator->job->length == 0) { // only a selection runs then
    gp_columns none;
    gp_point_at(&s.combiner, &none, &gp_counted_prefix(&s.totals)->value);
    gp_end_selection(&s.combiner, &s.gathered, &none);
  }
  if (evaluator->streams) gp_finish_streaming();
}

// The tile's own thread may have lost its core. So after a short wait this one finds the total too.
static void count_next_tile(scanner *s, gp_tile *spare, tile_state *state) {
  gp_accumulator own;
  bool has_own = false;
  if (!gp_spin_while(&state->is_published, false)) {
    atomic_fetch_add(&state->readers, 1);
    has_own = gp_load_tile(spare, s->totals.count, &state->is_published);
    atomic_fetch_sub(&state->readers, 1);
  }
  if (has_own) gp_total_of(spare, &own);
  gp_count_run(&s->totals, has_own ? &own : &state->total);
}

// The next tile is drawn early, so that it can be fetched while this one is written.
static void scan_with_others(void *data, int worker, int64_t task) {
  (void)task;
  shared_scan *all = data;
  gp_evaluator *evaluator = &all->evaluators[worker];
  scanner s;
  gp_tile spare;
  init_scanner(&s, evaluator);
  gp_init_tile(&spare, &s.combiner, 1);
  int64_t number = atomic_fetch_add(&all->next_tile, 1);
  while (number * GP_TILE < evaluator->job->length) {
    tile_state *state = &all->state[number];
    gp_load_tile(&s.tile, number, NULL);
    if (gp_is_whole(&s.tile)) gp_total_of(&s.tile, &state->total);
    atomic_store(&state->is_published, true);
    while (s.totals.count < number) count_next_tile(&s, &spare, &all->state[s.totals.count]);
    while (atomic_load(&state->readers) > 0) sched_yield(); // outputs may replace the inputs
    number = atomic_fetch_add(&all->next_tile, 1);
    finish_tile(&s, number);
  }
  if (evaluator->streams) gp_finish_streaming();
}

bool gp_cpu_scan(gp_evaluator *evaluators, int workers) {
  if (workers == 1) {
    scan_alone(evaluators);
    return true;
  }
  size_t tiles = (size_t)(evaluators->job->length / GP_TILE) + 1;
  shared_scan all = {evaluators, calloc(tiles, sizeof(tile_state)), 0};
  if (!all.state) return gp_fail_host_memory();
  if (evaluators->streams) gp_touch_outputs(evaluators->job, workers);
  gp_run_tasks(scan_with_others, &all, workers, workers);
  free(all.state);
  return true;
}
