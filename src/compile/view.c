// Measures sequences, and follows views down to the vectors behind them.
#include "compile/view.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"

static bool check_fit(int64_t offset, int64_t length, int64_t whole_length) {
  return offset + length <= whole_length ||
         gp_fail("the slice %" PRId64 "..%" PRId64 " no longer fits within %" PRId64 " elements",
                 offset + 1, offset + length, whole_length);
}

bool gp_resolve(const gp_sequence *sequence, gp_span *span) {
  gp_vector *vector = sequence->vector;
  if (sequence->view) return gp_fail("expected a vector, got a view; clone makes a vector of it");
  if (!vector) return gp_fail("the slice or view was freed");
  if (gp_is_freed(vector))
    return gp_fail(sequence->is_slice ? "the slice's vector was freed" : "the vector was freed");
  *span = sequence->is_slice ? (gp_span){vector, sequence->offset, sequence->length, 0}
                             : gp_whole(vector);
  return check_fit(span->offset, span->length, vector->length) &&
         (vector->length > 0 || gp_note_empty(vector));
}

int64_t gp_stride_of(const gp_shape *shape, int axis) {
  int64_t stride = 1;
  while (++axis < shape->axes) stride *= shape->extent[axis];
  return stride;
}

int gp_swapped_axis(const gp_view *transposed, int axis) {
  const int *swapped = transposed->swapped;
  return axis == swapped[0] ? swapped[1] : axis == swapped[1] ? swapped[0] : axis;
}

gp_shape gp_swap_axes(const gp_view *transposed, const gp_shape *shape) {
  gp_shape swapped = *shape;
  for (int axis = 0; axis < shape->axes; axis++)
    swapped.extent[axis] = shape->extent[gp_swapped_axis(transposed, axis)];
  return swapped;
}

int64_t gp_source_stride(const gp_view *transposed, int axis) {
  gp_shape source = gp_swap_axes(transposed, &transposed->shape);
  return gp_stride_of(&source, gp_swapped_axis(transposed, axis));
}

const char *gp_format_shape(const gp_shape *shape, char text[GP_SHAPE_TEXT_SIZE]) {
  int size = 0;
  for (int axis = 0; axis < shape->axes; axis++)
    size += snprintf(text + size, (size_t)(GP_SHAPE_TEXT_SIZE - size), "%s%" PRId64,
                     axis ? " x " : "", shape->extent[axis]);
  return text;
}

bool gp_join_shapes(gp_shape *common, const gp_sequence *sequence) {
  if (!gp_is_shaped(sequence)) return true;
  const gp_shape *own = &sequence->shape;
  if (common->axes == 0) *common = *own;
  char first[GP_SHAPE_TEXT_SIZE], second[GP_SHAPE_TEXT_SIZE];
  return (common->axes == own->axes &&
          memcmp(common->extent, own->extent, own->axes * sizeof *own->extent) == 0) ||
         gp_fail("the shapes differ: %s and %s", gp_format_shape(common, first),
                 gp_format_shape(own, second));
}

bool gp_complete_view(gp_view *view) {
  int parts = view->kind == GP_VIEW_INDICES ? view->shape.axes : 0;
  view->size = 1;
  if (view->op && view->op->device) view->device = view->op->device;
  for (int k = 0; k < view->source_count; k++) {
    const gp_sequence *source = view->source[k];
    gp_device *device = gp_device_of_sequence(source);
    if (device && view->device && device != view->device) {
      return gp_fail("devices are mixed: %s and %s (move a vector with :to)", view->device->name,
                     device->name);
    }
    if (device) view->device = device;
    bool is_elementwise = view->kind == GP_VIEW_ZIP || view->kind == GP_VIEW_MAP;
    if (is_elementwise && !gp_join_shapes(&view->shape, source)) return false;
    view->size += source->view ? source->view->size : 1;
    if (k == 0 || view->kind == GP_VIEW_ZIP) parts += gp_part_count(source);
  }
  view->part_count = view->op ? view->op->result_count : parts > 0 ? parts : 1;
  if (view->part_count > GP_MAX_ARGUMENTS)
    return gp_fail("a zip has at most %d parts", GP_MAX_ARGUMENTS);
  if (view->size > GP_MAX_VIEW_SIZE) {
    return gp_fail("a view is built from at most %d views and vectors; clone one on the way",
                   GP_MAX_VIEW_SIZE);
  }
  int64_t length;
  return gp_measure(&(gp_sequence){.view = view}, &length);
}

static bool measure_zip(const gp_view *zip, int64_t *length) {
  *length = GP_ANY_LENGTH;
  for (int k = 0; k < zip->source_count; k++) {
    int64_t own;
    if (!gp_measure(zip->source[k], &own)) return false;
    if (*length == GP_ANY_LENGTH) *length = own;
    if (own != GP_ANY_LENGTH && own != *length) {
      return gp_fail("wrong length: the zip's sequence %d has %" PRId64 " elements, not %" PRId64,
                     k + 1, own, *length);
    }
  }
  return true;
}

static bool measure_definite(const gp_sequence *sequence, int64_t *length) {
  return gp_measure(sequence, length) &&
         (*length != GP_ANY_LENGTH || gp_fail("gp.discard has no elements"));
}

bool gp_measure_fully(const gp_sequence *sequence, int64_t *length) {
  const gp_view *view = sequence->view;
  if (!view) {
    gp_span span;
    if (!gp_resolve(sequence, &span)) return false;
    *length = span.length;
    return true;
  }
  if (view->kind == GP_VIEW_ZIP) return measure_zip(view, length);
  *length = view->length;
  for (int k = 0; k < view->source_count; k++) { // a gather is as long as its last source
    if (!measure_definite(view->source[k], length)) return false;
  }
  if (view->kind == GP_VIEW_STRIDED && view->step > 0 && *length > 0)
    *length = (*length - 1) / view->step + 1;
  if (view->kind != GP_VIEW_WINDOW) return true;
  if (!check_fit(view->offset, view->length, *length)) return false;
  *length = view->length;
  return true;
}

bool gp_measure_on(const gp_device *device, const gp_sequence *sequence, const char *argument,
                   int64_t *length) {
  if (!gp_measure(sequence, length)) return gp_blame(argument);
  const gp_device *own = gp_device_of_sequence(sequence);
  return !own || gp_check_device(own, device) || gp_blame(argument);
}

bool gp_is_progression_of_source(const gp_view *view, gp_progression elements) {
  if (view->kind != GP_VIEW_TRANSPOSED)
    return view->kind == GP_VIEW_WINDOW || view->kind == GP_VIEW_STRIDED;
  int64_t columns = view->shape.extent[view->shape.axes - 1];
  int64_t last = elements.offset + (elements.length - 1) * elements.step;
  return elements.length == 0 || elements.offset / columns == last / columns;
}

static gp_progression within_transposed(const gp_view *view, gp_progression elements) {
  const gp_shape *shape = &view->shape;
  int64_t offset = 0;
  for (int axis = 0; axis < shape->axes && elements.length > 0; axis++)
    offset += elements.offset / gp_stride_of(shape, axis) % shape->extent[axis] *
              gp_source_stride(view, axis);
  int64_t step = elements.length > 1 ? elements.step * gp_source_stride(view, shape->axes - 1) : 1;
  return (gp_progression){offset, step, elements.length};
}

gp_progression gp_within_source(const gp_view *view, gp_progression elements) {
  if (view->kind == GP_VIEW_TRANSPOSED) return within_transposed(view, elements);
  int64_t offset = view->offset, step = 1, length = 0;
  if (view->kind == GP_VIEW_STRIDED) {
    (void)gp_measure(view->source[0], &length);
    if (view->step < 0) offset = length - 1;
    if (view->step < length) step = view->step; // else it is never taken, and could overflow
  }
  return (gp_progression){offset + step * elements.offset, step * elements.step, elements.length};
}

bool gp_find_storage(const gp_sequence *sequence, gp_progression elements, gp_span *span) {
  const gp_view *view = sequence->view;
  if (!view || view->kind == GP_VIEW_DISCARD) {
    *span = gp_span_within(sequence, elements);
    return true;
  }
  if (gp_is_progression_of_source(view, elements))
    return gp_find_storage(view->source[0], gp_within_source(view, elements), span);
  if (view->kind == GP_VIEW_TRANSPOSED)
    return gp_fail("a transposed view is written only a row at a time, or by for_each; transpose "
                   "the input instead");
  if (view->kind != GP_VIEW_ZIP)
    return gp_fail("a range, constant, map or gather cannot be written to");
  for (int k = 0; k < view->source_count; span += gp_part_count(view->source[k++])) {
    if (!gp_find_storage(view->source[k], elements, span)) return false;
  }
  return true;
}
