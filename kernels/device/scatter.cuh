// The scatter: outputs[offset] = store(load(inputs[i], i)). The Program also has Offset, the Field
// of Entry that holds the offset. An element whose offset is outside the outputs is skipped.
//
// Adjacent lanes take adjacent elements, so that offsets in order give coalesced stores.
#ifndef GPUPRIM_KERNELS_DEVICE_SCATTER_CUH
#define GPUPRIM_KERNELS_DEVICE_SCATTER_CUH

#include "block/access.cuh"
#include "common/dependent_launch.cuh"
#include "common/program.cuh"
#include "common/scalar_types.h"
#include "common/stop.cuh"
#include "common/utility.cuh"

template <class Program, class Tuning> struct ScatterKernel {
  static constexpr int BLOCK_THREADS = Tuning::THREADS, MIN_BLOCKS = 0;
  static constexpr int STATIC_BYTES = 0, DYNAMIC_BYTES = 0;
  static constexpr int ITEMS = Tuning::ITEMS, TILE = BLOCK_THREADS * ITEMS;
  static_assert(Tuning::IN_WIDTH == 1, "a row is one element");

  static DEVICE void run(const KernelParams<Program> &p) {
    wait_for_previous_kernel();
    gp_i64 tile = (gp_i64)blockIdx.x * TILE, first = tile + threadIdx.x;
    int in_tile = count_from(p, tile, TILE), count = in_tile - (int)threadIdx.x;
    if (Program::HAS_LOOPS && count <= 0) return;

    InputLoader<Program, Tuning, BLOCK_THREADS> inputs;
    typename Program::Entry entry[ITEMS];
    inputs.fetch(p, first, count);
    if (tile_must_skip(p)) return;
    bool has_fault = inputs.transform_quietly(p, first, count, entry);
    FOR_UNROLLED (int row = 0; row < ITEMS; row++) {
      gp_u64 offset = entry[row].*Program::Offset::MEMBER;
      if (row * BLOCK_THREADS < count && offset < (gp_u64)p.capacity)
        OutputWriter<Program, Tuning, 1>::write_row(p, entry + row, offset, 1);
    }
    inputs.report_if(has_fault, p, first, count);
  }
};

#endif
