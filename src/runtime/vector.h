// Vectors: arrays of one element type that own their memory on a device.
#ifndef GPUPRIM_RUNTIME_VECTOR_H
#define GPUPRIM_RUNTIME_VECTOR_H

#include "runtime/buffer.h"

// All zeros is a valid vector that has been freed. A vector must not be moved, since its shared
// buffer points back at it.
typedef struct {
  gp_access_state access; // without a stream, the vector is freed
  gp_type type;
  bool uninitialized; // made with gp.uninitialized, so resize does not fill new elements either
  void *data;
  int64_t length, capacity;
  gp_shared_buffer *buffer; // NULL unless the memory is shared
} gp_vector;

static inline gp_stream *gp_stream_of(const gp_vector *vector) { return vector->access.stream; }
static inline gp_device *gp_device_of(const gp_vector *vector) {
  return vector->access.stream->device;
}
static inline bool gp_is_freed(const gp_vector *vector) { return !vector->access.stream; }

// Whether the host program has the memory too, and so may change the elements at any time.
static inline bool gp_is_shared_with_host(const gp_vector *vector) {
  return vector->buffer && (vector->buffer->is_foreign || vector->buffer->exports > 0);
}

// These allocate, and write nothing. In a recording, the first may reuse memory that earlier steps
// have freed, so each replay must write it before reading it. A persistent vector gets its own.
bool gp_new_vector(gp_vector *vector, gp_stream *stream, gp_type type, int64_t length);
bool gp_new_persistent_vector(gp_vector *vector, gp_stream *stream, gp_type type, int64_t length);

// Makes a vector of memory that is not the library's. After a failure the deleter is not called.
bool gp_wrap(gp_vector *vector, gp_stream *stream, gp_type type, void *data, int64_t length,
             gp_deleter deleter);

// Makes wrapped memory count towards the limit, for when a script has asked for it.
void gp_count_as_in_use(gp_vector *wrapped);

// Gives the vector a shared buffer, unless it has one.
bool gp_share(gp_vector *vector);

// Recordings refuse to run once a vector of theirs is freed. If it is only dropped, as by the
// collector, they go on with its memory.
void gp_free_vector(gp_vector *vector);
void gp_drop_vector(gp_vector *vector);

// Returns `is_written`. If a new vector could not be filled, it is freed,
// so the call can be retried.
static inline bool gp_free_unless(bool is_written, gp_vector *vector) {
  if (!is_written) gp_free_vector(vector);
  return is_written;
}

bool gp_check_resizable(const gp_vector *vector);

// Moves the elements to memory for exactly `capacity`, which is at least the length.
bool gp_set_capacity(gp_vector *vector, gp_stream *stream, int64_t capacity);

// Makes room for `length` elements. The capacity doubles, so appending takes
// amortised constant time.
bool gp_make_room(gp_vector *vector, gp_stream *stream, int64_t length);

// One of these must come before any work on a vector is issued. They order the stream after all
// earlier work on the vector. While recording they only note the use, and each replay orders its
// own stream.
bool gp_acquire_for_reading(gp_vector *vector, gp_stream *stream);
bool gp_acquire_for_writing(gp_vector *vector, gp_stream *stream);

// For a call that has seen that the vector is empty. No work then acquires it, yet an active
// recording must notice if it grows.
bool gp_note_empty(gp_vector *vector);

// Fails unless a vector's device is the call's.
bool gp_check_device(const gp_device *own, const gp_device *expected);

#endif
