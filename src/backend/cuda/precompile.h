// Between these two calls, the kernel of every job that the context runs, on whichever device, is
// compiled into the disk cache. That needs NVRTC, but no driver.
#ifndef GPUPRIM_BACKEND_CUDA_PRECOMPILE_H
#define GPUPRIM_BACKEND_CUDA_PRECOMPILE_H

#include "runtime/context.h"

// If `count` is 0, it compiles for the architectures of this machine's GPUs.
bool gp_begin_precompiling(gp_context *context, const int *architectures, int count);

// Returns the number of kernels, over all the architectures, that are now in the cache.
int64_t gp_end_precompiling(gp_context *context);

#endif
