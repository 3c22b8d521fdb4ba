// Asks the back end how much workspace a sort needs, allocates that, and issues the command.
#include "algorithm/sort.h"

#include "algorithm/precompiled.h"
#include "runtime/recording.h"

bool gp_sort(gp_stream *stream, gp_span unsorted, gp_span keys, gp_span values, bool descending) {
  if (keys.length == 0) return true;
  gp_type type = keys.vector->type;
  gp_sort_job job = {.order = gp_order_of_type(type, descending),
                     .length = keys.length,
                     .key_size = gp_type_size(type),
                     .value_size = values.vector ? gp_type_size(values.vector->type) : 0,
                     .unsorted_keys = gp_span_data(unsorted),
                     .keys = gp_span_data(keys),
                     .values = values.vector ? gp_span_data(values) : NULL};
  const gp_backend *backend = stream->device->backend;
  gp_workspace workspace = {0};
  gp_vector storage = {0};
  bool sorted =
      backend->sort(stream, &job, &workspace) &&
      gp_allocate_workspace(stream, &workspace, &storage) &&
      gp_acquire_for_reading(unsorted.vector, stream) &&
      gp_acquire_for_writing(keys.vector, stream) &&
      (!values.vector || gp_acquire_for_writing(values.vector, stream)) &&
      gp_issue(stream, (gp_command){GP_SORT, workspace.data, workspace.bytes, .sort = &job});
  gp_free_vector(&storage);
  return sorted;
}
