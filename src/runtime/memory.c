// Counts the bytes in use around the back ends' allocators.
#include "runtime/memory.h"

#include <inttypes.h>

#include "base/error.h"

bool gp_check_memory_limit(const gp_context *context, size_t bytes) {
  size_t in_use = context->stats.bytes_in_use + context->bytes_recorded;
  return in_use + bytes <= context->memory_limit ||
         gp_fail_memory("out of memory: %zu bytes on top of %zu in use would pass the limit of %zu",
                        bytes, in_use, context->memory_limit);
}

bool gp_allocate(gp_stream *stream, gp_type type, int64_t count, void **data) {
  gp_context *context = stream->device->context;
  *data = NULL;
  if (count == 0) return true;
  if (count > GP_MAX_LENGTH) {
    return gp_fail("out of memory: %" PRId64 " elements are more than any device holds", count);
  }
  size_t bytes = gp_bytes_of(type, count);
  if (!gp_check_memory_limit(context, bytes) ||
      !stream->device->backend->allocate(stream, bytes, data))
    return false;
  context->stats.bytes_in_use += bytes;
  return true;
}

void gp_deallocate(gp_stream *stream, void *data, size_t bytes) {
  if (!data) return;
  stream->device->backend->release(stream, data, bytes);
  stream->device->context->stats.bytes_in_use -= bytes;
}
