// Vectors, which own device memory, and the sequences through which users name their elements.
#ifndef GPUPRIM_CORE_VECTOR_H
#define GPUPRIM_CORE_VECTOR_H

#include "runtime/stream.h"

// All zeros is a valid vector that has been freed.
typedef struct {
  // The last stream to touch it. Memory is released in that stream's order, so queued work needs no
  // reference to the vector.
  gp_stream *stream;
  gp_type type;
  bool uninitialized; // what resize does with a new tail by default
  void *data;
  int64_t length, capacity;
  int64_t written_by; // no launch with a later serial number has a part in its elements
  struct gp_read_cache *read_cache;
  struct gp_block *block; // if the memory is shared
} gp_vector;

// A whole vector, whatever its length becomes; a slice of one; or a view. A slice or view that was
// freed has neither a vector nor a view.
typedef struct {
  gp_vector *vector;
  bool is_slice;
  int64_t offset, length;
  const struct gp_view *view;
} gp_sequence;

// Elements that are known to exist. Valid until control returns to Lua. Only kernels take a span
// whose elements are not neighbours.
typedef struct {
  gp_vector *vector;
  int64_t offset, length;
  int64_t skip; // the step from one element to the next, less 1
} gp_span;

// These allocate and write nothing. In a recording, the first may reuse what earlier steps have
// freed, so each replay must write it before reading it.
bool gp_new_vector(gp_vector *vector, gp_stream *stream, gp_type type, int64_t length);
bool gp_new_persistent_vector(gp_vector *vector, gp_stream *stream, gp_type type, int64_t length);

// Recordings go on with the memory of a vector that is abandoned, but not of one that is freed.
void gp_free_vector(gp_vector *vector);
void gp_drop_vector(gp_vector *vector);

// Gives back whether a new vector's elements were written. If not, it frees it for another try.
static inline bool gp_free_unless(bool is_written, gp_vector *vector) {
  if (!is_written) gp_free_vector(vector);
  return is_written;
}

// Fails if that many more bytes in use would pass the limit.
bool gp_check_memory_limit(const gp_context *context, size_t bytes);

bool gp_check_resizable(const gp_vector *vector);

// Moves the elements to memory for exactly `capacity`, which is at least the length.
bool gp_set_capacity(gp_vector *vector, gp_stream *stream, int64_t capacity);

// Makes room for `length` elements, in steps that amortise.
bool gp_make_room(gp_vector *vector, gp_stream *stream, int64_t length);

// Fails if the vector was freed or the slice no longer fits, and for a view.
bool gp_resolve(const gp_sequence *sequence, gp_span *span);

bool gp_check_fit(int64_t offset, int64_t length, int64_t whole_length);
bool gp_check_device(const gp_device *own, const gp_device *expected);
bool gp_check_length(const char *argument, int64_t length, int64_t expected);

// Orders the stream's next work after all earlier work on the vector. While recording, they note
// that for each replay instead.
bool gp_acquire_for_reading(gp_vector *vector, gp_stream *stream);
bool gp_acquire_for_writing(gp_vector *vector, gp_stream *stream);

// What a write means for the host's knowledge of the elements.
void gp_note_write(gp_vector *vector);

static inline gp_device *gp_device_of(const gp_vector *vector) { return vector->stream->device; }
static inline gp_span gp_whole(gp_vector *vector) {
  return (gp_span){vector, 0, vector->length, 0};
}
static inline size_t gp_span_bytes(gp_span span) {
  return gp_bytes_of(span.vector->type, span.length);
}

static inline void *gp_span_data(gp_span span) {
  return span.vector->data ? (char *)span.vector->data + gp_bytes_of(span.vector->type, span.offset)
                           : NULL;
}

static inline int64_t gp_step_of(gp_span span) { return span.skip + 1; }

static inline bool gp_same_span(gp_span a, gp_span b) {
  return a.vector == b.vector && a.offset == b.offset && a.length == b.length && a.skip == b.skip;
}

// The neighbouring elements from the span's lowest to its highest.
gp_span gp_extent_of(gp_span span);

// It may be true of strided spans that only come close.
bool gp_spans_meet(gp_span a, gp_span b);
static inline bool gp_overlap(gp_span a, gp_span b) {
  if (!a.vector || !b.vector || a.length == 0 || b.length == 0) return false;
  // A host may give the same memory twice.
  return (a.vector == b.vector || a.vector->block || b.vector->block) && gp_spans_meet(a, b);
}

// Fails if any two overlap.
bool gp_check_disjoint(const gp_span *span, int count);

#endif
