// What a scatter does with the values for one offset. The C compiler and NVRTC both read this file.
#ifndef GPUPRIM_KERNELS_COMMON_SCATTER_MODE_H
#define GPUPRIM_KERNELS_COMMON_SCATTER_MODE_H

// All but the first two take one contiguous output.
typedef enum {
  GP_SCATTER_ANY,  // stores any of them
  GP_SCATTER_LAST, // stores the last. It takes at most GP_LONGEST_SHORT_SCATTER elements
  // The output is a hash table of u64, in which 0 is an empty slot, and the upper half of a value
  // is its key. Each key gets one slot, at or after its offset, which keeps its greatest value.
  GP_SCATTER_HASH,
  // Sums the floats in pairwise order, as if they were sorted by offset, and adds the sum to the
  // output's element. Only the CPU can.
  GP_SCATTER_PAIRWISE_ADD,
  // These combine them with the output's element, in any order.
  GP_SCATTER_ADD,
  GP_SCATTER_MIN,
  GP_SCATTER_MAX,
  GP_SCATTER_BAND,
  GP_SCATTER_BOR,
  GP_SCATTER_BXOR,
  GP_SCATTER_MODE_COUNT
} gp_scatter_mode;

enum {
  GP_LONGEST_SHORT_SCATTER = 4096,
  GP_SHORT_SCATTER_THREAD_BYTES = 16, // of shared memory
  GP_ATOMIC_SCATTER_BYTES = 64 << 10, // all the shared memory of an sm_75
};

#endif
