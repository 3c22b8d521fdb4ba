// Creates, resizes and frees vectors, and tells an active recording how each is used.
#include "runtime/vector.h"

#include <stdlib.h>

#include "base/error.h"
#include "runtime/execute.h"
#include "runtime/memory.h"
#include "runtime/recording.h"
#include "runtime/stream.h"

bool gp_share(gp_vector *vector) {
  if (vector->buffer) return true;
  vector->buffer = malloc(sizeof *vector->buffer);
  if (!vector->buffer) return gp_fail_host_memory();
  *vector->buffer = (gp_shared_buffer){.owner = &vector->access,
                                       .data = vector->data,
                                       .bytes = gp_bytes_of(vector->type, vector->capacity),
                                       .is_in_use = true};
  return true;
}

static bool record_use(gp_recording *recording, gp_vector *vector, unsigned uses) {
  return gp_share(vector) &&
         gp_record_buffer(recording, vector->buffer, gp_device_of(vector), uses);
}

static gp_vector vector_of(gp_type type, void *data, int64_t length) {
  return (gp_vector){.type = type, .data = data, .length = length, .capacity = length};
}

bool gp_new_persistent_vector(gp_vector *vector, gp_stream *stream, gp_type type, int64_t length) {
  void *data;
  if (!gp_allocate(stream, type, length, &data)) return false;
  *vector = vector_of(type, data, length);
  (void)gp_switch_stream(&vector->access.stream, stream); // from NULL, it cannot fail
  gp_recording *recording = gp_active_recording(stream->device->context);
  return !recording || gp_free_unless(record_use(recording, vector, GP_USE_CREATED), vector);
}

bool gp_new_vector(gp_vector *vector, gp_stream *stream, gp_type type, int64_t length) {
  gp_context *context = stream->device->context;
  gp_shared_buffer *reused =
      gp_active_recording(context) && length <= GP_MAX_LENGTH
          ? gp_take_reusable(context->recorder, stream->device, gp_bytes_of(type, length))
          : NULL;
  if (!reused) return gp_new_persistent_vector(vector, stream, type, length);
  *vector = vector_of(type, reused->data, length);
  vector->buffer = reused;
  vector->access.stream = reused->stream;
  reused->owner = &vector->access;
  reused->stream = NULL;
  return true;
}

bool gp_wrap(gp_vector *vector, gp_stream *stream, gp_type type, void *data, int64_t length,
             gp_deleter deleter) {
  *vector = vector_of(type, data, length);
  if (!gp_share(vector)) {
    *vector = (gp_vector){0};
    return false;
  }
  gp_shared_buffer *buffer = vector->buffer;
  buffer->is_foreign = true;
  buffer->is_in_use = false;
  buffer->deleter = deleter;
  stream->device->context->bytes_wrapped += buffer->bytes;
  return gp_switch_stream(&vector->access.stream, stream);
}

void gp_count_as_in_use(gp_vector *wrapped) {
  gp_context *context = gp_device_of(wrapped)->context;
  context->bytes_wrapped -= wrapped->buffer->bytes;
  context->stats.bytes_in_use += wrapped->buffer->bytes;
  wrapped->buffer->is_in_use = true;
}

// Whether the recording being made keeps the memory as that of a temporary vector. An uninitialized
// vector that is collected, and not freed, does not count as temporary: it may carry its elements
// from one replay to the next.
static bool keep_for_reuse(const gp_vector *vector, gp_buffer_state state) {
  gp_recorder *recorder = gp_device_of(vector)->context->recorder;
  if (state == GP_RESIZED || (state == GP_INTACT && vector->uninitialized)) return false;
  return recorder && gp_offer_for_reuse(recorder, vector->buffer);
}

static void let_go_of_memory(gp_vector *vector, gp_buffer_state state) {
  gp_shared_buffer *buffer = vector->buffer;
  if (!buffer) {
    gp_deallocate(gp_stream_of(vector), vector->data, gp_bytes_of(vector->type, vector->capacity));
    return;
  }
  if (keep_for_reuse(vector, state)) state = GP_INTACT;
  vector->buffer = NULL;
  gp_disown_buffer(buffer, state);
}

static void end_vector(gp_vector *vector, gp_buffer_state state) {
  if (gp_is_freed(vector)) return;
  gp_drop_read_cache(&vector->access.read_cache);
  let_go_of_memory(vector, state);
  gp_release_stream(gp_stream_of(vector));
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
  if (!gp_acquire_for_writing(vector, stream) ||
      !gp_allocate(stream, vector->type, capacity, &data))
    return false;
  gp_command copy = {GP_COPY, data, gp_bytes_of(vector->type, vector->length),
                     .from = vector->data};
  if (vector->length > 0 && !gp_execute(stream, &copy)) {
    gp_deallocate(stream, data, gp_bytes_of(vector->type, capacity));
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
  // If there is no memory for twice the capacity, just enough will do.
  if (doubled > length && gp_set_capacity(vector, stream, doubled)) return true;
  return (doubled <= length || gp_last_error()->out_of_memory) &&
         gp_set_capacity(vector, stream, length);
}

static bool follow_earlier_work(gp_vector *vector, gp_stream *stream) {
  return gp_await_downloads(vector->buffer) && gp_switch_stream(&vector->access.stream, stream);
}

bool gp_acquire_for_reading(gp_vector *vector, gp_stream *stream) {
  gp_recording *recording = gp_active_recording(stream->device->context);
  return recording ? record_use(recording, vector, GP_USE_READ)
                   : follow_earlier_work(vector, stream);
}

bool gp_acquire_for_writing(gp_vector *vector, gp_stream *stream) {
  gp_recording *recording = gp_active_recording(stream->device->context);
  if (recording) return record_use(recording, vector, GP_USE_WRITTEN);
  gp_note_write(&vector->access);
  return follow_earlier_work(vector, stream);
}

bool gp_note_empty(gp_vector *vector) {
  gp_recording *recording = gp_active_recording(gp_device_of(vector)->context);
  return !recording || record_use(recording, vector, GP_USE_MEASURED);
}

bool gp_check_device(const gp_device *own, const gp_device *expected) {
  return own == expected ||
         gp_fail("devices are mixed: a vector is on %s, but the call runs on %s (move it with :to)",
                 own->name, expected->name);
}
