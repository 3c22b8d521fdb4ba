// What merges and set operations share on the CPU: the search for a place in the merged order, and
// the check that the inputs are sorted.
#ifndef GPUPRIM_BACKEND_CPU_MERGING_MERGE_PATH_H
#define GPUPRIM_BACKEND_CPU_MERGING_MERGE_PATH_H

#include <stdbool.h>

#include "backend/cpu/sizes.h"
#include "base/interrupt.h"
#include "common/merge_job.h"

// The index of the next element of each input.
typedef struct {
  int64_t a, b;
} gp_merge_position;

GP_FOR_EACH_SIZE uint64_t gp_rank_at(const gp_merge_job *job, const void *keys, int64_t index,
                                     size_t size) {
  return gp_rank_of(job->order, gp_bits_at(keys, index, size), size);
}

// Of equal keys, the one from a goes first.
GP_FOR_EACH_SIZE bool gp_takes_b(const gp_merge_job *job, gp_merge_position at, size_t size) {
  return gp_rank_at(job, job->column[0].b, at.b, size) <
         gp_rank_at(job, job->column[0].a, at.a, size);
}

// Where the merge stands after `count` elements of output.
GP_FOR_EACH_SIZE gp_merge_position gp_position_after(const gp_merge_job *job, int64_t count,
                                                     size_t size) {
  int64_t low = count > job->b_length ? count - job->b_length : 0;
  int64_t high = count < job->a_length ? count : job->a_length;
  while (low < high) {
    int64_t middle = (low + high) / 2;
    if (gp_takes_b(job, (gp_merge_position){middle, count - 1 - middle}, size))
      high = middle;
    else
      low = middle + 1;
  }
  return (gp_merge_position){low, count - low};
}

// Fails with the job's fault if an input is not sorted.
bool gp_check_inputs_sorted(const gp_merge_job *job, gp_interrupt *interrupt);

#endif
