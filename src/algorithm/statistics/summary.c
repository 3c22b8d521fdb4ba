// Completes a summary's job from its vectors, and issues the command.
#include "algorithm/statistics/summary.h"

#include "algorithm/precompiled.h"

int64_t gp_summary_length(const gp_summary_job *job) {
  int64_t words_of_cell = sizeof(gp_cell_summary) / sizeof(gp_u64);
  if (job->kind == GP_SUMMARY_CELLS) return job->rows.cells * job->columns.cells * words_of_cell;
  return job->kind == GP_SUMMARY_BINS ? job->bins : GP_SUM_BLOCKS;
}

bool gp_summarise(gp_stream *stream, gp_summary_job *job, gp_span elements, gp_span out) {
  if (elements.length == 0) return true;
  gp_type type = elements.vector->type;
  job->elements = gp_span_data(elements);
  job->length = elements.length;
  job->size = (int)gp_type_size(type);
  job->is_float = gp_is_float(type);
  job->is_signed = gp_is_signed(type);
  job->out = gp_span_data(out);
  return gp_acquire_for_reading(elements.vector, stream) &&
         gp_acquire_for_writing(out.vector, stream) &&
         gp_issue_precompiled(stream, (gp_command){GP_SUMMARY, .summary = job});
}
