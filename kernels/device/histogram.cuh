// The histogram: output[offset] += 1 for each element. The Program also has Offset, the Field of
// Entry that holds the element's bin. An element whose bin is outside the output is skipped.
//
// Each block loops over many tiles. It counts the first bins, which are often all, in shared
// memory, and adds those counts to the output at the end. The host starts enough blocks that those
// counts fit in 32 bits.
#ifndef GPUPRIM_KERNELS_DEVICE_HISTOGRAM_CUH
#define GPUPRIM_KERNELS_DEVICE_HISTOGRAM_CUH

#include "block/access.cuh"
#include "common/arguments.h"
#include "common/dependent_launch.cuh"
#include "common/ordered.cuh"
#include "common/program.cuh"
#include "common/scalar_types.h"
#include "common/stop.cuh"
#include "common/utility.cuh"

extern __shared__ gp_u32 shared_bins[];

// The type of this size that atomicAdd takes.
template <int BYTES> struct Unsigned { using Type = unsigned long long; };
template <> struct Unsigned<4> { using Type = unsigned; };

template <class Program, class Tuning, class = typename Program::Outputs> struct HistogramKernel;

template <class Program, class Tuning, class Output>
struct HistogramKernel<Program, Tuning, List<Output>> {
  using Params = KernelParams<Program>;
  static constexpr int BLOCK_THREADS = Tuning::THREADS, MIN_BLOCKS = 1;
  // The bins take all the shared memory of an sm_75.
  static constexpr int STATIC_BYTES = 0, DYNAMIC_BYTES = GP_MAX_SHARED_BINS * sizeof *shared_bins;
  static constexpr int ITEMS = Tuning::ITEMS, TILE = BLOCK_THREADS * ITEMS;
  static constexpr int WIDTH = Tuning::IN_WIDTH, STRIDE = BLOCK_THREADS * WIDTH;
  static constexpr auto BIN = Program::Offset::MEMBER;

  template <class Add>
  static DEVICE void add_tile(const Params &p, gp_i64 first, int count, Add add) {
    InputLoader<Program, Tuning, STRIDE> inputs;
    typename Program::Entry entry[ITEMS];
    inputs.fetch(p, first, count);
    inputs.transform(p, first, count, entry);
    FOR_UNROLLED (int item = 0; item < ITEMS; item++) {
      bool exists = item / WIDTH * STRIDE + item % WIDTH < count;
      if (exists && entry[item].*BIN < (gp_u32)p.capacity) add(entry[item].*BIN);
    }
  }

  // Calls add(bin) for each of the block's elements. Whole tiles get code of their own, without the
  // tests for the end of the input.
  template <class Add> static DEVICE void add_tiles(const Params &p, Add add) {
    gp_i64 tile = (gp_i64)blockIdx.x * TILE;
    int own = threadIdx.x * WIDTH;
    for (; tile + TILE <= p.length; tile += (gp_i64)gridDim.x * TILE) {
      if (warp_must_skip(p)) return;
      add_tile(p, tile + own, TILE, add);
    }
    if (tile < p.length) add_tile(p, tile + own, (int)(p.length - tile) - own, add);
  }

  static DEVICE void run(const Params &p) {
    wait_for_previous_kernel();
    auto *bins = (typename Unsigned<sizeof(typename Output::Type)>::Type *)Output::address(p);
    int shared_count = p.capacity < GP_MAX_SHARED_BINS ? p.capacity : GP_MAX_SHARED_BINS;
    for (int k = threadIdx.x; k < shared_count; k += BLOCK_THREADS) shared_bins[k] = 0;
    __syncthreads();
    if (p.capacity > GP_MAX_SHARED_BINS) {
      add_tiles(p, [&](gp_u32 bin) {
        if (bin < GP_MAX_SHARED_BINS)
          atomicAdd(shared_bins + bin, 1);
        else
          reduce_add(bins + bin, 1);
      });
    } else {
      add_tiles(p, [&](gp_u32 bin) { atomicAdd(shared_bins + bin, 1); });
    }
    __syncthreads();
    for (int k = threadIdx.x; k < shared_count; k += BLOCK_THREADS) {
      if (shared_bins[k]) reduce_add(bins + k, shared_bins[k]);
    }
  }
};

#endif
