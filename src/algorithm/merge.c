// Turns a request for a merge or a set operation into a job, and issues it.
#include "algorithm/merge.h"

#include "algorithm/precompiled.h"

bool gp_merge(gp_stream *stream, const gp_merge_request *request, const char *caller) {
  if (!request->keeps && request->merged[0].length == 0) return true;
  gp_merge_job job = {.order = gp_order_of_type(request->a[0].vector->type, request->descending),
                      .a_length = request->a[0].length,
                      .b_length = request->b[0].length,
                      .keeps = request->keeps,
                      .capacity = request->capacity,
                      .count = gp_data_if_any(request->count),
                      .count_size = request->keeps ? gp_span_bytes(request->count) : 0,
                      .column_count = request->column_count};
  gp_fault_sites sites = {.caller = caller, .numbering = GP_FROM_ONE};
  if (!gp_prepare_faults(stream->device, &sites, &job.faults)) return false;
  for (int k = 0; k < request->column_count; k++) {
    gp_span a = request->a[k], b = request->b[k], merged = request->merged[k];
    if (!gp_acquire_input(a, stream) || !gp_acquire_input(b, stream) ||
        !gp_acquire_output(merged, stream))
      return false;
    job.column[k].a = gp_data_if_any(a);
    job.column[k].b = gp_data_if_any(b);
    job.column[k].merged = gp_data_if_any(merged);
    job.column[k].size = gp_type_size(a.vector->type);
  }
  return gp_acquire_output(request->count, stream) &&
         gp_issue_precompiled(stream,
                              (gp_command){GP_MERGE, .merge = &job, .sites = job.faults.sites});
}
