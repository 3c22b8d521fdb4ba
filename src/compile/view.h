// Views: sequences that hold no data, and are computed inside the kernel that reads them.
#ifndef GPUPRIM_CORE_VIEW_H
#define GPUPRIM_CORE_VIEW_H

#include "compile/expression.h"

typedef enum {
  GP_VIEW_RANGE,    // first, first + increment, ...
  GP_VIEW_MAP,      // `op` of the source
  GP_VIEW_GATHER,   // the first source, at the indices in the second
  GP_VIEW_WINDOW,   // `length` elements of the source from `offset` on
  GP_VIEW_STRIDED,  // each `step`-th element of the source; with -1 all of them, from the end
  GP_VIEW_ZIP,      // the parts of all the sources
  GP_VIEW_PREVIOUS, // the source's element before, or for the first that itself
  GP_VIEW_DISCARD,  // an output that keeps nothing
} gp_view_kind;

// Whoever makes a view owns its memory, and keeps its sources and operator alive.
typedef struct gp_view {
  gp_view_kind kind;
  int source_count;
  const gp_sequence *const *source;
  const gp_expr *op;
  int64_t offset, length, step;
  gp_literal first, increment;
  gp_device *device; // NULL if it can be computed on any
  int part_count, size;
} gp_view;

// The length of gp.discard, which suits any other.
#define GP_ANY_LENGTH INT64_C(-1)

// Elements offset, offset + step, ... of a sequence, counted from 0.
typedef struct {
  int64_t offset, step, length;
} gp_progression;

static inline gp_progression gp_forwards(int64_t length) { return (gp_progression){0, 1, length}; }
static inline gp_progression gp_backwards(int64_t length) {
  return (gp_progression){length - 1, -1, length};
}

// Works out a new view's device, parts and size from its sources, and checks them.
bool gp_complete_view(gp_view *view);

static inline int gp_part_count(const gp_sequence *sequence) {
  return sequence->view ? sequence->view->part_count : 1;
}

// NULL if it can be computed on any, or was freed.
static inline gp_device *gp_device_of_sequence(const gp_sequence *sequence) {
  if (sequence->view) return sequence->view->device;
  return sequence->vector && sequence->vector->stream ? gp_device_of(sequence->vector) : NULL;
}

// Fails if a vector behind it was freed, or lengths no longer fit.
bool gp_measure_fully(const gp_sequence *sequence, int64_t *length);
static inline bool gp_measure(const gp_sequence *sequence, int64_t *length) {
  // Most are whole vectors, and one that was freed is empty.
  *length = sequence->vector && !sequence->is_slice ? sequence->vector->length : 0;
  return *length > 0 || gp_measure_fully(sequence, length);
}

// As gp_measure, and fails unless the sequence suits `device`. Failures name the argument.
bool gp_measure_on(const gp_device *device, const gp_sequence *sequence, const char *argument,
                   int64_t *length);

// The following are for a sequence that was measured, and elements that lie within it.

// Where the elements of a window or a strided view are in its source.
gp_progression gp_within_source(const gp_view *view, gp_progression elements);

static inline gp_span gp_span_within(const gp_sequence *vector_or_slice, gp_progression elements) {
  if (elements.length == 0) return (gp_span){.vector = vector_or_slice->vector};
  return (gp_span){vector_or_slice->vector, vector_or_slice->offset + elements.offset,
                   elements.length, elements.step - 1};
}

// Gives a span for each part, without a vector where that is discarded. Fails for a computed view.
bool gp_find_storage(const gp_sequence *sequence, gp_progression elements, gp_span *span);

#endif
