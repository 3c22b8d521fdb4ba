// The CUDA back end. In a build without the CUDA toolkit it has no devices.
#ifndef GPUPRIM_BACKEND_CUDA_BACKEND_H
#define GPUPRIM_BACKEND_CUDA_BACKEND_H

#include "runtime/backend.h"

extern const gp_backend gp_cuda_backend;

#endif
