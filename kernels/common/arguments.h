// The arguments and constants that the host shares with every generated kernel. The C compiler and
// NVRTC both read this file.
#ifndef GPUPRIM_KERNELS_COMMON_ARGUMENTS_H
#define GPUPRIM_KERNELS_COMMON_ARGUMENTS_H

#include "common/fault.h"
#include "common/pass.h"

// A loop runs in batches of this many iterations. Between them it checks whether it must stop.
enum { GP_BATCH_ITERATIONS = 1024 };

// In device memory, for kernels/common/stop.cuh.
typedef struct {
  unsigned is_stopped; // cleared before each launch that can be stopped
  unsigned looked_at;  // the GPU's clock when a thread last read the host's flag
} gp_stop_state;

// How a grid of elements is divided into tiles, for kernels/device/for_each.cuh.
typedef struct {
  long long rows, columns;
  unsigned long long reciprocal; // 2^64 / across, rounded up; 0 if `across` is 1
  unsigned across, width_bits;   // the tiles in a row of them, and the logarithm of their width
} gp_rectangles;

// The fixed part of a kernel's parameter. The call's addresses, steps and constants follow it.
typedef struct {
  long long length;   // of the inputs
  long long capacity; // the length of the outputs of a selection, scatter or histogram
  gp_fault_channel faults;
  unsigned long long *scratch; // global memory through which blocks communicate
  unsigned scratch_words, tiles;
  // The limit on a loop's iterations is first_batch + later_batches * GP_BATCH_ITERATIONS.
  unsigned first_batch, later_batches;
  // Only for a launch that can be stopped. The host sets `is_interrupted`, in its own memory.
  volatile gp_stop_state *stop;
  const volatile unsigned char *is_interrupted;
  unsigned checks_tiles; // whether there is so much work that each tile begins with a check
  union {
    gp_rectangles rectangles;
    gp_kernel_pass pass;
  };
  long long rejected_capacity; // the length of a selection's outputs for the unmarked elements
} gp_arguments;

// Scratch memory starts with a header of one cache line, which holds a counter.
// - A reduction counts finished blocks there. One total for each bit of the length follows, and
//   then the total of each tile.
// - A scan counts tickets there. The total of each tile follows.
enum { GP_SCRATCH_HEADER_WORDS = 16, GP_LENGTH_BITS = 64 };

// Beside its workers, a block of a pipelined scan has a look-back warp and a publishing warp.
enum { GP_SCAN_HELPER_THREADS = 64 };

// A histogram with at most this many bins counts in shared memory.
enum { GP_MAX_SHARED_BINS = 16384 };

#endif
