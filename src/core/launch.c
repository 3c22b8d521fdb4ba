#include "core/launch.h"

#include "core/transfer.h"

typedef struct {
  gp_builder *builder;
  gp_stream *stream;
  int copy_count;
  gp_vector copy[GP_MAX_ARGUMENTS + GP_MAX_TABLES];
} launch;

// An input is read at the index being written, so it may coincide with an output; a table may not.
static bool is_overwritten(const gp_builder *builder, gp_span source, bool is_input) {
  if (builder->program.shape == GP_SHAPE_REDUCE) return false; // it writes after its last read
  for (int k = 0; k < gp_output_routine(&builder->program)->count; k++) {
    gp_span output = builder->output[k];
    if (gp_overlap(source, output) && !(is_input && source.offset == output.offset)) return true;
  }
  return false;
}

static bool prepare_sources(launch *l, const gp_span *source, int count, bool is_input,
                            void **data) {
  for (int k = 0; k < count; k++) {
    gp_span span = source[k];
    if (is_overwritten(l->builder, span, is_input)) {
      if (!gp_clone(l->stream, &l->copy[l->copy_count], span)) return false;
      span = gp_whole(&l->copy[l->copy_count++]);
    }
    if (!gp_claim_for_reading(span.vector, l->stream)) return false;
    data[k] = gp_span_data(span);
  }
  return true;
}

static bool prepare_and_run(launch *l, gp_job *job) {
  const gp_builder *builder = l->builder;
  gp_device *device = l->stream->device;
  if (!prepare_sources(l, builder->input, job->program->input_count, true, job->input) ||
      !prepare_sources(l, builder->table, job->program->table_count, false, job->table))
    return false;
  for (int k = 0; k < gp_output_routine(job->program)->count; k++) {
    if (!gp_claim_for_writing(builder->output[k].vector, l->stream)) return false;
    job->output[k] = gp_span_data(builder->output[k]);
  }
  if (device->context->observe_job && !device->context->observe_job(job)) return false;
  if (!device->backend->run(l->stream, job)) return false;
  device->context->stats.launches++;
  return !device->backend->is_host || gp_check_faults(device);
}

bool gp_launch(gp_builder *builder, gp_stream *stream, int64_t length, const char *caller) {
  if (!gp_check_size(builder)) return false;
  if (length == 0 && builder->program.shape != GP_SHAPE_REDUCE) return true;
  // Set field by field: clearing the large arrays would show in the cost of a small call.
  launch l;
  l.builder = builder;
  l.stream = stream;
  l.copy_count = 0;
  gp_job job;
  job.program = &builder->program;
  job.constant = builder->constant;
  job.caller = caller;
  job.length = length;

  bool ran = prepare_and_run(&l, &job);
  for (int k = 0; k < l.copy_count; k++) gp_free_vector(&l.copy[k]);
  return ran;
}
