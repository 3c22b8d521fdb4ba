// The elementwise kernel: outputs[i] = load(inputs[i], i). A thread reads all its elements before
// it writes any, so an output may also be an input.
//
// Each block takes one tile, since many small blocks keep more of the memory system busy than a few
// that loop. On an H200 the time varied by under 1% for 128 to 512 threads and 16
// to 64 bytes a thread.
#ifndef GPUPRIM_KERNELS_DEVICE_MAP_CUH
#define GPUPRIM_KERNELS_DEVICE_MAP_CUH

#include "block/access.cuh"
#include "common/dependent_launch.cuh"
#include "common/program.cuh"
#include "common/scalar_types.h"
#include "common/stop.cuh"
#include "common/utility.cuh"

template <class Program, class Tuning, class = typename Program::Inputs,
          class = typename Program::Outputs>
struct MapKernel;

template <class Program, class Tuning, class... Input, class... Output>
struct MapKernel<Program, Tuning, List<Input...>, List<Output...>> {
  using Params = KernelParams<Program>;
  static constexpr int BLOCK_THREADS = Tuning::THREADS, MIN_BLOCKS = Tuning::MIN_BLOCKS;
  static constexpr int STATIC_BYTES = 0, DYNAMIC_BYTES = 0;
  static constexpr int ITEMS = Tuning::ITEMS, TILE = BLOCK_THREADS * ITEMS;
  static constexpr int WIDTH = Tuning::IN_WIDTH, ROWS = ITEMS / WIDTH;
  static_assert(Tuning::OUT_WIDTH == WIDTH, "a thread writes the elements that it read");

  // Unaligned outputs are cheaper to write if all of a warp's rows are adjacent.
  static constexpr bool SHIFTS_OUT = Tuning::SHIFTS_OUT;
  static constexpr int STRIDE = (SHIFTS_OUT ? 32 : BLOCK_THREADS) * WIDTH;
  using Loader = InputLoader<Program, Tuning, STRIDE>;

  // Returns a zero that depends on all the loads. Without it, a swap would store to an address
  // whose load is still in flight, which makes it three times slower.
  static DEVICE gp_u32 zero_after(const Params &p, const Loader &inputs) {
    gp_u32 seen = 0;
    FOR_UNROLLED (int row = 0; row < ROWS; row++) {
      ((seen |=
        inputs.template rows<Input>().row(Input::address(p), row)[0] != typename Input::Type()),
       ...);
    }
    return seen & (gp_u32)((gp_u64)p.length >> 63);
  }

  static DEVICE void run(const Params &p) {
    wait_for_previous_kernel();
    int warp_start = SHIFTS_OUT ? warp_index() * 32 * ITEMS : 0;
    int own = warp_start + (SHIFTS_OUT ? lane_index() : (int)threadIdx.x) * WIDTH;
    gp_i64 tile = (gp_i64)blockIdx.x * TILE, first = tile + own;
    int in_tile = count_from(p, tile, TILE), count = in_tile - own;
    if (Program::HAS_LOOPS && count <= 0) return;

    Loader inputs;
    typename Program::Acc values[ITEMS];
    inputs.fetch(p, first, count);
    if (tile_must_skip(p)) return; // here, so that its load overlaps those
    // A thread that faults writes nothing, since its inputs must last until it has reported that.
    bool has_fault = inputs.transform_quietly(p, first, count, values);
    int written = has_fault ? 0 : count;
    if (sizeof...(Output) > 1) first += zero_after(p, inputs);
    if (SHIFTS_OUT && in_tile - warp_start >= 32 * ITEMS &&
        !(Program::LOAD_CAN_FAULT && __any_sync(~0u, has_fault))) {
      OutputWriter<Program, Tuning, WIDTH, ROWS>::write_warp_rows(p, values, first);
    } else {
      FOR_UNROLLED (int row = 0; row < ROWS; row++) {
        OutputWriter<Program, Tuning, WIDTH>::write_row(
            p, values + row * WIDTH, first + row * STRIDE, written - row * STRIDE);
      }
    }
    Loader::report_if(has_fault, p, first, count);
  }
};

#endif
