// Vectors, which own device memory, and the sequences through which users name their elements.
#ifndef GPUPRIM_CORE_VECTOR_H
#define GPUPRIM_CORE_VECTOR_H

#include "core/stream.h"

// Far more than any device holds, and small enough that sizes in bytes cannot overflow.
#define GP_MAX_LENGTH (INT64_C(1) << 48)

// All zeros is a valid vector that has been freed.
typedef struct {
  // The last stream to touch it. Memory is released in that stream's order, so queued work needs no
  // reference to the vector.
  gp_stream *stream;
  gp_type type;
  bool uninitialized; // what resize does with a new tail by default
  void *data;
  int64_t length, capacity;
  struct gp_read_cache *read_cache;
} gp_vector;

// A whole vector, whatever its length becomes, or a slice of one.
typedef struct {
  gp_vector *vector; // NULL for a slice that was freed
  bool is_slice;
  int64_t offset, length;
} gp_sequence;

// Elements that are known to exist. Valid until control returns to Lua.
typedef struct {
  gp_vector *vector;
  int64_t offset, length;
} gp_span;

// Allocates and writes nothing.
bool gp_new_vector(gp_vector *vector, gp_stream *stream, gp_type type, int64_t length);
void gp_free_vector(gp_vector *vector);

// Moves the elements to memory for exactly `capacity`, which is at least the length.
bool gp_set_capacity(gp_vector *vector, gp_stream *stream, int64_t capacity);

// Makes room for `length` elements, in steps that amortise.
bool gp_make_room(gp_vector *vector, gp_stream *stream, int64_t length);

// Fails if the vector was freed or the slice no longer fits.
bool gp_resolve(const gp_sequence *sequence, gp_span *span);

// As gp_resolve, and fails unless the sequence is on `device`. Failures name the argument.
bool gp_resolve_on(const gp_device *device, const gp_sequence *sequence, const char *argument,
                   gp_span *span);

bool gp_check_length(const char *argument, int64_t length, int64_t expected);

// Orders the stream's next work after all earlier work on the vector.
bool gp_claim_for_reading(gp_vector *vector, gp_stream *stream);
bool gp_claim_for_writing(gp_vector *vector, gp_stream *stream);

static inline gp_device *gp_device_of(const gp_vector *vector) { return vector->stream->device; }
static inline gp_span gp_whole(gp_vector *vector) { return (gp_span){vector, 0, vector->length}; }
static inline size_t gp_span_bytes(gp_span span) {
  return gp_bytes_of(span.vector->type, span.length);
}

static inline void *gp_span_data(gp_span span) {
  return span.vector->data ? (char *)span.vector->data + gp_bytes_of(span.vector->type, span.offset)
                           : NULL;
}

static inline bool gp_overlap(gp_span a, gp_span b) {
  return a.vector == b.vector && a.length > 0 && b.length > 0 && a.offset < b.offset + b.length &&
         b.offset < a.offset + a.length;
}

#endif
