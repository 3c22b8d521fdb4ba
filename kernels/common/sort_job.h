// What a back end is given to sort. The C compiler and nvcc both read this file.
#ifndef GPUPRIM_KERNELS_COMMON_SORT_JOB_H
#define GPUPRIM_KERNELS_COMMON_SORT_JOB_H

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
} gp_sort_job;

#ifdef __cplusplus
extern "C" {
#endif

// Queues the job on a GPU, in the current context. Returns NULL or an error message.
struct CUstream_st;
const char *gp_queue_sort(const gp_sort_job *job, gp_workspace *workspace,
                          struct CUstream_st *stream);

#ifdef __cplusplus
}
#endif

#endif
