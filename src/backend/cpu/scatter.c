#include "backend/cpu/scatter.h"

#include <stdlib.h>

#include "backend/cpu/sizes.h"
#include "base/error.h"
#include "base/threads.h"

// Gives the places of a block, which are load's last result.
static const void *load(gp_evaluator *evaluator, int64_t first, size_t count, gp_columns *loaded) {
  gp_seek(evaluator, first, count);
  gp_run(evaluator, GP_LOAD, count, loaded);
  return loaded->part[evaluator->plan->routine[GP_LOAD].result_count - 1];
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
  char *others;
  size_t size, spacing; // in bytes, of a bin and of a worker's bins
} tally;

GP_FOR_EACH_SIZE void add_to_bin(void *bins, int64_t bin, uint64_t count, size_t size) {
  gp_set_bits_at(bins, bin, gp_bits_at(bins, bin, size) + count, size);
}

GP_FOR_EACH_SIZE void count_places(void *bins, int64_t capacity, const uint32_t *place,
                                   size_t count, size_t size) {
  for (size_t i = 0; i < count; i++) {
    if (place[i] < capacity) add_to_bin(bins, place[i], 1, size);
  }
}

GP_FOR_EACH_SIZE void add_bins(void *bins, const void *other, int64_t capacity, size_t size) {
  for (int64_t bin = 0; bin < capacity; bin++)
    add_to_bin(bins, bin, gp_bits_at(other, bin, size), size);
}

static void tally_chunk(void *data, int worker, int64_t chunk) {
  const tally *all = data;
  gp_evaluator *evaluator = &all->evaluators[worker];
  const gp_job *job = evaluator->job;
  void *bins = worker ? all->others + (size_t)(worker - 1) * all->spacing : job->output[0];
  int64_t end = gp_chunk_end(chunk, job->length);
  for (int64_t first = chunk * GP_CHUNK; first < end; first += GP_BLOCK) {
    gp_columns loaded;
    size_t count = gp_block_length(first, end);
    const uint32_t *place = load(evaluator, first, count, &loaded);
    GP_WITH_SIZE(all->size, count_places, bins, job->capacity, place, count);
  }
}

bool gp_cpu_histogram(gp_evaluator *evaluators, int workers) {
  const gp_job *job = evaluators->job;
  size_t size = evaluators->plan->routine[GP_STORE].result_size[0];
  tally all = {evaluators, NULL, size, (size_t)job->capacity * size + GP_CACHE_LINE};
  while (workers > 1 && workers * job->capacity > job->length)
    workers--; // bins must repay their cost
  if (workers > 1) all.others = calloc((size_t)workers - 1, all.spacing);
  if (workers > 1 && !all.others) return gp_fail_host_memory();
  gp_run_tasks(tally_chunk, &all, workers, gp_chunk_count(job->length));
  for (size_t other = 0; other + 1 < (size_t)workers; other++)
    GP_WITH_SIZE(size, add_bins, job->output[0], all.others + other * all.spacing, job->capacity);
  free(all.others);
  return true;
}
