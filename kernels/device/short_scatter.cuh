// A scatter in which the last of the values for one offset wins, in a single block. The Program is
// that of scatter.cuh.
//
// The block takes an element for each thread at a time. A hash table in shared memory finds the
// last thread with each offset, and only that one stores. Later rounds overwrite earlier ones.
#ifndef GPUPRIM_KERNELS_DEVICE_SHORT_SCATTER_CUH
#define GPUPRIM_KERNELS_DEVICE_SHORT_SCATTER_CUH

#include "block/access.cuh"
#include "common/dependent_launch.cuh"
#include "common/program.cuh"
#include "common/scalar_types.h"
#include "common/scatter_mode.h"
#include "common/utility.cuh"

template <class Program, class Tuning> struct ShortScatterKernel {
  static constexpr int BLOCK_THREADS = Tuning::THREADS, MIN_BLOCKS = 1;
  static constexpr int TILE = GP_LONGEST_SHORT_SCATTER, SLOTS = 2 * BLOCK_THREADS;

  struct Table {
    gp_u64 offset[BLOCK_THREADS];
    gp_u32 thread[SLOTS]; // from 1, so that 0 is an empty slot
  };
  static constexpr int STATIC_BYTES = sizeof(Table), DYNAMIC_BYTES = 0;

  // Gives the slot that this thread shares with all the others that have its offset.
  static DEVICE gp_u32 enter(Table &table, gp_u64 offset) {
    gp_u32 own = threadIdx.x + 1, slot = offset * 0x9E3779B97F4A7C15 >> (64 - log2_of(SLOTS));
    for (;; slot = (slot + 1) % SLOTS) {
      gp_u32 holder = atomicCAS(table.thread + slot, 0, own);
      if (holder == 0) return slot;
      if (table.offset[holder - 1] == offset) break;
    }
    atomicMax(table.thread + slot, own);
    return slot;
  }

  static DEVICE void run(const KernelParams<Program> &p) {
    __shared__ Table table;
    wait_for_previous_kernel();
    gp_i64 tile = (gp_i64)blockIdx.x * TILE;
    int in_tile = count_from(p, tile, TILE);
    FOR_ROLLED (int round = 0; round < in_tile; round += BLOCK_THREADS) {
      gp_i64 index = tile + round + threadIdx.x;
      int count = in_tile - round - (int)threadIdx.x;
      InputLoader<Program, Tuning, BLOCK_THREADS> inputs;
      typename Program::Entry entry;
      inputs.fetch(p, index, count);
      inputs.transform(p, index, count, &entry);
      gp_u64 offset = table.offset[threadIdx.x] = entry.*Program::Offset::MEMBER;
      table.thread[threadIdx.x] = table.thread[threadIdx.x + BLOCK_THREADS] = 0;
      __syncthreads();
      bool is_inside = count > 0 && offset < (gp_u64)p.capacity;
      gp_u32 slot = is_inside ? enter(table, offset) : 0;
      __syncthreads();
      if (is_inside && table.thread[slot] == threadIdx.x + 1)
        OutputWriter<Program, Tuning, 1>::write_row(p, &entry, offset, 1);
      __syncthreads();
    }
  }
};

#endif
