#include "runtime/vector.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "runtime/read_cache.h"
#include "runtime/recording.h"

bool gp_check_memory_limit(const gp_context *context, size_t bytes) {
  size_t in_use = context->stats.bytes_in_use + context->bytes_recorded;
  return in_use + bytes <= context->memory_limit ||
         gp_fail_memory("out of memory: %zu bytes on top of %zu in use would pass the limit of %zu",
                        bytes, in_use, context->memory_limit);
}

static bool allocate(gp_stream *stream, gp_type type, int64_t count, void **data) {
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

static void release(gp_stream *stream, gp_type type, int64_t count, void *data) {
  if (!data) return;
  stream->device->backend->release(stream, data, gp_bytes_of(type, count));
  stream->device->context->stats.bytes_in_use -= gp_bytes_of(type, count);
}

bool gp_new_persistent_vector(gp_vector *vector, gp_stream *stream, gp_type type, int64_t length) {
  void *data;
  if (!allocate(stream, type, length, &data)) return false;
  *vector = (gp_vector){.type = type, .data = data, .length = length, .capacity = length};
  (void)gp_switch_stream(&vector->stream, stream); // there is no earlier one to follow
  gp_recording *recording = gp_active_recording(stream->device->context);
  if (!recording || gp_record_vector(recording, vector, GP_HOLD_MADE)) return true;
  gp_free_vector(vector);
  return false;
}

bool gp_new_vector(gp_vector *vector, gp_stream *stream, gp_type type, int64_t length) {
  gp_context *context = stream->device->context;
  return (gp_active_recording(context) &&
          gp_reuse_spare(context->watchers.recorder, vector, stream->device, type, length)) ||
         gp_new_persistent_vector(vector, stream, type, length);
}

static void let_go_of_memory(gp_vector *vector, gp_block_state state) {
  if (vector->block) {
    gp_leave_block(vector, gp_keep_as_spare(vector, state) ? GP_INTACT : state);
  } else {
    release(vector->stream, vector->type, vector->capacity, vector->data);
  }
}

static void end_vector(gp_vector *vector, gp_block_state state) {
  if (!vector->stream) return;
  gp_drop_read_cache(vector);
  let_go_of_memory(vector, state);
  gp_release_stream(vector->stream);
  *vector = (gp_vector){0};
}

void gp_free_vector(gp_vector *vector) { end_vector(vector, GP_FREED); }
void gp_drop_vector(gp_vector *vector) { end_vector(vector, GP_INTACT); }

bool gp_check_resizable(const gp_vector *vector) {
  return gp_refuse_while_recording(gp_device_of(vector)->context, "a vector cannot be resized") &&
         (!gp_is_shared_with_host(vector) ||
          gp_fail("a vector cannot be resized while it shares its memory with the host"));
}

bool gp_set_capacity(gp_vector *vector, gp_stream *stream, int64_t capacity) {
  if (capacity == vector->capacity) return true;
  void *data;
  if (!gp_acquire_for_writing(vector, stream) || !allocate(stream, vector->type, capacity, &data))
    return false;
  gp_command copy = {GP_COPY, data, gp_span_bytes(gp_whole(vector)), .from = vector->data};
  if (vector->length > 0 && !gp_perform(stream, &copy)) {
    release(stream, vector->type, capacity, data);
    return false;
  }
  let_go_of_memory(vector, GP_RESIZED);
  vector->data = data;
  vector->capacity = capacity;
  return true;
}

bool gp_make_room(gp_vector *vector, gp_stream *stream, int64_t length) {
  if (length <= vector->capacity) return true;
  int64_t doubled = 2 * vector->capacity;
  // Spare room is a nicety, and must not be why memory runs out.
  if (doubled > length && gp_set_capacity(vector, stream, doubled)) return true;
  return (doubled <= length || gp_last_error()->out_of_memory) &&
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
  // No work claims an empty vector, yet a recording must notice if it grows.
  gp_recording *recording =
      vector->length == 0 ? gp_active_recording(gp_device_of(vector)->context) : NULL;
  return gp_check_fit(span->offset, span->length, vector->length) &&
         (!recording || gp_record_vector(recording, vector, GP_HOLD_MEASURED));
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

static bool share_bytes(gp_span a, gp_span b) {
  uintptr_t x = (uintptr_t)gp_span_data(a), y = (uintptr_t)gp_span_data(b);
  return x < y + gp_span_bytes(b) && y < x + gp_span_bytes(a);
}

bool gp_spans_meet(gp_span a, gp_span b) {
  gp_span x = gp_extent_of(a), y = gp_extent_of(b);
  if (a.vector != b.vector) return share_bytes(x, y);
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

bool gp_check_disjoint(const gp_span *span, int count) {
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

bool gp_acquire_for_reading(gp_vector *vector, gp_stream *stream) {
  gp_recording *recording = gp_active_recording(stream->device->context);
  return recording ? gp_record_vector(recording, vector, GP_HOLD_READ)
                   : gp_await_arrivals(vector->block) && gp_switch_stream(&vector->stream, stream);
}

void gp_note_write(gp_vector *vector) {
  vector->written_by = gp_device_of(vector)->serial;
  if (vector->read_cache) gp_drop_read_cache(vector);
}

bool gp_acquire_for_writing(gp_vector *vector, gp_stream *stream) {
  gp_recording *recording = gp_active_recording(stream->device->context);
  if (recording) return gp_record_vector(recording, vector, GP_HOLD_WRITTEN);
  gp_note_write(vector);
  return gp_await_arrivals(vector->block) && gp_switch_stream(&vector->stream, stream);
}
