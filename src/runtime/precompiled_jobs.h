// Lists the jobs that take no operator, and whose code is therefore compiled with the library.
//
// A row X(KIND, name) makes the command GP_KIND, and needs three things:
// - the struct gp_name_job, in a header that is included below. A recording copies it byte for
//   byte, so it may point to the device's memory but not to its maker's stack;
// - gp_queue_name, which that header declares and a file in kernels/device/ defines;
// - gp_cpu_name, which backend/cpu/precompiled.h declares.
// gp_issue_precompiled (algorithm/precompiled.h) then runs or records such a job.
#ifndef GPUPRIM_RUNTIME_PRECOMPILED_JOBS_H
#define GPUPRIM_RUNTIME_PRECOMPILED_JOBS_H

#include "common/merge_job.h"
#include "common/radix_select_job.h"
#include "common/sort_job.h"
#include "common/summary_job.h"

#define GP_PRECOMPILED_JOBS(X)                                                                     \
  X(SORT, sort)                                                                                    \
  X(SUMMARY, summary)                                                                              \
  X(ORDER_STATISTICS, order_statistics)                                                            \
  X(TOP_K, top_k)                                                                                  \
  X(MERGE, merge)

#endif
