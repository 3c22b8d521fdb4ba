// What a back end is given to merge. The C compiler and nvcc both read this file.
#ifndef GPUPRIM_KERNELS_COMMON_MERGE_JOB_H
#define GPUPRIM_KERNELS_COMMON_MERGE_JOB_H

#include <stdint.h>

#include "common/fault.h"
#include "common/order.h"
#include "common/workspace.h"

enum { GP_MAX_MERGED_COLUMNS = 16 };

// The first column holds the keys. No output overlaps an input.
typedef struct {
  gp_order order;
  int64_t a_length, b_length;
  gp_fault_channel faults;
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
