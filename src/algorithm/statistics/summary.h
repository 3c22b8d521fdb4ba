// One pass of describe or plot over a vector.
#ifndef GPUPRIM_ALGORITHM_STATISTICS_SUMMARY_H
#define GPUPRIM_ALGORITHM_STATISTICS_SUMMARY_H

#include "common/summary_job.h"
#include "runtime/span.h"

// The length of the job's output, in words of 8 bytes.
int64_t gp_summary_length(const gp_summary_job *job);

// Fills in what the job says of its elements and its output, and runs it.
bool gp_summarise(gp_stream *stream, gp_summary_job *job, gp_span elements, gp_span out);

#endif
