// Makes a sort's job from spans, and issues it.
#include "algorithm/sort.h"

#include "algorithm/precompiled.h"

static gp_sort_job job_of(const gp_sort_request *request) {
  gp_type type = request->unsorted.vector->type;
  const gp_vector *values = request->values.vector;
  return (gp_sort_job){.order = gp_order_of_type(type, request->descending),
                       .length = request->unsorted.length,
                       .key_size = gp_type_size(type),
                       .value_size = values ? gp_type_size(values->type) : 0,
                       .unsorted_keys = gp_span_data(request->unsorted),
                       .keys = gp_data_if_any(request->keys),
                       .values = gp_data_if_any(request->values),
                       .row_length = request->row_length,
                       .starts = gp_data_if_any(request->starts),
                       .start_count = request->starts.length,
                       .is_argsort = !request->keys.vector};
}

static bool acquire(gp_stream *stream, const gp_sort_request *request) {
  return gp_acquire_input(request->unsorted, stream) && gp_acquire_input(request->starts, stream) &&
         gp_acquire_output(request->keys, stream) && gp_acquire_output(request->values, stream);
}

bool gp_sort(gp_stream *stream, const gp_sort_request *request) {
  if (request->unsorted.length == 0) return true;
  gp_sort_job job = job_of(request);
  return acquire(stream, request) &&
         gp_issue_precompiled(stream, (gp_command){GP_SORT, .sort = &job});
}
