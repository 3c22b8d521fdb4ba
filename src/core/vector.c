#include "core/vector.h"

#include <inttypes.h>

#include "core/error.h"
#include "core/read_cache.h"

static bool allocate(gp_stream *stream, gp_type type, int64_t count, void **data) {
  gp_context *context = stream->device->context;
  *data = NULL;
  if (count == 0) return true;
  if (count > GP_MAX_LENGTH) {
    return gp_fail("out of memory: %" PRId64 " elements are more than any device holds", count);
  }
  size_t bytes = gp_bytes_of(type, count), in_use = context->stats.bytes_in_use;
  if (in_use + bytes > context->memory_limit) {
    return gp_fail_memory(
        "out of memory: %zu bytes on top of %zu in use would pass the limit of %zu", bytes, in_use,
        context->memory_limit);
  }
  if (!stream->device->backend->allocate(stream, bytes, data)) return false;
  context->stats.bytes_in_use += bytes;
  return true;
}

static void release(gp_stream *stream, gp_type type, int64_t count, void *data) {
  if (!data) return;
  stream->device->backend->release(stream, data, gp_bytes_of(type, count));
  stream->device->context->stats.bytes_in_use -= gp_bytes_of(type, count);
}

bool gp_new_vector(gp_vector *vector, gp_stream *stream, gp_type type, int64_t length) {
  void *data;
  if (!allocate(stream, type, length, &data)) return false;
  *vector = (gp_vector){.type = type, .data = data, .length = length, .capacity = length};
  return gp_hand_over(&vector->stream, stream);
}

void gp_free_vector(gp_vector *vector) {
  if (!vector->stream) return;
  gp_drop_read_cache(vector);
  release(vector->stream, vector->type, vector->capacity, vector->data);
  gp_release_stream(vector->stream);
  *vector = (gp_vector){0};
}

bool gp_set_capacity(gp_vector *vector, gp_stream *stream, int64_t capacity) {
  if (capacity == vector->capacity) return true;
  void *data;
  if (!gp_claim_for_writing(vector, stream) || !allocate(stream, vector->type, capacity, &data))
    return false;
  if (vector->length > 0) {
    if (!stream->device->backend->copy(stream, data, vector->data,
                                       gp_span_bytes(gp_whole(vector)))) {
      release(stream, vector->type, capacity, data);
      return false;
    }
    stream->device->context->stats.launches++;
  }
  release(stream, vector->type, vector->capacity, vector->data);
  vector->data = data;
  vector->capacity = capacity;
  return true;
}

bool gp_make_room(gp_vector *vector, gp_stream *stream, int64_t length) {
  if (length <= vector->capacity) return true;
  int64_t doubled = 2 * vector->capacity;
  // Spare room is a nicety, and must not be why memory runs out.
  return (doubled > length && gp_set_capacity(vector, stream, doubled)) ||
         gp_set_capacity(vector, stream, length);
}

bool gp_resolve(const gp_sequence *sequence, gp_span *span) {
  gp_vector *vector = sequence->vector;
  if (!vector) return gp_fail("the slice was freed");
  if (!vector->stream)
    return gp_fail(sequence->is_slice ? "the slice's vector was freed" : "the vector was freed");
  *span =
      sequence->is_slice ? (gp_span){vector, sequence->offset, sequence->length} : gp_whole(vector);
  if (span->offset + span->length <= vector->length) return true;
  return gp_fail("the slice %" PRId64 "..%" PRId64 " no longer fits its vector of length %" PRId64,
                 span->offset + 1, span->offset + span->length, vector->length);
}

bool gp_resolve_on(const gp_device *device, const gp_sequence *sequence, const char *argument,
                   gp_span *span) {
  if (!gp_resolve(sequence, span)) return gp_blame(argument);
  if (gp_device_of(span->vector) == device) return true;
  return gp_fail("argument '%s': devices are mixed: a vector is on %s, but the call runs on %s "
                 "(move it with :to)",
                 argument, gp_device_of(span->vector)->name, device->name);
}

bool gp_check_length(const char *argument, int64_t length, int64_t expected) {
  return length == expected ||
         gp_fail("argument '%s': wrong length: expected %" PRId64 ", got %" PRId64, argument,
                 expected, length);
}

bool gp_claim_for_reading(gp_vector *vector, gp_stream *stream) {
  return gp_hand_over(&vector->stream, stream);
}

bool gp_claim_for_writing(gp_vector *vector, gp_stream *stream) {
  gp_drop_read_cache(vector);
  return gp_hand_over(&vector->stream, stream);
}
