// Grows scratch memory on demand, gives it its first contents, and counts it for gp.stats.
#include "backend/cuda/scratch.h"

#include "backend/cuda/memory.h"

enum { SCRATCH_STEP = 512 };

// A scan marks each word that it publishes with an epoch, a number that grows by 1 with each
// launch, so that it can tell new words from old. Epochs start just short of wrapping around, so
// that every program and test crosses the wrap.
static const unsigned FIRST_EPOCH = 0xFFFFFFF8U;

static void release_scratch(gp_stream *stream, gp_scratch *scratch) {
  if (scratch->data) gp_cuda_release(stream, scratch->data, scratch->bytes);
  stream->device->context->stats.bytes_scratch -= scratch->bytes;
  *scratch = (gp_scratch){0};
}

void gp_release_scratches(gp_stream *stream, gp_scratches *scratches) {
  release_scratch(stream, &scratches->scan);
  release_scratch(stream, &scratches->reduce);
  release_scratch(stream, &scratches->stop_flag);
}

bool gp_reserve_scratch(gp_stream *stream, gp_scratch *scratch, size_t bytes) {
  if (bytes <= scratch->bytes) return true;
  release_scratch(stream, scratch);
  bytes = (bytes + SCRATCH_STEP - 1) / SCRATCH_STEP * SCRATCH_STEP;
  void *data;
  if (!gp_cuda_allocate(stream, bytes, &data)) return false;
  *scratch = (gp_scratch){data, bytes};
  stream->device->context->stats.bytes_scratch += bytes;
  // The first word counts the tiles that a scan has claimed, or a reduction's finished blocks.
  if (gp_set_words(stream, data, FIRST_EPOCH, bytes / 4) && gp_set_words(stream, data, 0, 1))
    return true;
  release_scratch(stream, scratch);
  return false;
}

// The scratches go first, since releasing them may add to the cache.
void gp_release_idle_memory(gp_stream *stream) {
  gp_release_scratches(stream, &gp_cuda_stream_of(stream)->scratches);
  gp_empty_allocation_cache(stream);
}
