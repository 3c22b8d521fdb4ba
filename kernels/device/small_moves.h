// The kernel for short copies and fills in a CUDA graph.
// The C compiler and nvcc both read this file.
#ifndef GPUPRIM_KERNELS_DEVICE_SMALL_MOVES_H
#define GPUPRIM_KERNELS_DEVICE_SMALL_MOVES_H

#include <stdint.h>

// Each block moves a tile of bytes. The driver is faster beyond GP_SMALL_MOVE_BYTES.
enum { GP_SMALL_MOVE_THREADS = 256, GP_SMALL_MOVE_TILE = 1024, GP_SMALL_MOVE_BYTES = 64 << 10 };

typedef struct {
  char *to;
  const char *from; // with NULL, the bytes of `pattern` are repeated
  uint64_t pattern;
  uint32_t bytes;
} gp_small_move;

#ifdef __cplusplus
extern "C" {
#endif

// Finds the kernel in the current context. Returns NULL or an error message.
struct CUfunc_st;
const char *gp_find_small_move(struct CUfunc_st **kernel);

#ifdef __cplusplus
}
#endif

#endif
