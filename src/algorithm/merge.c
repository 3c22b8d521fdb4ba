// Turns a request for a merge or a set operation into a job, and issues it.
#include "algorithm/merge.h"

#include "algorithm/precompiled.h"

static void *data_of(gp_span span) { return span.vector ? gp_span_data(span) : NULL; }

static bool acquire_input(gp_span span, gp_stream *stream) {
  return !span.vector || gp_acquire_for_reading(span.vector, stream);
}

static bool acquire_output(gp_span span, gp_stream *stream) {
  return !span.vector || gp_acquire_for_writing(span.vector, stream);
}

bool gp_merge(gp_stream *stream, const gp_merge_request *request, const char *caller) {
  if (!request->keeps && request->merged[0].length == 0) return true;
  gp_merge_job job = {.order = gp_order_of_type(request->a[0].vector->type, request->descending),
                      .a_length = request->a[0].length,
                      .b_length = request->b[0].length,
                      .keeps = request->keeps,
                      .capacity = request->capacity,
                      .count = data_of(request->count),
                      .count_size = request->keeps ? gp_span_bytes(request->count) : 0,
                      .column_count = request->column_count};
  gp_fault_sites sites = {.caller = caller, .numbering = GP_FROM_ONE};
  if (!gp_prepare_faults(stream->device, &sites, &job.faults)) return false;
  for (int k = 0; k < request->column_count; k++) {
    gp_span a = request->a[k], b = request->b[k], merged = request->merged[k];
    if (!acquire_input(a, stream) || !acquire_input(b, stream) || !acquire_output(merged, stream))
      return false;
    job.column[k].a = data_of(a);
    job.column[k].b = data_of(b);
    job.column[k].merged = data_of(merged);
    job.column[k].size = gp_type_size(a.vector->type);
  }
  return acquire_output(request->count, stream) &&
         gp_issue_precompiled(stream,
                              (gp_command){GP_MERGE, .merge = &job, .sites = job.faults.sites});
}
