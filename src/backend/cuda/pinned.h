// A pool of pinned (page-locked) host memory, without which a transfer cannot be asynchronous.
// Pinning is slow and unpinning waits for the whole GPU, so buffers are kept until gp.trim.
#ifndef GPUPRIM_BACKEND_CUDA_PINNED_H
#define GPUPRIM_BACKEND_CUDA_PINNED_H

#include <pthread.h>

#include "backend/cuda/driver.h"

typedef struct gp_pinned gp_pinned;

// A queue of the returned buffers of one size class, the oldest first.
typedef struct {
  gp_pinned *first, *last;
  size_t bytes;
} gp_pinned_queue;

enum { GP_PINNED_SIZE_CLASSES = 64 };

// Lua states on several threads may share a pool.
typedef struct {
  pthread_mutex_t lock;
  gp_pinned_queue queue[GP_PINNED_SIZE_CLASSES]; // queue k is for sizes up to 2^k bytes
} gp_pinned_pool;

struct gp_pinned {
  void *data;
  size_t bytes;
  // The buffer's user records this after each transfer. The buffer can then be returned at once,
  // since the pool does not hand it out again before the event is reached.
  CUevent used;
  // For a queued download: where the host copies the bytes once they have arrived, and how many.
  void *destination;
  size_t destination_bytes;
  gp_pinned_pool *pool;
  gp_pinned *next; // in its queue
};

// Gives a buffer of at least `bytes`. The context of the pool's GPU must be current.
bool gp_take_pinned(gp_pinned_pool *pool, size_t bytes, gp_pinned **buffer);

// Puts a gp_pinned back in its pool. It can serve as a gp_deleter, on any thread.
void gp_return_pinned(void *buffer);

// Frees the returned buffers, once their transfers are done. The context must be current.
void gp_trim_pinned(gp_pinned_pool *pool);

// The total size of the returned buffers.
size_t gp_idle_pinned_bytes(gp_pinned_pool *pool);

#endif
