// Finds the first element that is out of order in either input of a merge.
#include "backend/cpu/merging/merge_path.h"

#include <stdatomic.h>

#include "backend/cpu/blocks.h"
#include "base/threads.h"
#include "ir/fault_sites.h"

typedef struct {
  const gp_merge_job *job;
  _Atomic int64_t unsorted_chunk; // the first, or INT64_MAX
} checker;

GP_FOR_EACH_SIZE bool is_sorted_in_chunk(const gp_merge_job *job, const void *keys, int64_t length,
                                         int64_t chunk, size_t size) {
  bool all = true;
  for (int64_t i = chunk * GP_CHUNK, end = gp_chunk_end(chunk, length - 1); i < end; i++)
    all &= gp_rank_at(job, keys, i, size) <= gp_rank_at(job, keys, i + 1, size);
  return all;
}

static void check_chunk(void *data, int worker, int64_t chunk) {
  (void)worker;
  checker *c = data;
  const gp_merge_job *job = c->job;
  size_t size = job->column[0].size;
  if (GP_WITH_SIZE(size, is_sorted_in_chunk, job, job->column[0].a, job->a_length, chunk) &&
      GP_WITH_SIZE(size, is_sorted_in_chunk, job, job->column[0].b, job->b_length, chunk))
    return;
  int64_t first = c->unsorted_chunk;
  while (chunk < first && !atomic_compare_exchange_weak(&c->unsorted_chunk, &first, chunk)) {
  }
}

// Fails with the first element of either input that belongs before the one that it follows.
static bool fail_unsorted(const gp_merge_job *job, int64_t chunk) {
  const void *keys[] = {job->column[0].a, job->column[0].b};
  int64_t length[] = {job->a_length, job->b_length};
  size_t size = job->column[0].size;
  gp_fault fault = {GP_FAULT_UNSORTED, GP_FAULT_OVERALL, GP_NO_ELEMENT, 0};
  for (int64_t i = (chunk + 1) * GP_CHUNK; i > chunk * GP_CHUNK; i--) {
    for (int input = 1; input >= 0; input--) {
      if (i < length[input] &&
          gp_rank_at(job, keys[input], i, size) < gp_rank_at(job, keys[input], i - 1, size))
        fault = (gp_fault){GP_FAULT_FIRST_UNSORTED + input, GP_FAULT_IN_INPUT, i, 0};
    }
  }
  return gp_fail_with_fault(job->faults.sites, &fault);
}

bool gp_check_inputs_sorted(const gp_merge_job *job, gp_interrupt *interrupt) {
  checker c = {job, INT64_MAX};
  int64_t length = job->a_length + job->b_length;
  gp_run_tasks(check_chunk, &c, gp_workers_for(length / GP_CHUNK), gp_chunk_count(length),
               interrupt);
  return gp_check_uninterrupted(interrupt) &&
         (c.unsorted_chunk == INT64_MAX || fail_unsorted(job, c.unsorted_chunk));
}
