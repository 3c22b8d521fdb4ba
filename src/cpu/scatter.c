#include "cpu/scatter.h"

#include <stdlib.h>

#include "core/error.h"
#include "cpu/sizes.h"
#include "cpu/threads.h"

// Gives the places of a block, which are load's last result.
static const uint64_t *load(gp_evaluator *evaluator, int64_t first, size_t count,
                            gp_columns *loaded) {
  gp_seek(evaluator, first, count);
  gp_run(evaluator, GP_LOAD, count, loaded);
  return (const uint64_t *)loaded->part[evaluator->plan->routine[GP_LOAD].result_count - 1];
}

GP_FOR_EACH_SIZE void scatter_column(const gp_job *job, int k, const void *values,
                                     const uint64_t *place, size_t count, size_t size) {
  void *out = job->output[k];
  int64_t step = job->output_step[k];
  uint64_t capacity = (uint64_t)job->capacity;
  for (size_t i = 0; i < count; i++) {
    if (place[i] < capacity)
      gp_set_bits_at(out, (int64_t)place[i] * step, gp_bits_at(values, (int64_t)i, size), size);
  }
}

static void scatter_chunk(void *evaluators, int worker, int64_t chunk) {
  gp_evaluator *evaluator = (gp_evaluator *)evaluators + worker;
  const gp_job *job = evaluator->job;
  const gp_routine_plan *store = &evaluator->plan->routine[GP_STORE]; // which changes nothing
  int64_t end = gp_chunk_end(chunk, job->length);
  for (int64_t first = chunk * GP_CHUNK; first < end; first += GP_BLOCK) {
    gp_columns loaded;
    size_t count = gp_block_length(first, end);
    const uint64_t *place = load(evaluator, first, count, &loaded);
    for (int k = 0; k < store->result_count; k++)
      GP_WITH_SIZE(store->result_size[k], scatter_column, job, k, loaded.part[k], place, count);
  }
}

void gp_cpu_scatter(gp_evaluator *evaluators, int workers) {
  gp_run_tasks(scatter_chunk, evaluators, workers, gp_chunk_count(evaluators->job->length));
}

// The first worker counts in the output, and each other one in bins of its own.
typedef struct {
  gp_evaluator *evaluators;
  int64_t *others, spacing;
} tally;

static void tally_chunk(void *data, int worker, int64_t chunk) {
  const tally *all = data;
  gp_evaluator *evaluator = &all->evaluators[worker];
  const gp_job *job = evaluator->job;
  int64_t *bin = worker ? all->others + (worker - 1) * all->spacing : job->output[0];
  int64_t end = gp_chunk_end(chunk, job->length);
  uint64_t capacity = (uint64_t)job->capacity;
  for (int64_t first = chunk * GP_CHUNK; first < end; first += GP_BLOCK) {
    gp_columns loaded;
    size_t count = gp_block_length(first, end);
    const uint64_t *place = load(evaluator, first, count, &loaded);
    for (size_t i = 0; i < count; i++) {
      if (place[i] < capacity) bin[place[i]]++;
    }
  }
}

bool gp_cpu_tally(gp_evaluator *evaluators, int workers) {
  const gp_job *job = evaluators->job;
  tally all = {evaluators, NULL, job->capacity + GP_CACHE_LINE};
  while (workers > 1 && workers * all.spacing > job->length)
    workers--; // bins must repay their cost
  if (workers > 1) all.others = calloc((size_t)((workers - 1) * all.spacing), sizeof(int64_t));
  if (workers > 1 && !all.others) return gp_fail_host_memory();
  gp_run_tasks(tally_chunk, &all, workers, gp_chunk_count(job->length));
  int64_t *bin = job->output[0];
  for (int other = 0; other < workers - 1; other++) {
    for (int64_t k = 0; k < job->capacity; k++) bin[k] += all.others[other * all.spacing + k];
  }
  free(all.others);
  return true;
}
