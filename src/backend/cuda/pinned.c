// Keeps pinned buffers in a queue for each power of two, and reuses those whose transfers are done.
#include "backend/cuda/pinned.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/host_memory.h"

enum { SMALLEST_POWER = 12, LARGEST_WHOLE_POWER = 28, MAX_POLLS = 4 };

// If a queue holds this much and transfers are still using it, the next transfer waits for the
// oldest buffer instead of pinning more.
static const size_t MAX_BUSY_BYTES = (size_t)256 << 20;

static int power_above(size_t bytes) {
  int power = SMALLEST_POWER;
  while (((size_t)1 << power) < bytes) power++;
  return power;
}

// Sizes are rounded up to a power of two. Above 2^LARGEST_WHOLE_POWER that would waste too much, so
// they are rounded to a sixteenth of that power, and the buffers of one queue can differ in size.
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

static bool create(gp_pinned_pool *pool, size_t bytes, gp_pinned **created) {
  gp_pinned *buffer = malloc(sizeof *buffer);
  if (!buffer) return gp_fail_host_memory();
  *buffer = (gp_pinned){.bytes = size_for(bytes), .pool = pool};
  if (!GP_CU(cuEventCreate, &buffer->used, CU_EVENT_DISABLE_TIMING) || !pin(buffer)) {
    destroy(buffer);
    return false;
  }
  *created = buffer;
  return true;
}

static gp_pinned *take_first(gp_pinned_queue *from) {
  gp_pinned *first = from->first;
  from->first = first->next;
  from->bytes -= first->bytes;
  return first;
}

static void put_last(gp_pinned_queue *onto, gp_pinned *buffer) {
  buffer->next = NULL;
  *(onto->first ? &onto->last->next : &onto->first) = buffer;
  onto->last = buffer;
  onto->bytes += buffer->bytes;
}

// Gives a buffer whose transfer is done; failing that, a busy one if the queue holds
// `max_busy_bytes`; else NULL. A busy buffer goes to the back, so that one stalled stream does not
// hide the other streams' buffers.
static gp_pinned *take_reusable(gp_pinned_queue *from, size_t max_busy_bytes) {
  for (int k = 0; from->first && k < MAX_POLLS; k++) {
    gp_pinned *first = take_first(from);
    if (gp_cu.cuEventQuery(first->used) != CUDA_ERROR_NOT_READY) return first;
    put_last(from, first);
  }
  return from->first && from->bytes >= max_busy_bytes ? take_first(from) : NULL;
}

static bool take(gp_pinned_pool *pool, size_t bytes, size_t max_busy_bytes, gp_pinned **buffer) {
  pthread_mutex_lock(&pool->lock);
  gp_pinned *found = take_reusable(&pool->queue[power_above(bytes)], max_busy_bytes);
  pthread_mutex_unlock(&pool->lock);
  if (found && !GP_CU(cuEventSynchronize, found->used)) {
    destroy(found);
    return false;
  }
  if (found && found->bytes >= bytes) {
    *buffer = found;
    return true;
  }
  if (found) destroy(found); // too small: so a queue settles at the largest size asked of it
  return create(pool, bytes, buffer);
}

// If no more memory can be pinned, the second try waits for a buffer that is in use.
bool gp_take_pinned(gp_pinned_pool *pool, size_t bytes, gp_pinned **buffer) {
  return take(pool, bytes, MAX_BUSY_BYTES, buffer) ||
         (gp_last_error()->out_of_memory && take(pool, bytes, 0, buffer));
}

void gp_return_pinned(void *returned) {
  gp_pinned *buffer = returned;
  if (!gp_check_process()) { // after a fork, the lock may be held for ever
    free(buffer);
    return;
  }
  gp_pinned_pool *pool = buffer->pool;
  pthread_mutex_lock(&pool->lock);
  put_last(&pool->queue[power_above(buffer->bytes)], buffer);
  pthread_mutex_unlock(&pool->lock);
}

void gp_trim_pinned(gp_pinned_pool *pool) {
  gp_pinned_queue taken = {0};
  pthread_mutex_lock(&pool->lock);
  for (int k = 0; k < GP_PINNED_SIZE_CLASSES; k++) {
    while (pool->queue[k].first) put_last(&taken, take_first(&pool->queue[k]));
  }
  pthread_mutex_unlock(&pool->lock);
  while (taken.first) {
    (void)gp_cu.cuEventSynchronize(taken.first->used);
    destroy(take_first(&taken));
  }
}

size_t gp_idle_pinned_bytes(gp_pinned_pool *pool) {
  size_t bytes = 0;
  pthread_mutex_lock(&pool->lock);
  for (int k = 0; k < GP_PINNED_SIZE_CLASSES; k++) bytes += pool->queue[k].bytes;
  pthread_mutex_unlock(&pool->lock);
  return bytes;
}
