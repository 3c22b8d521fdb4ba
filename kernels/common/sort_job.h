// What a back end is given to sort. The C compiler and nvcc both read this file.
#ifndef GPUPRIM_KERNELS_COMMON_SORT_JOB_H
#define GPUPRIM_KERNELS_COMMON_SORT_JOB_H

#include <stdbool.h>
#include <stdint.h>

#include "common/order.h"
#include "common/workspace.h"

// Sorts `keys` in place, and `values` with them. A value has 4 or 8 bytes, or 0 if there are none.
// Without values, `unsorted_keys` may differ from `keys`, and is then read and left as it is.
typedef struct {
  gp_order order;
  int64_t length;
  size_t key_size, value_size;
  const void *unsorted_keys;
  void *keys, *values;

  // Each row of this many elements is sorted on its own. For a whole sort it is `length`.
  int64_t row_length;

  // If there are starts, from 1, the one row is divided into segments, and each of those is sorted
  // on its own. Elements before the first stay where they are. So do all, if the starts fall or
  // lie outside 1..length + 1.
  const int64_t *starts;
  int64_t start_count;

  // For an argsort, `keys` is NULL. `values` is only written: it gets the position of each key in
  // its row before the sort, from 1, in 8 bytes.
  bool is_argsort;
} gp_sort_job;

#ifdef __cplusplus
extern "C" {
#endif

// Queues the job on a GPU, in the current context. Returns NULL or an error message.
struct CUstream_st;
const char *gp_queue_sort(const gp_sort_job *job, gp_workspace *workspace,
                          struct CUstream_st *stream);

// The same for one row, without starts, and not for an argsort. gp_queue_sort has long rows sorted
// by this.
const char *gp_queue_radix_sort(const gp_sort_job *job, gp_workspace *workspace,
                                struct CUstream_st *stream);

#ifdef __cplusplus
}
#endif

#endif
