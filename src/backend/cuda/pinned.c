#include "backend/cuda/pinned.h"

#include <stdlib.h>

#include "backend/cuda/gpu.h"
#include "base/error.h"
#include "base/host_memory.h"

enum { SMALLEST_POWER = 12, LARGEST_WHOLE_POWER = 28, MAX_POLLS = 4 };

// With this much on a shelf that transfers are still using, the next waits for the oldest.
static const size_t MAX_BUSY_BYTES = (size_t)256 << 20;

typedef struct gp_shelf shelf;

static int power_above(size_t bytes) {
  int power = SMALLEST_POWER;
  while (((size_t)1 << power) < bytes) power++;
  return power;
}

// Huge buffers come in steps of a sixteenth of their power. All others of a shelf have one size.
static size_t size_for(size_t bytes) {
  int power = power_above(bytes);
  size_t step = (size_t)1 << (power > LARGEST_WHOLE_POWER ? power - 4 : power);
  return (bytes + step - 1) / step * step;
}

static void destroy(gp_pinned *buffer) {
  if (buffer->data) (void)gp_cu.cuMemFreeHost(buffer->data);
  if (buffer->used) (void)gp_cu.cuEventDestroy(buffer->used);
  free(buffer);
}

static bool pin(gp_pinned *buffer) {
  if (gp_fits_in_host_memory(buffer->bytes)) {
    void *data;
    if (GP_CU(cuMemHostAlloc, &data, buffer->bytes, CU_MEMHOSTALLOC_DEVICEMAP)) {
      buffer->data = data;
      return true;
    }
    if (!gp_last_error()->out_of_memory) return false;
  }
  return gp_fail_memory("out of memory: the host cannot pin %zu bytes", buffer->bytes);
}

static bool create(gp_gpu *gpu, size_t bytes, gp_pinned **created) {
  gp_pinned *buffer = malloc(sizeof *buffer);
  if (!buffer) return gp_fail_host_memory();
  *buffer = (gp_pinned){.bytes = size_for(bytes), .gpu = gpu};
  if (!GP_CU(cuEventCreate, &buffer->used, CU_EVENT_DISABLE_TIMING) || !pin(buffer)) {
    destroy(buffer);
    return false;
  }
  *created = buffer;
  return true;
}

static gp_pinned *take_first(shelf *from) {
  gp_pinned *first = from->first;
  from->first = first->next;
  from->bytes -= first->bytes;
  return first;
}

static void put_last(shelf *onto, gp_pinned *buffer) {
  buffer->next = NULL;
  *(onto->first ? &onto->last->next : &onto->first) = buffer;
  onto->last = buffer;
  onto->bytes += buffer->bytes;
}

// A busy buffer goes to the back, so that one stalled stream does not hide the others' buffers.
static gp_pinned *take_reusable(shelf *from, size_t max_busy_bytes) {
  for (int k = 0; from->first && k < MAX_POLLS; k++) {
    gp_pinned *first = take_first(from);
    if (gp_cu.cuEventQuery(first->used) != CUDA_ERROR_NOT_READY) return first;
    put_last(from, first);
  }
  return from->first && from->bytes >= max_busy_bytes ? take_first(from) : NULL;
}

static bool take(gp_gpu *gpu, size_t bytes, size_t max_busy_bytes, gp_pinned **buffer) {
  pthread_mutex_lock(&gpu->pinned.lock);
  gp_pinned *found = take_reusable(&gpu->pinned.shelf[power_above(bytes)], max_busy_bytes);
  pthread_mutex_unlock(&gpu->pinned.lock);
  if (found && !GP_CU(cuEventSynchronize, found->used)) {
    destroy(found);
    return false;
  }
  if (found && found->bytes >= bytes) {
    *buffer = found;
    return true;
  }
  if (found) destroy(found); // so that a shelf settles at its largest size
  return create(gpu, bytes, buffer);
}

// When no more can be pinned, it waits for a buffer that is in use.
bool gp_take_pinned(gp_gpu *gpu, size_t bytes, gp_pinned **buffer) {
  return take(gpu, bytes, MAX_BUSY_BYTES, buffer) ||
         (gp_last_error()->out_of_memory && take(gpu, bytes, 0, buffer));
}

void gp_return_pinned(void *returned) {
  gp_pinned *buffer = returned;
  if (!gp_check_process()) { // after a fork, the lock may be held for ever
    free(buffer);
    return;
  }
  gp_pinned_pool *pool = &buffer->gpu->pinned;
  pthread_mutex_lock(&pool->lock);
  put_last(&pool->shelf[power_above(buffer->bytes)], buffer);
  pthread_mutex_unlock(&pool->lock);
}

#define EACH_SHELF(pool, at)                                                                       \
  for (shelf *at = (pool).shelf; at < (pool).shelf + sizeof(pool).shelf / sizeof *at; at++)

void gp_trim_pinned(gp_gpu *gpu) {
  shelf taken = {0};
  pthread_mutex_lock(&gpu->pinned.lock);
  EACH_SHELF (gpu->pinned, each) {
    while (each->first) put_last(&taken, take_first(each));
  }
  pthread_mutex_unlock(&gpu->pinned.lock);
  while (taken.first) {
    (void)gp_cu.cuEventSynchronize(taken.first->used);
    destroy(take_first(&taken));
  }
}

size_t gp_idle_pinned_bytes(gp_gpu *gpu) {
  size_t bytes = 0;
  pthread_mutex_lock(&gpu->pinned.lock);
  EACH_SHELF (gpu->pinned, each) {
    bytes += each->bytes;
  }
  pthread_mutex_unlock(&gpu->pinned.lock);
  return bytes;
}
