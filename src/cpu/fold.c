// Threads share a scan so that memory is read once. Each draws the next chunk, finds and publishes
// its total, folds the earlier chunks' totals into its prefix, and scans the chunk from its cache.
#include "cpu/fold.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "core/error.h"
#include "cpu/counter.h"
#include "cpu/select.h"
#include "cpu/streaming.h"
#include "cpu/threads.h"

typedef struct {
  _Atomic bool is_published;
  _Atomic int readers; // other threads that read the chunk's inputs
  gp_accumulator total;
} chunk_state;

typedef struct {
  gp_evaluator *evaluators;
  const gp_prefix *initial;
  chunk_state *state; // of each whole chunk
  _Atomic int64_t next_chunk;
} chunks;

static void count_blocks(gp_counter *blocks, gp_tree *tree, int64_t first, int64_t end) {
  for (gp_accumulator total; first + GP_BLOCK <= end; first += GP_BLOCK) {
    gp_sweep_up(tree, first, GP_BLOCK, &total);
    gp_count_block(blocks, &total);
  }
}

static void store(const gp_tree *tree, const gp_columns *values, int64_t first, size_t count) {
  gp_bind(tree->evaluator, 0, values, tree->part_count);
  gp_run_to_outputs(tree->evaluator, first, count);
}

static void store_scan(const gp_tree *tree, const gp_columns *prefixes, int64_t first) {
  const gp_program *program = tree->evaluator->job->program;
  gp_columns results;
  gp_skip(tree, &results, prefixes, 1);
  if (program->routine[GP_SHIFT].count > 0) {
    gp_bind(tree->evaluator, 0, prefixes, tree->part_count);
    gp_bind(tree->evaluator, 1, &results, tree->part_count);
    gp_run(tree->evaluator, GP_SHIFT, tree->count, &results);
  } else if (program->exclusive) {
    gp_skip(tree, &results, prefixes, 0);
  }
  store(tree, &results, first, tree->count);
}

// `after` is the prefix at `end`, for a stretch that may be the end of a larger block.
static void scan(gp_tree *tree, int64_t first, int64_t end, const gp_prefix *before,
                 const gp_prefix *after) {
  gp_counter blocks;
  gp_start_counter(&blocks, tree, before);
  for (; first < end; first += GP_BLOCK) {
    gp_prefix start = *gp_counted_prefix(&blocks);
    gp_accumulator total;
    gp_sweep_up(tree, first, gp_block_length(first, end), &total);
    if (tree->count == GP_BLOCK) gp_count_block(&blocks, &total);
    const gp_prefix *stop = after && first + GP_BLOCK == end ? after : gp_counted_prefix(&blocks);
    const gp_columns *prefixes = gp_sweep_down(tree, &start, &stop->value);
    if (tree->evaluator->job->program->shape == GP_SHAPE_SELECT)
      gp_select_from_block(tree, prefixes, first);
    else
      store_scan(tree, prefixes, first);
  }
  if (tree->evaluator->streams) gp_finish_streaming();
}

static void reduce(gp_tree *tree, int64_t first, int64_t end, const gp_prefix *before) {
  gp_counter blocks;
  gp_start_counter(&blocks, tree, before);
  count_blocks(&blocks, tree, first, end);
  size_t rest = (size_t)(end % GP_BLOCK);
  gp_columns result;
  gp_point_at(tree, &result, &gp_counted_prefix(&blocks)->value);
  if (rest > 0) {
    gp_accumulator unused;
    gp_sweep_up(tree, end - (int64_t)rest, rest, &unused);
    gp_skip(tree, &result, gp_sweep_down(tree, gp_counted_prefix(&blocks), NULL), rest);
  }
  store(tree, &result, 0, 1);
}

// Gives up, and returns false, once the total is published.
static bool find_total(const chunks *all, gp_tree *tree, int64_t chunk, gp_accumulator *total) {
  gp_counter blocks;
  gp_start_counter(&blocks, tree, NULL);
  for (int64_t first = chunk * GP_CHUNK; first < (chunk + 1) * GP_CHUNK; first += GP_BLOCK) {
    if (atomic_load(&all->state[chunk].is_published)) return false;
    count_blocks(&blocks, tree, first, first + GP_BLOCK);
  }
  *total = blocks.total[0];
  return true;
}

static void publish_total(void *data, int worker, int64_t chunk) {
  const chunks *all = data;
  gp_tree tree;
  gp_init_tree(&tree, &all->evaluators[worker]);
  find_total(all, &tree, chunk, &all->state[chunk].total);
  atomic_store(&all->state[chunk].is_published, true);
}

// The chunk's own thread may have lost its core. So after a short wait this one finds the total
// too.
static void count_chunk(const chunks *all, gp_tree *tree, gp_counter *totals) {
  chunk_state *state = &all->state[totals->count];
  gp_accumulator own;
  bool has_own = false;
  if (!gp_spin_until(&state->is_published)) {
    atomic_fetch_add(&state->readers, 1);
    has_own = find_total(all, tree, totals->count, &own);
    atomic_fetch_sub(&state->readers, 1);
  }
  gp_count_block(totals, has_own ? &own : &state->total);
}

static void scan_chunks(void *data, int worker, int64_t task) {
  (void)task;
  chunks *all = data;
  gp_tree tree;
  gp_counter totals;
  gp_init_tree(&tree, &all->evaluators[worker]);
  gp_start_counter(&totals, &tree, all->initial);
  int64_t length = tree.evaluator->job->length;
  for (int64_t chunk = atomic_fetch_add(&all->next_chunk, 1), next; chunk * GP_CHUNK < length;
       chunk = next) {
    bool is_whole = (chunk + 1) * GP_CHUNK <= length;
    if (is_whole) publish_total(all, worker, chunk);
    while (totals.count < chunk) count_chunk(all, &tree, &totals);
    gp_prefix before = *gp_counted_prefix(&totals);
    if (is_whole) count_chunk(all, &tree, &totals);
    // The outputs may take the place of the inputs.
    while (is_whole && atomic_load(&all->state[chunk].readers) > 0) sched_yield();
    // Drawn now, so that it can be fetched while this one is written.
    next = atomic_fetch_add(&all->next_chunk, 1);
    tree.evaluator->lead = (next - chunk) * GP_CHUNK;
    scan(&tree, chunk * GP_CHUNK, gp_chunk_end(chunk, length), &before,
         is_whole ? gp_counted_prefix(&totals) : NULL);
  }
}

static bool fold_on_threads(gp_tree *tree, int workers, const gp_prefix *initial) {
  const gp_job *job = tree->evaluator->job;
  int64_t whole_chunks = job->length / GP_CHUNK;
  chunks all = {tree->evaluator, initial, calloc((size_t)whole_chunks, sizeof(chunk_state)), 0};
  if (!all.state) return gp_fail_host_memory();
  if (job->program->shape == GP_SHAPE_REDUCE) {
    gp_counter totals;
    gp_run_tasks(publish_total, &all, workers, whole_chunks);
    gp_start_counter(&totals, tree, initial);
    while (totals.count < whole_chunks) gp_count_block(&totals, &all.state[totals.count].total);
    reduce(tree, whole_chunks * GP_CHUNK, job->length, gp_counted_prefix(&totals));
  } else {
    gp_run_tasks(scan_chunks, &all, workers, workers);
  }
  free(all.state);
  return true;
}

bool gp_cpu_fold(gp_evaluator *evaluators, int workers) {
  const gp_job *job = evaluators->job;
  gp_tree tree;
  gp_prefix initial;
  gp_init_tree(&tree, evaluators);
  gp_initial_prefix(&tree, &initial);
  if (workers > 1) return fold_on_threads(&tree, workers, &initial);

  if (job->program->shape == GP_SHAPE_REDUCE) {
    reduce(&tree, 0, job->length, &initial);
  } else if (job->length == 0) { // only a selection runs then
    gp_columns none;
    gp_point_at(&tree, &none, &initial.value);
    gp_end_selection(&tree, &none);
  } else {
    scan(&tree, 0, job->length, &initial, NULL);
  }
  return true;
}
