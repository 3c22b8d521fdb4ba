// Compiled kernels on disk, by their source and architecture. The cache only saves time: whatever
// goes wrong with it, the kernel is compiled instead.
#ifndef GPUPRIM_CUDA_DISK_CACHE_H
#define GPUPRIM_CUDA_DISK_CACHE_H

#include "cuda/compiler.h"

bool gp_read_cached_kernel(const char *source, int architecture, gp_binary *cubin);
void gp_write_cached_kernel(const char *source, int architecture, gp_binary cubin);

#endif
