// NVRTC, loaded only when a kernel is not in the disk cache.
#ifndef GPUPRIM_CUDA_COMPILER_H
#define GPUPRIM_CUDA_COMPILER_H

#include <stdbool.h>
#include <stddef.h>

// `bytes` is to be passed to free.
typedef struct {
  char *bytes;
  size_t size;
} gp_binary;

// Fails if there is no NVRTC, or one that does not know the architecture.
bool gp_check_compiler(int architecture);

bool gp_compile(const char *source, int architecture, gp_binary *cubin);

#endif
