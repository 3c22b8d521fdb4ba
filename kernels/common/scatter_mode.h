// What a scatter does with the values for one offset. The C compiler and NVRTC both read this file.
#ifndef GPUPRIM_KERNELS_COMMON_SCATTER_MODE_H
#define GPUPRIM_KERNELS_COMMON_SCATTER_MODE_H

#include "common/scalar_types.h"

// All but the first two take one contiguous output.
typedef enum {
  GP_SCATTER_ANY,  // stores any of them
  GP_SCATTER_LAST, // stores the last. It takes at most GP_LONGEST_SHORT_SCATTER elements
  // Finds the greatest u32 for each offset below 2^32. The output is a hash table of u64 with two
  // slots for each element. An entry has the offset in its upper half, and 0 is an empty slot.
  GP_SCATTER_HASH,
  // Sums the floats in pairwise order, as if they were sorted by offset, and adds the sum to the
  // output's element. A GPU takes at most GP_LONGEST_SHORT_SCATTER elements.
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

// The slot of that hash table from which linear probing looks for an offset.
GP_INLINE gp_u64 gp_first_slot(gp_u32 offset, gp_u32 slots) {
  gp_u32 mixed = offset * 0x9E3779B1U;
  mixed = (mixed ^ mixed >> 15) * 0x85EBCA6BU;
  return (gp_u64)mixed * slots >> 32;
}

#endif
