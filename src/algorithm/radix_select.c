// Makes the jobs of a radix select from spans, and issues them.
#include "algorithm/radix_select.h"

#include "algorithm/precompiled.h"

static gp_key_rows key_rows_of(gp_rows_to_search rows) {
  gp_type type = rows.keys.vector->type;
  return (gp_key_rows){gp_order_of_type(type, rows.descending), gp_type_size(type),
                       gp_span_data(rows.keys), rows.count, rows.keys.length / rows.count};
}

bool gp_order_statistics(gp_stream *stream, gp_rows_to_search rows, gp_span positions,
                         gp_span found) {
  gp_order_statistics_job job = {key_rows_of(rows), gp_span_data(positions), positions.length,
                                 gp_span_data(found)};
  return gp_acquire_for_reading(rows.keys.vector, stream) &&
         gp_acquire_for_reading(positions.vector, stream) &&
         gp_acquire_for_writing(found.vector, stream) &&
         gp_issue_precompiled(stream, (gp_command){GP_ORDER_STATISTICS, .order_statistics = &job});
}

bool gp_top_k(gp_stream *stream, gp_rows_to_search rows, gp_span keys, gp_span indices) {
  gp_top_k_job job = {key_rows_of(rows), keys.length / rows.count, gp_span_data(keys),
                      gp_span_data(indices)};
  return gp_acquire_for_reading(rows.keys.vector, stream) &&
         gp_acquire_for_writing(keys.vector, stream) &&
         gp_acquire_for_writing(indices.vector, stream) &&
         gp_issue_precompiled(stream, (gp_command){GP_TOP_K, .top_k = &job});
}
