// Temporary memory for a job whose kernels are compiled ahead of time.
#ifndef GPUPRIM_KERNELS_COMMON_WORKSPACE_H
#define GPUPRIM_KERNELS_COMMON_WORKSPACE_H

#include <stddef.h>

// If `data` is NULL, the back end runs nothing and only sets `bytes`.
typedef struct {
  void *data;
  size_t bytes;
} gp_workspace;

static inline size_t gp_aligned_for_workspace(size_t bytes) { return (bytes + 255) / 256 * 256; }

#endif
