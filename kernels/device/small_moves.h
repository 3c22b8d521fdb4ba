// A kernel for a graph's short copies and fills. The C compiler and nvcc both read this file.
#ifndef GPUPRIM_SMALL_MOVES_H
#define GPUPRIM_SMALL_MOVES_H

#include <stdint.h>

// A block moves a share of the bytes. Longer moves are better left to the driver.
enum { GP_SMALL_MOVE_THREADS = 256, GP_SMALL_MOVE_SHARE = 1024, GP_SMALL_MOVE_BYTES = 64 << 10 };

typedef struct {
  char *to;
  const char *from; // with NULL, the bytes of `pattern` are repeated
  uint64_t pattern;
  uint32_t bytes;
} gp_small_move;

#ifdef __cplusplus
extern "C" {
#endif

// Finds it in the current context, and gives NULL or the cause of a failure.
struct CUfunc_st;
const char *gp_find_small_move(struct CUfunc_st **kernel);

#ifdef __cplusplus
}
#endif

#endif
