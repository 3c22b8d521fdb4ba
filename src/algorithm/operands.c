// Checks the lengths and devices of a call's sequences, loads its inputs, and creates its outputs.
#include "algorithm/operands.h"

#include "base/error.h"
#include "compile/effects/accesses.h"
#include "compile/expansion.h"
#include "runtime/recording.h"

int gp_argument_count(const gp_source *source) {
  int count = source->input_count == 0;
  for (int k = 0; k < source->input_count; k++) count += gp_part_count(source->input[k].sequence);
  return count;
}

int gp_value_count(const gp_source *source) {
  return source->transform ? source->transform->result_count : gp_argument_count(source);
}

bool gp_check_result_count(int count) {
  return count <= GP_MAX_RESULTS ||
         gp_fail("a call has at most %d results, not %d", GP_MAX_RESULTS, count);
}

bool gp_check_out_parts(const gp_argument *out, int result_count) {
  int count = gp_part_count(out->sequence);
  return count == result_count ||
         gp_fail("argument '%s': it takes %d of the %d results; give a zip with one part for each",
                 out->name, count, result_count);
}

static bool load_inputs(gp_builder *builder, const gp_source *source, bool reverse,
                        gp_values *values) {
  values->count = 0;
  for (int k = 0; k < source->input_count; k++) {
    const gp_argument *input = &source->input[k];
    int64_t length;
    if (!gp_measure_on(builder->device, input->sequence, input->name, &length)) return false;
    if (k == 0) values->elements = reverse ? gp_backwards(length) : gp_forwards(length);
    if (k == 0 && reverse) gp_number_elements(builder, length - 1, -1);
    if (!gp_check_length(input->name, length, values->elements.length)) return false;
    if (!gp_read(builder, input->sequence, values->elements, false, &values->term[values->count]))
      return gp_blame(input->name);
    values->count += gp_part_count(input->sequence);
  }
  gp_add_fault(builder, GP_LOAD, gp_take_faults(builder, values->term, values->count));
  return true;
}

static gp_progression written_elements(const gp_builder *builder, const gp_values *values) {
  gp_write_pattern writes = gp_traits_of(&builder->program)->writes;
  if (writes == GP_WRITES_EACH_LINE)
    return gp_forwards(builder->lines.outer * builder->lines.inner);
  return writes == GP_WRITES_ONCE ? gp_forwards(1) : values->elements;
}

static bool resolve_out(const gp_builder *builder, const gp_source *source, const gp_argument *out,
                        gp_values *values) {
  int64_t length;
  if (!gp_measure_on(builder->device, out->sequence, out->name, &length)) return false;
  int count = gp_value_count(source);
  if (!gp_check_out_parts(out, count)) return false;
  if (source->input_count == 0)
    values->elements = gp_forwards(length == GP_ANY_LENGTH ? 0 : length);
  gp_progression elements = written_elements(builder, values);
  if (length != GP_ANY_LENGTH && !gp_check_length(out->name, length, elements.length)) return false;
  return (gp_find_storage(out->sequence, elements, values->out) &&
          gp_check_disjoint(values->out, count)) ||
         gp_blame(out->name);
}

static bool apply_transform(gp_builder *builder, const gp_source *source, gp_values *values) {
  if (!source->transform) return true;
  if (!gp_expand(builder, source->transform, values->term, values->count, GP_MAX_OPERATIONS,
                 values->term))
    return gp_blame(source->transform_name);
  values->count = source->transform->result_count;
  return true;
}

bool gp_load_values(gp_builder *builder, const gp_source *source, gp_argument out, bool reverse,
                    gp_values *values) {
  values->elements = gp_forwards(0);
  values->has_out = out.sequence != NULL;
  if (!gp_check_result_count(gp_value_count(source)) ||
      !load_inputs(builder, source, reverse, values))
    return false;
  if (out.sequence && !resolve_out(builder, source, &out, values)) return false;
  if (source->input_count == 0) values->term[values->count++] = gp_index(builder);
  if (builder->program.kind == GP_KERNEL_FOR_EACH) gp_begin_own_accesses(builder);
  return apply_transform(builder, source, values);
}

bool gp_load_piece(gp_builder *builder, const gp_source *source, gp_progression elements,
                   gp_values *values) {
  values->elements = elements;
  values->count = gp_argument_count(source);
  gp_number_elements(builder, elements.offset, elements.step);
  if (!gp_read(builder, source->input[0].sequence, elements, false, values->term)) return false;
  gp_add_fault(builder, GP_LOAD, gp_take_faults(builder, values->term, values->count));
  return apply_transform(builder, source, values);
}

gp_type gp_output_type(const gp_values *values, int k, gp_type otherwise) {
  return values->has_out && values->out[k].vector ? values->out[k].vector->type : otherwise;
}

void gp_add_output(gp_builder *builder, const gp_values *values, int k, gp_term term) {
  gp_routine_id routine = gp_traits_of(&builder->program)->output_routine;
  if (values->has_out && !values->out[k].vector) return;
  if (values->has_out) builder->output[builder->program.routine[routine].count] = values->out[k];
  gp_add_result(builder, routine, term, gp_output_type(values, k, gp_term_type(builder, term)));
}

static bool create_outputs(const gp_call *call, gp_vector *const *vector, const gp_values *values) {
  gp_builder *builder = call->builder;
  gp_progression elements = written_elements(builder, values);
  for (int k = 0; k < values->count; k++) {
    gp_type type = gp_result_type(&builder->program, gp_output_routine(&builder->program), k);
    if (!gp_new_vector(vector[k], call->stream, type, elements.length)) return false;
    builder->output[k] = gp_span_within(&(gp_sequence){.vector = vector[k]}, elements);
  }
  return true;
}

bool gp_launch_into_with(const gp_call *call, const gp_destination *destination,
                         const gp_values *values, gp_launch_parameters parameters) {
  if ((values->has_out || create_outputs(call, destination->created, values)) &&
      gp_launch(call, parameters))
    return true;
  for (int k = 0; !values->has_out && k < values->count; k++)
    gp_free_vector(destination->created[k]);
  return false;
}

bool gp_can_read_results(const gp_call *call, bool may_wait) {
  const gp_device *device = call->stream->device;
  return (may_wait || gp_is_cpu(device)) && !gp_active_recording(device->context) &&
         !device->context->observers.precompiler;
}

bool gp_resolve_again(const gp_sequence *sequence, const char *argument, int64_t length,
                      gp_span *span) {
  return (gp_resolve(sequence, span) || gp_blame(argument)) &&
         gp_check_length(argument, span->length, length);
}
