// The part of the CPU back end's merge that runs set operations.
#ifndef GPUPRIM_BACKEND_CPU_MERGING_SET_OPERATION_H
#define GPUPRIM_BACKEND_CPU_MERGING_SET_OPERATION_H

#include <stdbool.h>

#include "base/interrupt.h"
#include "common/merge_job.h"

bool gp_cpu_set_operation(const gp_merge_job *job, gp_workspace *workspace,
                          gp_interrupt *interrupt);

#endif
