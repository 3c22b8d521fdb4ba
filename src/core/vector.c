#include "core/vector.h"

#include <inttypes.h>
#include <stdlib.h>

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

bool gp_check_fit(int64_t offset, int64_t length, int64_t whole_length) {
  return offset + length <= whole_length ||
         gp_fail("the slice %" PRId64 "..%" PRId64 " no longer fits within %" PRId64 " elements",
                 offset + 1, offset + length, whole_length);
}

bool gp_resolve(const gp_sequence *sequence, gp_span *span) {
  gp_vector *vector = sequence->vector;
  if (sequence->view) return gp_fail("expected a vector, got a view; clone makes a vector of it");
  if (!vector) return gp_fail("the slice or view was freed");
  if (!vector->stream)
    return gp_fail(sequence->is_slice ? "the slice's vector was freed" : "the vector was freed");
  *span = sequence->is_slice ? (gp_span){vector, sequence->offset, sequence->length, 0}
                             : gp_whole(vector);
  return gp_check_fit(span->offset, span->length, vector->length);
}

bool gp_check_device(const gp_device *own, const gp_device *expected) {
  return own == expected ||
         gp_fail("devices are mixed: a vector is on %s, but the call runs on %s (move it with :to)",
                 own->name, expected->name);
}

gp_span gp_extent_of(gp_span span) {
  int64_t reach = span.length > 0 ? (span.length - 1) * gp_step_of(span) : 0;
  if (span.length > 0) span.length = llabs(reach) + 1;
  return (gp_span){span.vector, reach < 0 ? span.offset + reach : span.offset, span.length, 0};
}

bool gp_overlap(gp_span a, gp_span b) {
  if (a.vector != b.vector || !a.vector || a.length == 0 || b.length == 0) return false;
  gp_span x = gp_extent_of(a), y = gp_extent_of(b);
  if (x.offset >= y.offset + y.length || y.offset >= x.offset + x.length) return false;
  // They can only meet if their starts differ by a multiple of the steps' greatest common divisor.
  int64_t divisor = gp_step_of(a);
  for (int64_t other = gp_step_of(b); other != 0;) {
    int64_t rest = divisor % other;
    divisor = other;
    other = rest;
  }
  return divisor == 0 || (a.offset - b.offset) % divisor == 0;
}

bool gp_check_apart(const gp_span *span, int count) {
  for (int k = 1; k < count; k++) {
    for (int earlier = 0; earlier < k; earlier++) {
      if (gp_overlap(span[earlier], span[k])) return gp_fail("two ranges that are written overlap");
    }
  }
  return true;
}

bool gp_check_length(const char *argument, int64_t length, int64_t expected) {
  return length == expected ||
         gp_fail("argument '%s': wrong length: expected %" PRId64 ", got %" PRId64, argument,
                 expected, length);
}

bool gp_claim_for_reading(gp_vector *vector, gp_stream *stream) {
  return gp_hand_over(&vector->stream, stream);
}

bool gp_move_to_idle_stream(gp_vector *vector) {
  gp_stream *idle;
  if (!gp_idle_stream(gp_device_of(vector), &idle)) return false;
  idle->references++;
  gp_release_stream(vector->stream);
  vector->stream = idle;
  return true;
}

bool gp_claim_for_writing(gp_vector *vector, gp_stream *stream) {
  vector->written_by = stream->device->serial;
  gp_drop_read_cache(vector);
  return gp_hand_over(&vector->stream, stream);
}
