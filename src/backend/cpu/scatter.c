// Each thread takes a chunk at a time, and stores its values at their offsets without any locking.
#include "backend/cpu/scatter.h"

#include "backend/cpu/scatter/combining.h"
#include "backend/cpu/scatter/pairwise_sums.h"
#include "backend/cpu/sizes.h"
#include "base/threads.h"
#include "common/scatter_mode.h"

_Static_assert((int)GP_LONGEST_SHORT_SCATTER <= (int)GP_CHUNK,
               "one thread takes a short scatter in order");

GP_FOR_EACH_SIZE void scatter_column(const gp_job *job, int k, const void *values,
                                     const uint64_t *offset, size_t count, size_t size) {
  void *out = job->output[k];
  int64_t step = job->output_step[k];
  uint64_t capacity = (uint64_t)job->capacity;
  for (size_t i = 0; i < count; i++) {
    if (offset[i] < capacity)
      gp_set_bits_at(out, (int64_t)offset[i] * step, gp_bits_at(values, (int64_t)i, size), size);
  }
}

static void scatter_chunk(void *evaluators, int worker, int64_t chunk) {
  gp_evaluator *evaluator = (gp_evaluator *)evaluators + worker;
  const gp_job *job = evaluator->job;
  // A scatter's store routine changes no value, so it is not run. It only gives the sizes.
  const gp_routine_plan *store = &evaluator->plan->routine[GP_STORE];
  int64_t end = gp_chunk_end(chunk, job->length);
  for (int64_t first = chunk * GP_CHUNK; first < end && gp_may_go_on(evaluator);
       first += GP_BLOCK) {
    gp_columns loaded;
    size_t count = gp_block_length(first, end);
    const uint64_t *offset = gp_load_with_offsets(evaluator, first, count, &loaded);
    for (int k = 0; k < store->result_count; k++)
      GP_WITH_SIZE(store->result_size[k], scatter_column, job, k, loaded.part[k], offset, count);
  }
}

bool gp_cpu_scatter(gp_evaluator *evaluators, int workers) {
  gp_scatter_mode mode = evaluators->job->program->scatter_mode;
  if (mode == GP_SCATTER_PAIRWISE_ADD) return gp_scatter_pairwise_sums(evaluators, workers);
  if (mode >= GP_SCATTER_HASH) return gp_scatter_combining(evaluators, workers);
  gp_run_tasks(scatter_chunk, evaluators, workers, gp_chunk_count(evaluators->job->length),
               evaluators->interrupt);
  return true;
}
