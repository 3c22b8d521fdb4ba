// Asks the back end how much workspace a merge needs, allocates that, and issues the command.
#include "algorithm/merge.h"

#include "algorithm/precompiled.h"
#include "runtime/recording.h"

bool gp_merge(gp_stream *stream, const gp_merged_columns *columns, bool descending,
              const char *caller) {
  if (columns->merged[0].length == 0) return true;
  gp_device *device = stream->device;
  gp_merge_job job = {.order = gp_order_of_type(columns->a[0].vector->type, descending),
                      .a_length = columns->a[0].length,
                      .b_length = columns->b[0].length,

                      .column_count = columns->count};
  gp_fault_sites sites = {.caller = caller, .numbering = GP_FROM_ONE};
  if (!gp_prepare_faults(device, &sites, &job.faults)) return false;
  for (int k = 0; k < columns->count; k++) {
    gp_span a = columns->a[k], b = columns->b[k], merged = columns->merged[k];
    if (!gp_acquire_for_reading(a.vector, stream) || !gp_acquire_for_reading(b.vector, stream) ||
        !gp_acquire_for_writing(merged.vector, stream))
      return false;
    job.column[k].a = gp_span_data(a);
    job.column[k].b = gp_span_data(b);
    job.column[k].merged = gp_span_data(merged);
    job.column[k].size = gp_type_size(a.vector->type);
  }
  gp_workspace workspace = {0};
  gp_vector storage = {0};
  bool merged =
      device->backend->merge(stream, &job, &workspace) &&
      gp_allocate_workspace(stream, &workspace, &storage) &&
      gp_issue(stream, (gp_command){GP_MERGE, workspace.data, workspace.bytes, .merge = &job});
  gp_free_vector(&storage);
  return merged;
}
