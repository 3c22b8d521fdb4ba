// What a back end is given for a merge or a set operation. The C compiler and nvcc both read this
// file.
#ifndef GPUPRIM_KERNELS_COMMON_MERGE_JOB_H
#define GPUPRIM_KERNELS_COMMON_MERGE_JOB_H

#include <stdint.h>

#include "common/fault.h"
#include "common/order.h"
#include "common/workspace.h"

enum { GP_MAX_MERGED_COLUMNS = 16 };

// A set operation matches the k-th of a's equal keys with the k-th of b's. These bits say which
// elements it keeps. Of a matched pair, that is a's.
enum { GP_KEEP_UNMATCHED_A = 1, GP_KEEP_UNMATCHED_B = 2, GP_KEEP_MATCHED = 4 };

// The first column holds the keys. No output overlaps an input. A set operation may have no output
// for the keys, and no values of b if it keeps none.
typedef struct {
  gp_order order;
  int64_t a_length, b_length;
  gp_fault_channel faults;
  unsigned keeps;   // 0 for a merge, which ignores the next three fields
  int64_t capacity; // of the outputs. A longer result is a fault
  void *count;      // an integer that gets the result's length
  size_t count_size;
  int column_count;
  struct {
    const void *a, *b;
    void *merged;
    size_t size;
  } column[GP_MAX_MERGED_COLUMNS];
} gp_merge_job;

#ifdef __cplusplus
extern "C" {
#endif

// Queues the job on a GPU, in the current context. Returns NULL or an error message.
struct CUstream_st;
const char *gp_queue_merge(const gp_merge_job *job, gp_workspace *workspace,
                           struct CUstream_st *stream);

#ifdef __cplusplus
}
#endif

#endif
