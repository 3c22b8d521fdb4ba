// Questions about a sequence that need no program: its length, its device, and
// where its elements are stored.
#ifndef GPUPRIM_COMPILE_VIEW_H
#define GPUPRIM_COMPILE_VIEW_H

#include "compile/nodes.h"
#include "runtime/element.h"
#include "runtime/span.h"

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

// Whether it has two axes or more.
static inline bool gp_is_shaped(const gp_sequence *sequence) { return sequence->shape.axes > 1; }

// The elements from one index of an axis, from 0, to the next.
int64_t gp_stride_of(const gp_shape *shape, int axis);

// The axis of a transposed view's source that this axis is, or the other way round.
int gp_swapped_axis(const gp_view *transposed, int axis);

// The shape with that view's two axes swapped.
gp_shape gp_swap_axes(const gp_view *transposed, const gp_shape *shape);

// The stride of an axis of a transposed view, in its source.
int64_t gp_source_stride(const gp_view *transposed, int axis);

// For elementwise work: `common` takes the sequence's shape unless it has one. Fails if they
// differ.
bool gp_join_shapes(gp_shape *common, const gp_sequence *sequence);

enum { GP_SHAPE_TEXT_SIZE = 24 * GP_MAX_AXES };

// Gives `text`, as in "3 x 4".
const char *gp_format_shape(const gp_shape *shape, char text[GP_SHAPE_TEXT_SIZE]);

// NULL if it can be computed on any, or was freed.
static inline gp_device *gp_device_of_sequence(const gp_sequence *sequence) {
  if (sequence->view) return sequence->view->device;
  return sequence->vector && !gp_is_freed(sequence->vector) ? gp_device_of(sequence->vector) : NULL;
}

// The elements of a vector or a slice. Fails for a view, and if it was freed or no longer fits.
bool gp_resolve(const gp_sequence *sequence, gp_span *span);

// As gp_peek_element, for any sequence and any index from 0. NULL where that cannot be used.
static inline const void *gp_peek_sequence(const gp_sequence *sequence, int64_t index) {
  const gp_vector *vector = sequence->vector;
  if (!vector || gp_is_freed(vector)) return NULL;
  int64_t length = sequence->is_slice ? sequence->length : vector->length;
  if (index >= length || sequence->offset + length > vector->length) return NULL;
  return gp_peek_element(vector, sequence->offset + index);
}

// The sequence's length. Fails if a vector behind it was freed, or lengths no longer fit.
bool gp_measure_fully(const gp_sequence *sequence, int64_t *length);
static inline bool gp_measure(const gp_sequence *sequence, int64_t *length) {
  // The fast path is a whole vector. One that was freed is empty, so it takes the slow path.
  *length = sequence->vector && !sequence->is_slice ? sequence->vector->length : 0;
  return *length > 0 || gp_measure_fully(sequence, length);
}

// As gp_measure, but also fails if the sequence is on another device. Errors name the argument.
bool gp_measure_on(const gp_device *device, const gp_sequence *sequence, const char *argument,
                   int64_t *length);

// The following are for a sequence that gp_measure has accepted, and elements that lie within it.

// Whether the elements are evenly spaced in the view's source. That holds for a window, a strided
// view, and within one row of a transposed view.
bool gp_is_progression_of_source(const gp_view *view, gp_progression elements);

// If so, this is where they are.
gp_progression gp_within_source(const gp_view *view, gp_progression elements);

static inline gp_span gp_span_within(const gp_sequence *vector_or_slice, gp_progression elements) {
  if (elements.length == 0) return (gp_span){.vector = vector_or_slice->vector};
  return (gp_span){vector_or_slice->vector, vector_or_slice->offset + elements.offset,
                   elements.length, elements.step - 1};
}

// For writing: gives a span for each part, which has no vector if the part is discarded. Fails for
// a view whose elements are computed.
bool gp_find_storage(const gp_sequence *sequence, gp_progression elements, gp_span *span);

#endif
