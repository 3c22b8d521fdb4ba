#include "core/request.h"

#include "core/error.h"
#include "core/expansion.h"
#include "core/launch.h"

static bool load_inputs(const gp_request *request, gp_builder *builder, gp_values *values) {
  values->count = request->input_count;
  for (int k = 0; k < request->input_count; k++) {
    const gp_argument *input = &request->input[k];
    gp_span span;
    if (!gp_resolve_on(builder->device, input->sequence, input->name, &span)) return false;
    if (k == 0) values->length = span.length;
    if (!gp_check_length(input->name, span.length, values->length)) return false;
    values->term[k] = gp_add_input(builder, span);
  }
  return true;
}

static bool resolve_outputs(const gp_request *request, gp_builder *builder, gp_values *values) {
  if (request->output_count != gp_value_count(request)) {
    return gp_fail("argument '%s': one vector cannot take the operator's %d results",
                   request->output[0].name, gp_value_count(request));
  }
  for (int k = 0; k < request->output_count; k++) {
    const gp_argument *output = &request->output[k];
    gp_span *span = &builder->output[k];
    if (!gp_resolve_on(builder->device, output->sequence, output->name, span)) return false;
    if (k == 0 && request->input_count == 0) values->length = span->length;
    if (!gp_check_length(output->name, span->length,
                         builder->program.shape == GP_SHAPE_REDUCE ? 1 : values->length))
      return false;
  }
  return true;
}

static bool apply_predicate_rules(const gp_request *request, gp_builder *builder,
                                  gp_values *values) {
  const char *name = request->transform ? request->transform_name : request->input[0].name;
  gp_type type = gp_term_type(builder, values->term[0]);
  if (values->count != 1)
    return gp_fail("argument '%s': a predicate gives one bool, not %d results", name,
                   values->count);
  if (type != GP_BOOL) {
    return gp_fail("argument '%s': a predicate must give a bool, not %s; compare, as in _1:ne(0)",
                   name, gp_type_name(type));
  }
  gp_expr negation = gp_named_expr(GP_OP_LNOT);
  return !request->negates || gp_expand(builder, &negation, values->term, 1, 1, values->term);
}

bool gp_load_values(const gp_request *request, gp_shape shape, gp_builder **begun,
                    gp_values *values) {
  gp_device *device = request->stream->device;
  gp_builder *builder = *begun = gp_begin_program(device->context, device, shape);
  values->length = 0;
  if (!load_inputs(request, builder, values)) return false;
  if (!request->makes_outputs && !resolve_outputs(request, builder, values)) return false;
  if (request->input_count == 0) {
    values->term[values->count++] = (gp_term){.id = gp_emit(builder, GP_OP_INDEX, GP_I64, 0, 0, 0)};
  }
  if (request->transform) {
    if (!gp_expand(builder, request->transform, values->term, values->count, GP_MAX_OPERATIONS,
                   values->term))
      return gp_blame(request->transform_name);
    values->count = request->transform->result_count;
  }
  return !request->is_predicate || apply_predicate_rules(request, builder, values);
}

gp_type gp_output_type(const gp_request *request, int k, gp_type otherwise) {
  return request->makes_outputs ? otherwise : request->output[k].sequence->vector->type;
}

static bool create_outputs(const gp_request *request, gp_builder *builder, int64_t length) {
  const gp_program *program = &builder->program;
  for (int k = 0; k < request->output_count; k++) {
    gp_vector *vector = request->output[k].sequence->vector;
    gp_type type = gp_result_type(program, gp_output_routine(program), k);
    if (!gp_new_vector(vector, request->stream, type,
                       program->shape == GP_SHAPE_REDUCE ? 1 : length))
      return false;
    builder->output[k] = gp_whole(vector);
  }
  return true;
}

bool gp_run_request(const gp_request *request, gp_builder *builder, int64_t length) {
  if (!request->makes_outputs) return gp_launch(builder, request->stream, length, request->caller);
  if (create_outputs(request, builder, length) &&
      gp_launch(builder, request->stream, length, request->caller))
    return true;
  for (int k = 0; k < request->output_count; k++)
    gp_free_vector(request->output[k].sequence->vector);
  return false;
}
