// The part of gp_queue_merge that set_operation.cu defines.
#ifndef GPUPRIM_KERNELS_DEVICE_SET_OPERATION_H
#define GPUPRIM_KERNELS_DEVICE_SET_OPERATION_H

#include "common/merge_job.h"

void queue_set_operation(const gp_merge_job *job, gp_workspace *workspace,
                         struct CUstream_st *stream);

#endif
