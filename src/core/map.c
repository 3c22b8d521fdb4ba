#include "core/map.h"

#include <inttypes.h>

#include "core/error.h"
#include "core/expansion.h"
#include "core/launch.h"
#include "core/transfer.h"

bool gp_transform(const gp_request *request) {
  gp_builder *builder;
  gp_values values;
  if (!gp_load_values(request, GP_SHAPE_MAP, &builder, &values)) return false;
  for (int k = 0; k < values.count; k++) {
    gp_type type = gp_output_type(request, k, gp_term_type(builder, values.term[k]));
    gp_add_result(builder, GP_LOAD, values.term[k], type);
  }
  return gp_run_request(request, builder, values.length);
}

static gp_builder *begin_map(gp_stream *stream) {
  return gp_begin_program(stream->device->context, stream->device, GP_SHAPE_MAP);
}

static void store(gp_builder *builder, gp_span to, gp_term term) {
  builder->output[builder->program.routine[GP_LOAD].count] = to;
  gp_add_result(builder, GP_LOAD, term, to.vector->type);
}

bool gp_swap_ranges(const gp_request *request) {
  gp_span span[2];
  for (int k = 0; k < 2; k++) {
    if (!gp_resolve_on(request->stream->device, request->input[k].sequence, request->input[k].name,
                       &span[k]))
      return false;
  }
  gp_span a = span[0], b = span[1];
  if (b.length < a.length) {
    return gp_fail("argument '%s': wrong length: expected at least %" PRId64 ", got %" PRId64,
                   request->input[1].name, a.length, b.length);
  }
  b.length = a.length;
  if (gp_overlap(a, b)) return a.offset == b.offset || gp_fail("the two ranges overlap in part");
  gp_builder *builder = begin_map(request->stream);
  gp_term first = gp_add_input(builder, a), second = gp_add_input(builder, b);
  store(builder, a, second);
  store(builder, b, first);
  return gp_launch(builder, request->stream, a.length, request->caller);
}

bool gp_fill(gp_stream *stream, gp_span span, gp_value value) {
  if (value.u64 == 0) return gp_clear(stream, span);
  gp_builder *builder = begin_map(stream);
  store(builder, span, (gp_term){.id = gp_emit_constant(builder, span.vector->type, value)});
  return gp_launch(builder, stream, span.length, "fill");
}

static bool copy_within_device(gp_stream *stream, gp_span to, gp_span from) {
  if (to.vector->type == from.vector->type && !gp_overlap(to, from))
    return gp_copy_bytes(stream, to, from);
  gp_builder *builder = begin_map(stream);
  store(builder, to, gp_add_input(builder, from));
  return gp_launch(builder, stream, to.length, "copy");
}

bool gp_copy(gp_stream *stream, gp_span to, gp_span from) {
  const gp_device *source = gp_device_of(from.vector);
  if (source == stream->device) return copy_within_device(stream, to, from);
  if (source->backend->is_host && to.vector->type == from.vector->type)
    return gp_upload(stream, to, gp_span_data(from));
  // Through a vector of its own, so that a fault in the source leaves `to` as it was.
  gp_vector moved;
  if (!gp_clone(stream, &moved, from)) return false;
  bool copied = copy_within_device(stream, to, gp_whole(&moved));
  gp_free_vector(&moved);
  return copied;
}

static bool evaluate_into(gp_builder *builder, const gp_term *term, int count, gp_vector *cell,
                          gp_literal *result) {
  gp_stream *stream = builder->device->main_stream;
  for (int k = 0; k < count; k++) {
    if (!gp_new_vector(&cell[k], stream, gp_term_type(builder, term[k]), 1)) return false;
    store(builder, gp_whole(&cell[k]), term[k]);
  }
  if (!gp_launch(builder, stream, 1, "call")) return false;
  for (int k = 0; k < count; k++) {
    if (!gp_read_element(&cell[k], 0, &result[k])) return false;
  }
  return true;
}

bool gp_evaluate(gp_context *context, const gp_expr *expr, gp_literal *result) {
  gp_builder *builder = gp_begin_program(context, NULL, GP_SHAPE_MAP);
  gp_term term[GP_MAX_RESULTS];
  if (!gp_expand(builder, expr, NULL, 0, GP_MAX_OPERATIONS, term)) return false;
  bool reads_vectors = builder->device != NULL;
  if (!reads_vectors && !gp_open_device(context, "cpu", &builder->device)) return false;

  gp_stats before = context->stats;
  gp_vector cell[GP_MAX_RESULTS] = {{0}};
  bool evaluated = evaluate_into(builder, term, expr->result_count, cell, result);
  for (int k = 0; k < expr->result_count; k++) gp_free_vector(&cell[k]);
  if (!reads_vectors) context->stats = before; // arithmetic on Lua numbers is no pass over data
  return evaluated;
}
