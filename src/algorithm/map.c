#include "algorithm/map.h"

#include <inttypes.h>

#include "base/error.h"

#include "algorithm/launch.h"
#include "runtime/transfer.h"

bool gp_transform(const gp_request *request) {
  gp_builder *builder;
  gp_values values;
  if (!gp_load_values(request, GP_KERNEL_MAP, &builder, &values)) return false;
  for (int k = 0; k < values.count; k++)
    gp_add_output(request, builder, &values, k, values.term[k]);
  return gp_run_request(request, builder, &values);
}

static gp_builder *begin_map(gp_stream *stream) {
  return gp_begin_program(stream->device->context, stream->device, GP_KERNEL_MAP);
}

static void store(gp_builder *builder, gp_span to, gp_term term) {
  builder->output[builder->program.routine[GP_LOAD].count] = to;
  gp_add_result(builder, GP_LOAD, term, to.vector->type);
}

static bool move(gp_builder *builder, gp_span to, gp_span from) {
  gp_term term;
  if (!gp_add_input(builder, from, false, &term)) return false;
  store(builder, to, term);
  return true;
}

// The spans of the first `length` elements of the parts of a range that is swapped.
static bool find_swapped(const gp_argument *range, int64_t length, int64_t own_length,
                         gp_span *span) {
  if (own_length < length) {
    return gp_fail("argument '%s': wrong length: expected at least %" PRId64 ", got %" PRId64,
                   range->name, length, own_length);
  }
  if (!gp_find_storage(range->sequence, gp_forwards(length), span)) return gp_blame(range->name);
  for (int k = 0; k < gp_part_count(range->sequence); k++) {
    if (!span[k].vector)
      return gp_fail("argument '%s': gp.discard can only be written to", range->name);
  }
  return true;
}

bool gp_swap_ranges(const gp_request *request) {
  const gp_argument *a = &request->input[0], *b = &request->input[1];
  int parts = gp_part_count(a->sequence);
  if (gp_part_count(b->sequence) != parts || 2 * parts > GP_MAX_RESULTS) {
    return gp_fail("the two ranges must have as many parts, and at most %d", GP_MAX_RESULTS / 2);
  }
  int64_t length, b_length;
  gp_span span[GP_MAX_RESULTS] = {{0}};
  if (!gp_measure_on(request->stream->device, a->sequence, a->name, &length) ||
      !gp_measure_on(request->stream->device, b->sequence, b->name, &b_length) ||
      !find_swapped(a, length, length, span) || !find_swapped(b, length, b_length, span + parts))
    return false;
  gp_builder *builder = begin_map(request->stream);
  for (int k = 0; k < parts; k++) {
    gp_span first = span[k], second = span[parts + k];
    if (!gp_same_span(first, second) &&
        (!move(builder, first, second) || !move(builder, second, first)))
      return false;
  }
  return gp_check_disjoint(builder->output, builder->program.routine[GP_LOAD].count) &&
         gp_launch(builder, request->stream, length, request->caller);
}

bool gp_fill(gp_stream *stream, gp_span span, gp_value value) {
  if (value.u64 == 0 && span.skip == 0) return gp_clear(stream, span);
  gp_builder *builder = begin_map(stream);
  store(builder, span, (gp_term){.id = gp_emit_constant(builder, span.vector->type, value)});
  return gp_launch(builder, stream, span.length, "fill");
}

static bool copy_within_device(gp_stream *stream, gp_span to, gp_span from) {
  if (to.vector->type == from.vector->type && to.skip == 0 && !gp_overlap(to, from))
    return gp_copy_bytes(stream, to, from);
  gp_builder *builder = begin_map(stream);
  return move(builder, to, from) && gp_launch(builder, stream, to.length, "copy");
}

bool gp_copy(gp_stream *stream, gp_span to, gp_span from) {
  const gp_device *source = gp_device_of(from.vector);
  if (source == stream->device) return copy_within_device(stream, to, from);
  if (source->backend->is_host && to.vector->type == from.vector->type && to.skip == 0)
    return gp_copy_from_any_device(stream, to, from);
  // Through a vector of its own, so that a fault in the source leaves `to` as it was.
  gp_vector moved;
  if (!gp_clone(stream, &moved, from)) return false;
  bool copied = copy_within_device(stream, to, gp_whole(&moved));
  gp_free_vector(&moved);
  return copied;
}

bool gp_upload_strided(gp_stream *stream, gp_span to, const void *from) {
  if (to.skip == 0) return gp_upload(stream, to, from);
  gp_vector staged;
  if (!gp_new_vector(&staged, stream, to.vector->type, to.length)) return false;
  bool copied = gp_upload(stream, gp_whole(&staged), from) &&
                copy_within_device(stream, to, gp_whole(&staged));
  gp_free_vector(&staged);
  return copied;
}
