#include "algorithm/launch.h"

#include <string.h>

#include "algorithm/map.h"
#include "base/error.h"
#include "runtime/transfer.h"

typedef struct {
  gp_builder *builder;
  gp_stream *stream;
  bool has_overlap; // some source is overwritten
  int copy_count;
  gp_vector copy[GP_MAX_INPUTS + GP_MAX_TABLES];
} launch;

typedef enum { IN_STEP, WITH_PREVIOUS, ANYWHERE } reading;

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

// A source that is read only at the index being written may coincide with an output. A selection
// writes at or before that index, and changes no previous element that it keeps in its place.
static bool may_coincide(const gp_builder *builder, int output, gp_span source, reading how) {
  gp_span written = builder->output[output];
  if (builder->program.kind == GP_KERNEL_SELECT) written.length = source.length;
  if (!gp_same_span(source, written)) return false;
  switch (builder->program.kind) {
  case GP_KERNEL_SCATTER:
  case GP_KERNEL_HISTOGRAM: return false;
  case GP_KERNEL_SELECT:
    return how == IN_STEP || (how == WITH_PREVIOUS && keeps(builder, output, source));
  default: return how == IN_STEP;
  }
}

static inline bool is_overwritten(const gp_builder *builder, gp_span source, reading how) {
  if (builder->program.kind == GP_KERNEL_REDUCE) return false; // it writes after its last read
  for (int k = 0; k < gp_output_routine(&builder->program)->count; k++) {
    if (gp_overlap(source, builder->output[k]) && !may_coincide(builder, k, source, how))
      return true;
  }
  return false;
}

static reading reading_of(const gp_program *program, int input) {
  return program->input[input].access & GP_LAGGED ? WITH_PREVIOUS : IN_STEP;
}

static size_t bytes_to_protect(const gp_builder *builder, gp_span source, reading how) {
  return is_overwritten(builder, source, how) ? gp_span_bytes(gp_extent_of(source)) : 0;
}

static size_t overwritten_bytes(const gp_builder *builder) {
  const gp_program *program = &builder->program;
  size_t bytes = 0;
  for (int k = 0; k < program->input_count; k++)
    bytes += bytes_to_protect(builder, builder->input[k], reading_of(program, k));
  for (int k = 0; k < program->table_count; k++)
    bytes += bytes_to_protect(builder, builder->table[k], ANYWHERE);
  return bytes;
}

// As when one row of a table is filled from the others.
static bool is_cheaper_to_write_aside(const gp_builder *builder, size_t sources) {
  const gp_program *program = &builder->program;
  if (program->kind != GP_KERNEL_MAP && program->kind != GP_KERNEL_SCAN) return false;
  size_t outputs = 0;
  for (int k = 0; k < gp_output_routine(program)->count; k++)
    outputs += gp_span_bytes(builder->output[k]);
  return outputs < sources;
}

static inline bool prepare_source(launch *l, gp_span span, reading how, void **data) {
  if (l->has_overlap && is_overwritten(l->builder, span, how)) {
    gp_span extent = gp_extent_of(span);
    if (!gp_clone(l->stream, &l->copy[l->copy_count], extent)) return false;
    span.vector = &l->copy[l->copy_count++];
    span.offset -= extent.offset;
  }
  *data = gp_span_data(span);
  return gp_acquire_for_reading(span.vector, l->stream);
}

static bool prepare_and_run(launch *l, gp_job *job) {
  gp_builder *builder = l->builder;
  gp_program *program = &builder->program;
  gp_context *context = l->stream->device->context;
  for (int k = 0; k < program->input_count; k++) {
    if (!prepare_source(l, builder->input[k], reading_of(program, k), &job->input[k])) return false;
    job->input_step[k] = gp_step_of(builder->input[k]);
  }
  for (int k = 0; k < program->table_count; k++) {
    if (!prepare_source(l, builder->table[k], ANYWHERE, &job->table[k])) return false;
  }
  for (int k = 0; k < gp_output_routine(program)->count; k++) {
    if (!gp_acquire_for_writing(builder->output[k].vector, l->stream)) return false;
    job->output[k] = gp_span_data(builder->output[k]);
    job->output_step[k] = gp_step_of(builder->output[k]);
    program->has_strided_outputs |= job->output_step[k] != 1;
    // In place, a later chunk of a selection writes over what an earlier one reads.
    for (int input = 0; program->kind == GP_KERNEL_SELECT && input < program->input_count; input++)
      job->in_order |= job->input[input] == job->output[k];
  }
  return (!context->watchers.dump_job || context->watchers.dump_job(context, job)) &&
         (!context->watchers.precompile_job || context->watchers.precompile_job(context, job)) &&
         gp_issue(l->stream, (gp_command){GP_RUN, .job = job});
}

static bool write_directly(gp_builder *builder, gp_stream *stream, int64_t length,
                           const char *caller, bool has_overlap) {
  // Set field by field: clearing the large arrays would show in the cost of a small call.
  launch l;
  l.builder = builder;
  l.stream = stream;
  l.has_overlap = has_overlap;
  l.copy_count = 0;
  gp_job job;
  job.program = &builder->program;
  job.constant = builder->constant;
  job.length = length;
  job.in_order = builder->in_order;
  job.max_iterations = builder->max_iterations;
  job.capacity = builder->capacity;
  gp_watch_for_faults(stream->device, &job, caller, builder->precondition);

  bool ran = prepare_and_run(&l, &job);
  for (int k = 0; k < l.copy_count; k++) gp_free_vector(&l.copy[k]);
  return ran;
}

static bool write_aside(gp_builder *builder, gp_stream *stream, int64_t length,
                        const char *caller) {
  int count = gp_output_routine(&builder->program)->count;
  gp_vector aside[GP_MAX_RESULTS] = {{0}};
  gp_span output[GP_MAX_RESULTS]; // a copy may use the builder
  memcpy(output, builder->output, sizeof output);
  bool done = true;
  for (int k = 0; done && k < count; k++) {
    done = gp_new_vector(&aside[k], stream, output[k].vector->type, length);
    builder->output[k] = gp_whole(&aside[k]);
  }
  done = done && write_directly(builder, stream, length, caller, false);
  for (int k = 0; k < count; k++) {
    done = done &&
           (gp_copy(stream, output[k], gp_whole(&aside[k])) || (k > 0 && gp_fail_without_retry()));
    gp_free_vector(&aside[k]);
  }
  return done;
}

bool gp_launch(gp_builder *builder, gp_stream *stream, int64_t length, const char *caller) {
  if (!gp_check_size(builder) || !gp_check_usable(stream->device)) return false;
  gp_kernel_kind kind = builder->program.kind;
  if (length == 0 && kind != GP_KERNEL_REDUCE && kind != GP_KERNEL_SELECT) return true;
  if (gp_output_routine(&builder->program)->count == 0) return true; // all were discarded
  size_t overwritten = overwritten_bytes(builder);
  return overwritten > 0 && is_cheaper_to_write_aside(builder, overwritten)
             ? write_aside(builder, stream, length, caller)
             : write_directly(builder, stream, length, caller, overwritten > 0);
}
