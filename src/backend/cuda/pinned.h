// A pool of pinned host memory, which transfers need in order not to wait. Pinning is slow and
// unpinning waits for the whole GPU, so buffers are kept until gp.trim.
#ifndef GPUPRIM_CUDA_PINNED_H
#define GPUPRIM_CUDA_PINNED_H

#include <pthread.h>

#include "backend/cuda/driver.h"

struct gp_gpu;

typedef struct gp_pinned {
  void *data;
  size_t bytes;
  CUevent used;    // to be recorded after each transfer: the buffer is not reused before that
  void *bound_for; // where a queued download goes on to, and its size
  size_t bound_bytes;
  struct gp_gpu *gpu;
  struct gp_pinned *next;
} gp_pinned;

// A shelf holds the idle buffers up to one power of two, the oldest first.
typedef struct {
  pthread_mutex_t lock;
  struct gp_shelf {
    gp_pinned *first, *last;
    size_t bytes;
  } shelf[64];
} gp_pinned_pool;

// The GPU's context must be current for these two.
bool gp_take_pinned(struct gp_gpu *gpu, size_t bytes, gp_pinned **buffer);
void gp_trim_pinned(struct gp_gpu *gpu);

void gp_return_pinned(void *buffer);
size_t gp_idle_pinned_bytes(struct gp_gpu *gpu);

#endif
