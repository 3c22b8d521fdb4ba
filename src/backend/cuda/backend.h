// The back ends that the library is built with. Without the CUDA toolkit, the second has no
// devices.
#ifndef GPUPRIM_BACKEND_BACKENDS_H
#define GPUPRIM_BACKEND_BACKENDS_H

#include "runtime/backend.h"

extern const gp_backend gp_cpu_backend, gp_cuda_backend;

#endif
