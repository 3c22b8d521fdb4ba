// One thread scans in a single pass. Several first find each chunk's total, from which follows the
// prefix at each chunk's boundary, and then scan the chunks side by side.
#include "cpu/fold.h"

#include <stdlib.h>

#include "core/error.h"
#include "cpu/select.h"
#include "cpu/threads.h"
#include "cpu/tree.h"

// Pairwise order over equal blocks, as a binary counter: one entry for each set bit of `count`.
enum { COUNTER_DEPTH = 48 };
typedef struct {
  int64_t count;
  int depth;
  gp_accumulator total[COUNTER_DEPTH];
  gp_prefix prefix[COUNTER_DEPTH + 1];
} counter;

typedef struct {
  gp_evaluator *evaluators;
  gp_prefix *boundary; // before each chunk, and after the last whole one
} chunks;

static void start_counter(counter *blocks, const gp_prefix *before) {
  blocks->count = 0;
  blocks->depth = 0;
  blocks->prefix[0] = *before;
}

static void push(counter *blocks, const gp_tree *tree, gp_accumulator total) {
  for (int64_t carry = blocks->count++; carry & 1; carry >>= 1)
    gp_combine(tree, &blocks->total[--blocks->depth], &total);
  const gp_prefix *before = &blocks->prefix[blocks->depth];
  blocks->total[blocks->depth++] = total;
  if (!before->empty) gp_combine(tree, &before->value, &total);
  blocks->prefix[blocks->depth] = (gp_prefix){false, total};
}

static const gp_prefix *latest(const counter *blocks) { return &blocks->prefix[blocks->depth]; }

static void push_blocks(counter *blocks, gp_tree *tree, int64_t first, int64_t end) {
  for (gp_accumulator total; first + GP_BLOCK <= end; first += GP_BLOCK) {
    gp_sweep_up(tree, first, GP_BLOCK, &total);
    push(blocks, tree, total);
  }
}

static void store(const gp_tree *tree, gp_columns values, int64_t first, size_t count) {
  gp_bind(tree->evaluator, 0, &values);
  gp_run_to_outputs(tree->evaluator, first, count);
}

static gp_columns results_of(const gp_tree *tree, gp_columns prefixes, size_t count) {
  const gp_program *program = tree->evaluator->job->program;
  gp_columns after = gp_skip(tree, &prefixes, 1);
  if (program->routine[GP_SHIFT].count == 0) return program->exclusive ? prefixes : after;
  gp_bind(tree->evaluator, 0, &prefixes);
  gp_bind(tree->evaluator, 1, &after);
  gp_run(tree->evaluator, GP_SHIFT, count, &prefixes);
  return prefixes;
}

// `after` is the prefix at `end`, for a stretch that may be the end of a larger block.
static void scan(gp_tree *tree, int64_t first, int64_t end, const gp_prefix *before,
                 const gp_prefix *after) {
  counter blocks;
  start_counter(&blocks, before);
  for (; first < end; first += GP_BLOCK) {
    size_t count = gp_block_length(first, end);
    gp_prefix start = *latest(&blocks);
    gp_accumulator total;
    gp_sweep_up(tree, first, count, &total);
    if (count == GP_BLOCK) push(&blocks, tree, total);
    const gp_prefix *stop = after && first + GP_BLOCK == end ? after : latest(&blocks);
    gp_columns prefixes = gp_sweep_down(tree, &start, &stop->value);
    if (tree->evaluator->job->program->shape == GP_SHAPE_SELECT)
      gp_select_from_block(tree, &prefixes, first);
    else
      store(tree, results_of(tree, prefixes, count), first, count);
  }
}

static void reduce(gp_tree *tree, int64_t first, int64_t end, const gp_prefix *before) {
  counter blocks;
  start_counter(&blocks, before);
  push_blocks(&blocks, tree, first, end);
  size_t rest = (size_t)(end % GP_BLOCK);
  gp_columns result = gp_columns_of(tree, &latest(&blocks)->value);
  if (rest > 0) {
    gp_accumulator unused;
    gp_sweep_up(tree, end - (int64_t)rest, rest, &unused);
    gp_columns prefixes = gp_sweep_down(tree, latest(&blocks), NULL);
    result = gp_skip(tree, &prefixes, rest);
  }
  store(tree, result, 0, 1);
}

static void total_chunk(void *data, int worker, int64_t chunk) {
  const chunks *all = data;
  gp_tree tree;
  counter blocks;
  gp_init_tree(&tree, &all->evaluators[worker]);
  start_counter(&blocks, &(gp_prefix){.empty = true});
  push_blocks(&blocks, &tree, chunk * GP_CHUNK, (chunk + 1) * GP_CHUNK);
  all->boundary[chunk + 1] = *latest(&blocks);
}

static void scan_chunk(void *data, int worker, int64_t chunk) {
  const chunks *all = data;
  gp_tree tree;
  gp_init_tree(&tree, &all->evaluators[worker]);
  int64_t first = chunk * GP_CHUNK, end = gp_chunk_end(chunk, tree.evaluator->job->length);
  scan(&tree, first, end, &all->boundary[chunk],
       end - first == GP_CHUNK ? &all->boundary[chunk + 1] : NULL);
}

static void find_boundaries(chunks *all, const gp_tree *tree, int workers, int64_t whole_chunks) {
  counter totals;
  gp_run_tasks(total_chunk, all, workers, whole_chunks);
  start_counter(&totals, &all->boundary[0]);
  for (int64_t chunk = 1; chunk <= whole_chunks; chunk++) {
    push(&totals, tree, all->boundary[chunk].value);
    all->boundary[chunk] = *latest(&totals);
  }
}

bool gp_cpu_fold(gp_evaluator *evaluators, int workers) {
  const gp_job *job = evaluators->job;
  int64_t whole_chunks = workers > 1 ? job->length / GP_CHUNK : 0;
  chunks all = {evaluators, malloc((size_t)(whole_chunks + 1) * sizeof(gp_prefix))};
  if (!all.boundary) return gp_fail_host_memory();
  gp_tree tree;
  gp_init_tree(&tree, evaluators);
  gp_initial_prefix(&tree, &all.boundary[0]);
  if (whole_chunks > 0) find_boundaries(&all, &tree, workers, whole_chunks);

  if (job->program->shape == GP_SHAPE_REDUCE) {
    reduce(&tree, whole_chunks * GP_CHUNK, job->length, &all.boundary[whole_chunks]);
  } else if (job->length == 0) { // only a selection runs then
    gp_columns none = gp_columns_of(&tree, &all.boundary[0].value);
    gp_end_selection(&tree, &none);
  } else if (workers > 1) {
    gp_run_tasks(scan_chunk, &all, workers, gp_chunk_count(job->length));
  } else {
    scan(&tree, 0, job->length, &all.boundary[0], NULL);
  }
  free(all.boundary);
  return true;
}
