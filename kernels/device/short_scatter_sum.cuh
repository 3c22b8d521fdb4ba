// A scatter that adds floats in pairwise order, in a single block. The Program is that of
// scatter.cuh, with one contiguous output.
//
// The block sorts the elements by offset and index in shared memory, by a bitonic network. Each
// aligned block of positions with one offset then gets its sum at its last position, and the first
// thread of each offset adds the longest such blocks from the left.
#ifndef GPUPRIM_KERNELS_DEVICE_SHORT_SCATTER_SUM_CUH
#define GPUPRIM_KERNELS_DEVICE_SHORT_SCATTER_SUM_CUH

#include "block/access.cuh"
#include "common/dependent_launch.cuh"
#include "common/program.cuh"
#include "common/scalar_types.h"
#include "common/scatter_mode.h"
#include "common/utility.cuh"

// An element's offset, and below it its index.
extern __shared__ gp_u64 sort_keys[];

template <class Program, class Tuning, class = typename Program::Outputs>
struct ShortScatterSumKernel;

template <class Program, class Tuning, class Output>
struct ShortScatterSumKernel<Program, Tuning, List<Output>> {
  using Params = KernelParams<Program>;
  using T = typename Output::Type;
  static constexpr int BLOCK_THREADS = Tuning::THREADS, MIN_BLOCKS = 1;
  static constexpr int TILE = GP_LONGEST_SHORT_SCATTER, INDEX_BITS = log2_of(TILE);
  static constexpr int STATIC_BYTES = 0, DYNAMIC_BYTES = TILE * (sizeof *sort_keys + sizeof(T));

  // By index.
  static DEVICE T *values() { return (T *)(sort_keys + TILE); }
  static DEVICE T &value_at(int position) { return values()[sort_keys[position] % TILE]; }
  static DEVICE gp_u64 offset_at(int position) { return sort_keys[position] >> INDEX_BITS; }

  // Elements that are skipped or do not exist get the offset `capacity`, and so come last.
  static DEVICE void load(const Params &p, int padded) {
    FOR_ROLLED (int index = threadIdx.x; index < padded; index += BLOCK_THREADS) {
      int count = (int)p.length - index;
      InputLoader<Program, Tuning, BLOCK_THREADS> inputs;
      typename Program::Entry entry;
      inputs.fetch(p, index, count);
      inputs.transform(p, index, count, &entry);
      gp_u64 offset = entry.*Program::Offset::MEMBER;
      if (count <= 0 || offset > (gp_u64)p.capacity) offset = p.capacity;
      sort_keys[index] = offset << INDEX_BITS | index;
      values()[index] = entry.v0;
    }
  }

  static DEVICE void sort(int padded) {
    for (int size = 2; size <= padded; size *= 2) {
      for (int distance = size / 2; distance > 0; distance /= 2) {
        __syncthreads();
        for (int pair = threadIdx.x; pair < padded / 2; pair += BLOCK_THREADS) {
          int low = 2 * pair - (pair & distance - 1);
          gp_u64 a = sort_keys[low], b = sort_keys[low + distance];
          if ((a > b) == ((low & size) == 0)) sort_keys[low] = b, sort_keys[low + distance] = a;
        }
      }
    }
  }

  static DEVICE void sum_blocks(int padded) {
    for (int size = 2; size <= padded; size *= 2) {
      __syncthreads();
      for (int end = (threadIdx.x + 1) * size; end <= padded; end += BLOCK_THREADS * size) {
        if (offset_at(end - size) == offset_at(end - 1))
          value_at(end - 1) = value_at(end - 1 - size / 2) + value_at(end - 1);
      }
    }
  }

  static DEVICE T sum_from(int first, int padded) {
    gp_u64 offset = offset_at(first);
    T total = -0.0;
    while (first < padded && offset_at(first) == offset) {
      int size = (first | padded) & -(first | padded);
      while (offset_at(first + size - 1) != offset) size /= 2;
      first += size;
      total += value_at(first - 1);
    }
    return total;
  }

  static DEVICE void run(const Params &p) {
    wait_for_previous_kernel();
    int padded = 1 << (32 - __clz((int)p.length - 1));
    load(p, padded);
    sort(padded);
    sum_blocks(padded);
    __syncthreads();
    for (int first = threadIdx.x; first < padded; first += BLOCK_THREADS) {
      gp_u64 offset = offset_at(first);
      if (offset < (gp_u64)p.capacity && (first == 0 || offset_at(first - 1) != offset))
        Output::address(p)[offset] += sum_from(first, padded);
    }
  }
};

#endif
