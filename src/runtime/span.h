// Spans: evenly spaced elements of one vector, which are known to exist. A span is valid only until
// control returns to Lua, which may free or resize the vector.
#ifndef GPUPRIM_RUNTIME_SPAN_H
#define GPUPRIM_RUNTIME_SPAN_H

#include "runtime/vector.h"

// Only kernels take a span whose elements are not contiguous.
typedef struct {
  gp_vector *vector;
  int64_t offset, length;
  int64_t skip; // the step from one element to the next, less 1, so that 0 is contiguous
} gp_span;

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

// The contiguous span from the span's lowest element to its highest.
gp_span gp_extent_of(gp_span span);

// Whether two spans may have memory in common. It can be true of strided spans that only come
// close. A span without a vector overlaps nothing.
bool gp_spans_intersect(gp_span a, gp_span b);
static inline bool gp_overlap(gp_span a, gp_span b) {
  if (!a.vector || !b.vector || a.length == 0 || b.length == 0) return false;
  // Two vectors can overlap too, if the host has wrapped the same memory twice.
  return (a.vector == b.vector || a.vector->buffer || b.vector->buffer) && gp_spans_intersect(a, b);
}

// For the outputs of one call. Fails if any two overlap.
bool gp_check_disjoint(const gp_span *span, int count);

bool gp_check_length(const char *argument, int64_t length, int64_t expected);

#endif
