// The CPU back end, which runs programs on the host's threads with vector instructions.
#ifndef GPUPRIM_BACKEND_CPU_BACKEND_H
#define GPUPRIM_BACKEND_CPU_BACKEND_H

#include "runtime/backend.h"

extern const gp_backend gp_cpu_backend;

#endif
