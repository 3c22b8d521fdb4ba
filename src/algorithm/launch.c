// Finds overlaps between what a program reads and writes, turns the builder's
// spans into a job, and issues it.
#include "algorithm/launch.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/recording.h"
#include "runtime/transfer.h"

typedef struct {
  gp_builder *builder;
  gp_stream *stream;
  bool has_overlap; // some input or table must be copied first
  int copy_count;
  gp_vector *copy; // the copies, which are freed after the launch; NULL if there is none
} launch;

typedef enum { ELEMENTWISE, WITH_PREVIOUS, ANYWHERE, AMONG_WRITES } read_pattern;

// Whether an output of a selection holds the elements of `source` as they are.
static bool keeps(const gp_builder *builder, int output, gp_span source) {
  const gp_program *program = &builder->program;
  const gp_instruction *stored = &program->code[program->routine[GP_STORE].result[output]];
  if (program->placement[output] != GP_PLACE_KEPT || stored->op != GP_OP_PARAMETER) return false;
  const gp_instruction *loaded =
      &program->code[program->routine[GP_LOAD].result[stored->argument[0]]];
  return loaded->op == GP_OP_INPUT && !loaded->argument[1] &&
         gp_same_span(builder->input[loaded->argument[0]], source);
}

// Whether an output can safely be the very same span as an input or a table. It can if each element
// is read only at the index being written. A selection writes at or before that index, so it may
// also read the previous element, provided that it writes the elements back unchanged.
static bool may_coincide(const gp_builder *builder, int output, gp_span source, read_pattern how) {
  gp_write_pattern writes = gp_traits_of(&builder->program)->writes;
  gp_span written = builder->output[output];
  if (writes == GP_WRITES_COMPACTED) written.length = source.length;
  if (writes == GP_WRITES_ANYWHERE || writes == GP_WRITES_EACH_LINE ||
      !gp_same_span(source, written))
    return false;
  return how == ELEMENTWISE ||
         (how == WITH_PREVIOUS && writes == GP_WRITES_COMPACTED && keeps(builder, output, source));
}

static inline bool is_overwritten(const gp_builder *builder, gp_span source, read_pattern how) {
  gp_write_pattern writes = gp_traits_of(&builder->program)->writes;
  if (writes == GP_WRITES_ONCE) return false;
  if (writes == GP_WRITES_TABLES) return how != AMONG_WRITES && gp_is_written(builder, source);
  for (int k = 0; k < gp_output_routine(&builder->program)->count; k++) {
    if (gp_overlap(source, builder->output[k]) && !may_coincide(builder, k, source, how))
      return true;
  }
  return false;
}

static read_pattern read_pattern_of(const gp_program *program, int input) {
  return program->input[input].access & GP_LAGGED ? WITH_PREVIOUS : ELEMENTWISE;
}

static read_pattern read_pattern_of_table(const gp_builder *builder, int table) {
  bool is_own = builder->program.kind == GP_KERNEL_FOR_EACH && table >= builder->first_own_table;
  return is_own ? AMONG_WRITES : ANYWHERE;
}

static size_t bytes_to_protect(const gp_builder *builder, gp_span source, read_pattern how) {
  return is_overwritten(builder, source, how) ? gp_span_bytes(gp_extent_of(source)) : 0;
}

static size_t overwritten_bytes(const gp_builder *builder) {
  const gp_program *program = &builder->program;
  size_t bytes = 0;
  for (int k = 0; k < program->input_count; k++)
    bytes += bytes_to_protect(builder, builder->input[k], read_pattern_of(program, k));
  for (int k = 0; k < program->table_count; k++)
    bytes += bytes_to_protect(builder, builder->table[k], read_pattern_of_table(builder, k));
  return bytes;
}

// Copying the outputs is cheaper when, say, one row of a matrix is computed from all the others.
static bool is_cheaper_to_copy_outputs(const gp_builder *builder, size_t sources) {
  const gp_program *program = &builder->program;
  if (gp_traits_of(program)->writes != GP_WRITES_ELEMENTWISE) return false;
  size_t outputs = 0;
  for (int k = 0; k < gp_output_routine(program)->count; k++)
    outputs += gp_span_bytes(builder->output[k]);
  return outputs < sources;
}

static bool make_room_for_copies(launch *l) {
  if (!l->copy) l->copy = malloc((GP_MAX_INPUTS + GP_MAX_TABLES) * sizeof *l->copy);
  return l->copy || gp_fail_host_memory();
}

static inline bool prepare_source(launch *l, gp_span span, read_pattern how, void **data) {
  if (l->has_overlap && is_overwritten(l->builder, span, how)) {
    gp_span extent = gp_extent_of(span);
    if (!make_room_for_copies(l) || !gp_clone(l->stream, &l->copy[l->copy_count], extent))
      return false;
    span.vector = &l->copy[l->copy_count++];
    span.offset -= extent.offset;
  }
  *data = gp_span_data(span);
  return gp_acquire_for_reading(span.vector, l->stream);
}

// The CPU reads the numbers where they are, unless a recording has to keep them.
static bool send_host_table(launch *l, gp_host_table table, int64_t length, void **data) {
  *data = (void *)table.elements;
  if (gp_is_cpu(l->stream->device) && !gp_active_recording(l->builder->context)) return true;
  if (!make_room_for_copies(l) ||
      !gp_new_vector(&l->copy[l->copy_count], l->stream, table.type, length))
    return false;
  gp_vector *copy = &l->copy[l->copy_count++];
  *data = copy->data;
  return gp_upload(l->stream, gp_whole(copy), table.elements);
}

static bool prepare_table(launch *l, int k, gp_job *job) {
  const gp_builder *builder = l->builder;
  gp_span span = builder->table[k];
  job->table_length[k] = span.length;
  if (!span.vector) return send_host_table(l, builder->host_table[k], span.length, &job->table[k]);
  return prepare_source(l, span, read_pattern_of_table(builder, k), &job->table[k]) &&
         (builder->program.kind != GP_KERNEL_FOR_EACH || !gp_is_table_written(builder, k) ||
          gp_acquire_for_writing(span.vector, l->stream));
}

static bool prepare_vectors(launch *l, gp_job *job) {
  const gp_builder *builder = l->builder;
  const gp_program *program = &builder->program;
  bool compacts = gp_traits_of(program)->writes == GP_WRITES_COMPACTED;
  for (int k = 0; k < program->input_count; k++) {
    if (!prepare_source(l, builder->input[k], read_pattern_of(program, k), &job->input[k]))
      return false;
    job->input_step[k] = gp_step_of(builder->input[k]);
  }
  for (int k = 0; k < program->table_count; k++) {
    if (!prepare_table(l, k, job)) return false;
  }
  for (int k = 0; k < gp_output_routine(program)->count; k++) {
    if (!gp_acquire_for_writing(builder->output[k].vector, l->stream)) return false;
    job->output[k] = gp_span_data(builder->output[k]);
    job->output_step[k] = gp_step_of(builder->output[k]);
    // In place, a later chunk of a selection writes over what an earlier one reads.
    for (int input = 0; compacts && input < program->input_count; input++)
      job->in_order |= job->input[input] == job->output[k];
  }
  return true;
}

// Later calls may have other numbers, so both forms of the program get their kernels.
static bool precompile(gp_builder *builder, gp_job *job) {
  gp_observer *observe = builder->context->observers.precompile_job;
  return gp_finish_program(builder, job, GP_ASSUMING_FORM) && observe(builder->context, job) &&
         gp_finish_program(builder, job, GP_GENERAL_FORM) && observe(builder->context, job) &&
         gp_finish_program(builder, job, GP_FITTING_FORM);
}

static bool issue(const gp_call *call, gp_job *job) {
  gp_context *context = call->builder->context;
  return (!context->observers.dump_job || context->observers.dump_job(context, job)) &&
         (!context->observers.precompile_job || precompile(call->builder, job)) &&
         gp_issue(call->stream, (gp_command){GP_RUN, .job = job});
}

static bool issue_passes(const gp_call *call, gp_job *job, const gp_launch_parameters *parameters) {
  for (int k = 0; k < parameters->pass_count; k++) {
    job->pass = parameters->pass[k];
    if (!issue(call, job)) return false;
  }
  return true;
}

static bool can_fault(const gp_program *program, gp_launch_parameters parameters) {
  return program->has_loops || program->has_reports || gp_is_long_job(program, parameters.length) ||
         program->routine[GP_LOAD].fault || program->routine[GP_STORE].fault ||
         (gp_traits_of(program)->writes == GP_WRITES_COMPACTED &&
          (parameters.capacity < parameters.length ||
           parameters.rejected_capacity < parameters.length));
}

static bool prepare_faults(const gp_call *call, gp_fault_channel *channel) {
  gp_builder *builder = call->builder;
  builder->sites.caller = call->caller;
  builder->sites.numbering.hides_results |=
      gp_traits_of(&builder->program)->writes == GP_WRITES_ONCE;
  return gp_prepare_faults(call->stream->device, &builder->sites, channel);
}

static bool write_directly(const gp_call *call, gp_launch_parameters parameters, bool has_overlap) {
  gp_builder *builder = call->builder;
  gp_device *device = call->stream->device;
  launch l = {builder, call->stream, has_overlap, 0, NULL};
  // Set field by field: clearing the large arrays would show in the cost of a small call.
  gp_job job;
  job.length = parameters.length;
  job.capacity = parameters.capacity;
  job.rejected_capacity = parameters.rejected_capacity;
  job.in_order = parameters.in_order;
  job.columns = builder->columns;
  job.max_iterations = gp_max_iterations_of(call);
  job.is_interrupted = &device->faults->is_interrupted;
  job.faults = (gp_fault_channel){0};
  for (int k = 0; k < gp_output_routine(&builder->program)->count; k++)
    builder->program.has_strided_outputs |= gp_step_of(builder->output[k]) != 1;
  for (int k = 0; builder->program.is_tiled && k < builder->program.table_count; k++)
    builder->program.is_tiled =
        builder->table[k].length > 0; // a tiled kernel may read any last element
  if (!gp_finish_program(builder, &job, GP_FITTING_FORM) ||
      (can_fault(job.program, parameters) && !prepare_faults(call, &job.faults)))
    return false;

  bool ran = prepare_vectors(&l, &job) &&
             (parameters.pass ? issue_passes(call, &job, &parameters) : issue(call, &job));
  for (int k = 0; k < l.copy_count; k++) gp_free_vector(&l.copy[k]);
  free(l.copy);
  return ran;
}

static bool write_through_temporaries(const gp_call *call, gp_launch_parameters parameters) {
  gp_builder *builder = call->builder;
  int count = gp_output_routine(&builder->program)->count;
  gp_vector temporary[GP_MAX_RESULTS] = {0};
  gp_span output[GP_MAX_RESULTS]; // saved, since a copy may begin a new program
  memcpy(output, builder->output, sizeof output);
  bool done = true;
  for (int k = 0; done && k < count; k++) {
    done = gp_new_vector(&temporary[k], call->stream, output[k].vector->type, parameters.length);
    builder->output[k] = gp_whole(&temporary[k]);
  }
  done = done && write_directly(call, parameters, false);
  for (int k = 0; k < count; k++) {
    // Once an output is written, the inputs have changed, so the call cannot be tried again.
    done = done && (gp_launch_copy(builder, call->stream, output[k], gp_whole(&temporary[k])) ||
                    (k > 0 && gp_fail_without_retry()));
    gp_free_vector(&temporary[k]);
  }
  return done;
}

bool gp_launch(const gp_call *call, gp_launch_parameters parameters) {
  const gp_builder *builder = call->builder;
  if (!gp_check_size(builder) || !gp_check_usable(call->stream->device)) return false;
  if (parameters.length == 0 && !gp_traits_of(&builder->program)->runs_when_empty) return true;
  if (gp_output_routine(&builder->program)->count == 0 &&
      builder->program.kind != GP_KERNEL_FOR_EACH)
    return true; // all were discarded
  size_t overwritten = overwritten_bytes(builder);
  return overwritten > 0 && is_cheaper_to_copy_outputs(builder, overwritten)
             ? write_through_temporaries(call, parameters)
             : write_directly(call, parameters, overwritten > 0);
}

void gp_add_map_output(gp_builder *builder, gp_span to, gp_term term) {
  builder->output[builder->program.routine[GP_LOAD].count] = to;
  gp_add_result(builder, GP_LOAD, term, to.vector->type);
}

bool gp_add_map_copy(gp_builder *builder, gp_span to, gp_span from) {
  gp_term element;
  if (!gp_add_input(builder, from, false, &element)) return false;
  gp_add_map_output(builder, to, element);
  return true;
}

bool gp_launch_copy(gp_builder *builder, gp_stream *stream, gp_span to, gp_span from) {
  if (to.vector->type == from.vector->type && to.skip == 0 && !gp_overlap(to, from))
    return gp_copy_bytes(stream, to, from);
  gp_call call = gp_plain_call(builder, stream, "copy");
  gp_begin_program_for(&call, GP_KERNEL_MAP);
  return gp_add_map_copy(builder, to, from) &&
         gp_launch(&call, (gp_launch_parameters){.length = to.length});
}
