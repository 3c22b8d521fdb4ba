#include "backend/cpu/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "backend/cpu/evaluator.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/threads.h"

enum { BYTES_PER_TASK = 1 << 20 };

static _Atomic size_t bytes_held; // by all Lua states

static size_t memory_size;

static void find_memory_size(void) { memory_size = gp_find_memory_size(); }

bool gp_fits_in_host_memory(size_t bytes) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (bytes < GP_HUGE_PAGE) return true;
  pthread_once(&once, find_memory_size);
  return bytes + atomic_load(&bytes_held) < memory_size;
}

bool gp_cpu_allocate(gp_stream *stream, size_t bytes, void **data) {
  // Without huge pages, a large new vector spends more time in page faults than in its kernel.
  bool is_large = bytes >= (size_t)2 * GP_HUGE_PAGE;
  if (!gp_fits_in_host_memory(bytes) ||
      posix_memalign(data, is_large ? GP_HUGE_PAGE : GP_CACHE_LINE, bytes) != 0) {
    return gp_fail_memory("out of memory: %s cannot provide %zu bytes", stream->device->name,
                          bytes);
  }
  if (is_large) (void)madvise(*data, bytes, MADV_HUGEPAGE);
  atomic_fetch_add(&bytes_held, bytes);
  return true;
}

void gp_cpu_release(gp_stream *stream, void *data, size_t bytes) {
  (void)stream;
  atomic_fetch_sub(&bytes_held, bytes);
  free(data);
}

typedef struct {
  char *to;
  const char *from; // NULL for zeros
  size_t bytes;
} move;

static void move_piece(void *data, int worker, int64_t piece) {
  (void)worker;
  const move *whole = data;
  size_t first = (size_t)piece * BYTES_PER_TASK, rest = whole->bytes - first;
  size_t bytes = rest < BYTES_PER_TASK ? rest : BYTES_PER_TASK;
  if (whole->from) {
    memcpy(whole->to + first, whole->from + first, bytes);
  } else {
    memset(whole->to + first, 0, bytes);
  }
}

bool gp_cpu_copy(gp_stream *stream, void *to, const void *from, size_t bytes) {
  (void)stream;
  int64_t pieces = (int64_t)((bytes + BYTES_PER_TASK - 1) / BYTES_PER_TASK);
  gp_run_tasks(move_piece, &(move){to, from, bytes}, gp_workers_for(pieces), pieces);
  return true;
}

bool gp_cpu_clear(gp_stream *stream, void *to, size_t bytes) {
  return gp_cpu_copy(stream, to, NULL, bytes);
}
