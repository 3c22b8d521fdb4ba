#include "core/transfer.h"

#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/read_cache.h"

bool gp_upload(gp_stream *stream, gp_span to, const void *from) {
  const gp_device *device = stream->device;
  if (to.length == 0) return true;
  device->context->stats.transfers += !device->backend->is_host;
  return gp_claim_for_writing(to.vector, stream) &&
         device->backend->upload(stream, gp_span_data(to), from, gp_span_bytes(to));
}

bool gp_download(gp_stream *stream, gp_span from, void *to) {
  gp_device *device = stream->device;
  if (from.length == 0) return true;
  device->context->stats.transfers += !device->backend->is_host;
  return gp_claim_for_reading(from.vector, stream) &&
         device->backend->download(stream, to, gp_span_data(from), gp_span_bytes(from)) &&
         gp_check_faults(device, from.vector->written_by);
}

bool gp_copy_bytes(gp_stream *stream, gp_span to, gp_span from) {
  if (to.length == 0) return true;
  stream->device->context->stats.launches++;
  return gp_claim_for_reading(from.vector, stream) && gp_claim_for_writing(to.vector, stream) &&
         stream->device->backend->copy(stream, gp_span_data(to), gp_span_data(from),
                                       gp_span_bytes(to));
}

static bool copy_from_any_device(gp_stream *stream, gp_span to, gp_span from) {
  const gp_device *source = gp_device_of(from.vector);
  if (source == stream->device || to.length == 0) return gp_copy_bytes(stream, to, from);
  if (source->backend->is_host) return gp_upload(stream, to, gp_span_data(from));
  if (stream->device->backend->is_host)
    return gp_download(from.vector->stream, from, gp_span_data(to));
  void *staged = malloc(gp_span_bytes(from));
  if (!staged) return gp_fail_host_memory();
  bool copied = gp_download(from.vector->stream, from, staged) && gp_upload(stream, to, staged);
  free(staged);
  return copied;
}

bool gp_clone(gp_stream *stream, gp_vector *clone, gp_span from) {
  if (!gp_new_vector(clone, stream, from.vector->type, from.length)) return false;
  if (copy_from_any_device(stream, gp_whole(clone), from)) return true;
  gp_free_vector(clone);
  return false;
}

bool gp_clear(gp_stream *stream, gp_span span) {
  if (span.length == 0) return true;
  stream->device->context->stats.launches++;
  return gp_claim_for_writing(span.vector, stream) &&
         stream->device->backend->clear(stream, gp_span_data(span), gp_span_bytes(span));
}

bool gp_read_element(gp_vector *vector, int64_t index, gp_literal *element) {
  bool is_host = gp_device_of(vector)->backend->is_host;
  const void *bytes =
      is_host ? gp_span_data((gp_span){vector, index, 1, 0}) : gp_cached_element(vector, index);
  if (!bytes) {
    if (!gp_cache_element(vector, index)) return false;
    bytes = gp_cached_element(vector, index);
  }
  *element = gp_literal_from(vector->type, bytes);
  return true;
}

bool gp_write_element(gp_stream *stream, gp_vector *vector, int64_t index, gp_value value) {
  size_t size = gp_type_size(vector->type);
  // The read cache is updated instead of dropped, for loops that both read and write.
  if (!gp_hand_over(&vector->stream, stream) ||
      !stream->device->backend->poke(stream, gp_span_data((gp_span){vector, index, 1, 0}), value,
                                     size))
    return false;
  void *cached = gp_cached_element(vector, index);
  if (cached) memcpy(cached, &value, size);
  return true;
}
