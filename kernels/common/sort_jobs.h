// What a back end is given to sort or merge. The C compiler and nvcc both read this file.
#ifndef GPUPRIM_ORDERING_JOBS_H
#define GPUPRIM_ORDERING_JOBS_H

#include <stddef.h>
#include <stdint.h>

#include "common/order.h"

// Without `data`, a back end only says how many bytes the job needs.
typedef struct {
  void *data;
  size_t bytes;
} gp_workspace;

static inline size_t gp_aligned_for_workspace(size_t bytes) { return (bytes + 255) / 256 * 256; }

// Values have 4 or 8 bytes, or 0 if there are none. Keys alone may come from elsewhere.
typedef struct {
  gp_order order;
  int64_t length;
  size_t key_size, value_size;
  const void *unsorted_keys;
  void *keys, *values;
} gp_sort_job;

enum { GP_MAX_MERGED_COLUMNS = 16 };

// The first column holds the keys. No output overlaps an input.
typedef struct {
  gp_order order;
  int64_t a_length, b_length;
  volatile unsigned char *is_unsorted, *has_faulted; // flags in host memory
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

// These queue the job in the current context, and give NULL or the cause of a failure.
struct CUstream_st;
const char *gp_queue_sort(const gp_sort_job *job, gp_workspace *workspace,
                          struct CUstream_st *stream);
const char *gp_queue_merge(const gp_merge_job *job, gp_workspace *workspace,
                           struct CUstream_st *stream);

#ifdef __cplusplus
}
#endif

#endif
