#include "algorithm/operands.h"

#include "algorithm/launch.h"
#include "base/error.h"
#include "compile/expansion.h"
#include "compile/load.h"

int gp_argument_count(const gp_request *request) {
  int count = request->input_count == 0;
  for (int k = 0; k < request->input_count; k++) count += gp_part_count(request->input[k].sequence);
  return count;
}

int gp_value_count(const gp_request *request) {
  return request->transform ? request->transform->result_count : gp_argument_count(request);
}

bool gp_check_result_count(int count) {
  return count <= GP_MAX_RESULTS ||
         gp_fail("a call has at most %d results, not %d", GP_MAX_RESULTS, count);
}

bool gp_check_value_count(const gp_request *request) {
  return gp_check_result_count(gp_value_count(request));
}

bool gp_check_out_parts(const gp_argument *out, int result_count) {
  int count = gp_part_count(out->sequence);
  return count == result_count ||
         gp_fail("argument '%s': it takes %d of the %d results; give a zip with one part for each",
                 out->name, count, result_count);
}

gp_builder *gp_begin_program_for(const gp_request *request, gp_kernel_kind kind) {
  gp_device *device = request->stream->device;
  gp_builder *builder = gp_begin_program(device->context, device, kind);
  if (request->max_iterations > 0) builder->max_iterations = request->max_iterations;
  return builder;
}

static gp_progression in_order(const gp_request *request, int64_t length) {
  return request->reverse ? gp_backwards(length) : gp_forwards(length);
}

static bool load_inputs(const gp_request *request, gp_builder *builder, gp_values *values) {
  values->count = 0;
  for (int k = 0; k < request->input_count; k++) {
    const gp_argument *input = &request->input[k];
    int64_t length;
    if (!gp_measure_on(builder->device, input->sequence, input->name, &length)) return false;
    if (k == 0) values->elements = in_order(request, length);
    if (!gp_check_length(input->name, length, values->elements.length)) return false;
    if (!gp_read(builder, input->sequence, values->elements, false, &values->term[values->count]))
      return gp_blame(input->name);
    values->count += gp_part_count(input->sequence);
  }
  gp_add_fault(builder, GP_LOAD, gp_take_faults(builder, values->term, values->count));
  return true;
}

static bool resolve_out(const gp_request *request, const gp_builder *builder, gp_values *values) {
  const gp_argument *out = &request->out;
  if (request->out_spans) {
    for (int k = 0; k < gp_value_count(request); k++) values->out[k] = request->out_spans[k];
    return true;
  }
  int64_t length;
  if (!gp_measure_on(builder->device, out->sequence, out->name, &length)) return false;
  int count = gp_value_count(request);
  if (!gp_check_out_parts(out, count)) return false;
  if (request->input_count == 0)
    values->elements = gp_forwards(length == GP_ANY_LENGTH ? 0 : length);
  gp_progression elements =
      builder->program.kind == GP_KERNEL_REDUCE ? gp_forwards(1) : values->elements;
  if (length != GP_ANY_LENGTH && !gp_check_length(out->name, length, elements.length)) return false;
  return (gp_find_storage(out->sequence, elements, values->out) &&
          gp_check_disjoint(values->out, count)) ||
         gp_blame(out->name);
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

bool gp_load_values(const gp_request *request, gp_kernel_kind kind, gp_builder **begun,
                    gp_values *values) {
  gp_builder *builder = *begun = gp_begin_program_for(request, kind);
  values->elements = gp_forwards(0);
  if (!gp_check_value_count(request) || !load_inputs(request, builder, values)) return false;
  if (request->out.sequence && !resolve_out(request, builder, values)) return false;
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

gp_type gp_output_type(const gp_request *request, const gp_values *values, int k,
                       gp_type otherwise) {
  return request->out.sequence && values->out[k].vector ? values->out[k].vector->type : otherwise;
}

void gp_add_output(const gp_request *request, gp_builder *builder, const gp_values *values, int k,
                   gp_term term) {
  gp_routine_id routine = gp_traits_of(&builder->program)->output_routine;
  if (request->out.sequence && !values->out[k].vector) return;
  if (request->out.sequence)
    builder->output[builder->program.routine[routine].count] = values->out[k];
  gp_add_result(builder, routine, term,
                gp_output_type(request, values, k, gp_term_type(builder, term)));
}

static bool create_outputs(const gp_request *request, gp_builder *builder,
                           const gp_values *values) {
  const gp_program *program = &builder->program;
  gp_progression elements = program->kind == GP_KERNEL_REDUCE ? gp_forwards(1) : values->elements;
  for (int k = 0; k < values->count; k++) {
    gp_type type = gp_result_type(program, gp_output_routine(program), k);
    if (!gp_new_vector(request->made[k], request->stream, type, elements.length)) return false;
    builder->output[k] = gp_span_within(&(gp_sequence){.vector = request->made[k]}, elements);
  }
  return true;
}

bool gp_run_request(const gp_request *request, gp_builder *builder, const gp_values *values) {
  bool makes_outputs = !request->out.sequence;
  if ((!makes_outputs || create_outputs(request, builder, values)) &&
      gp_launch(builder, request->stream, values->elements.length, request->caller))
    return true;
  for (int k = 0; makes_outputs && k < values->count; k++) gp_free_vector(request->made[k]);
  return false;
}
