// Runs load(inputs[i], i) for each element, for its effects. It also serves as the map of a grid,
// and then writes the results. Unlike other kernels it never runs load past the end.
//
// The Program also has:
//   IS_TILED       whether the elements form a grid, of which each block takes a rectangle
//   WRITES_LATER   whether load only lists its effects in its Entry, and `write` has them happen.
//                  The loads of all a thread's items can then be in flight together
#ifndef GPUPRIM_KERNELS_DEVICE_FOR_EACH_CUH
#define GPUPRIM_KERNELS_DEVICE_FOR_EACH_CUH

#include "block/access.cuh"
#include "common/dependent_launch.cuh"
#include "common/program.cuh"
#include "common/scalar_types.h"
#include "common/stop.cuh"
#include "common/utility.cuh"

template <class Program, class Tuning> struct ForEachKernel {
  using Params = KernelParams<Program>;
  using Loader = InputLoader<Program, Tuning, 1, 1>;
  static constexpr int BLOCK_THREADS = Tuning::THREADS, MIN_BLOCKS = Tuning::MIN_BLOCKS;
  static constexpr int STATIC_BYTES = 0, DYNAMIC_BYTES = 0;
  static constexpr int ITEMS = Tuning::ITEMS, TILE = BLOCK_THREADS * ITEMS;
  static constexpr bool IS_MAP = !__is_empty(typename Program::Out);
  static_assert(Tuning::IN_WIDTH == 1, "a row is one element");

  // A thread's items lie `stride` elements apart. Item k exists if k * gap is less than `room`.
  struct Items {
    gp_i64 first, stride;
    int gap, room;
  };

  static DEVICE Items find_items(const Params &p) {
    if (!Program::IS_TILED) {
      gp_i64 first = (gp_i64)blockIdx.x * TILE + threadIdx.x;
      return {first, BLOCK_THREADS, BLOCK_THREADS, count_from(p, first, TILE)};
    }
    const gp_rectangles &tiles = p.rectangles;
    gp_u32 down = tiles.reciprocal ? __umul64hi(blockIdx.x, tiles.reciprocal) : blockIdx.x;
    gp_u32 across = blockIdx.x - down * tiles.across, bits = tiles.width_bits;
    gp_i64 column = ((gp_u64)across << bits) + (threadIdx.x & (1U << bits) - 1);
    gp_i64 row = (gp_u64)down * (TILE >> bits) + (threadIdx.x >> bits);
    int gap = BLOCK_THREADS >> bits, room = tiles.rows - row < TILE ? tiles.rows - row : TILE;
    return {row * tiles.columns + column, gap * tiles.columns, gap,
            column < tiles.columns ? room : 0};
  }

  // A thread that faults writes no result, since its inputs must last until it has reported that.
  // Where load has no effects, an item past the end repeats the first, which saves a branch.
  static DEVICE void run(const Params &p) {
    constexpr bool MAY_REPEAT = !Program::HAS_LOOPS && (Program::WRITES_LATER || IS_MAP);
    wait_for_previous_kernel();
    Items own = find_items(p);
    if (own.room <= 0) return;
    auto exists = [&](int item) { return item == 0 || item * own.gap < own.room; };
    auto index = [&](int item) { return own.first + (exists(item) ? item * own.stride : 0); };
    Loader inputs[ITEMS];
    FOR_UNROLLED (int item = 0; item < ITEMS; item++) inputs[item].fetch(p, index(item), 1);
    if (tile_must_skip(p)) return;
    typename Program::Entry result[ITEMS];
    bool has_fault[ITEMS] = {};
    FOR_UNROLLED (int item = 0; item < ITEMS; item++) {
      if (exists(item) || MAY_REPEAT)
        has_fault[item] = inputs[item].transform_quietly(p, index(item), 1, result + item);
    }
    bool has_any_fault = false;
    FOR_UNROLLED (int item = 0; item < ITEMS && exists(item); item++) {
      if constexpr (Program::WRITES_LATER) Program::write(p, result[item]);
      if (!has_fault[item])
        OutputWriter<Program, Tuning, 1>::write_row(p, result + item, index(item), 1);
      has_any_fault |= has_fault[item];
    }
    if (!has_any_fault) return;
    FOR_UNROLLED (int item = 0; item < ITEMS && exists(item); item++)
      Loader::report_if(has_fault[item], p, index(item), 1);
  }
};

#endif
