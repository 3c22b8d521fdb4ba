// A stable merge sort by the user's comparison, in the passes of common/pass.h. The Program's load
// is that comparison: its In holds two elements, and it says whether the first precedes the second.
// It also has `pair`, which makes an In of two Outs, and Sources, the Vector behind each field of
// those.
//
// Threads and blocks find where their share of a merge begins by a binary search (merge path). With
// an inconsistent comparison those shares may overlap or leave gaps. So each is checked against the
// next, and a merge whose shares do not fit together leaves its elements as they are.
#ifndef GPUPRIM_KERNELS_DEVICE_MERGE_SORT_CUH
#define GPUPRIM_KERNELS_DEVICE_MERGE_SORT_CUH

#include "common/dependent_launch.cuh"
#include "common/fault.cuh"
#include "common/pass.h"
#include "common/program.cuh"
#include "common/scalar_types.h"
#include "common/shared_memory.h"
#include "common/stop.cuh"
#include "common/utility.cuh"

template <class Program, class Tuning, class = typename Program::Sources,
          class = typename Program::Outputs>
struct MergeSortKernel;

template <class Program, class Tuning, class... Source, class... Output>
struct MergeSortKernel<Program, Tuning, List<Source...>, List<Output...>> {
  using Params = KernelParams<Program>;
  using Element = typename Program::Out;
#if __CUDA_ARCH__ >= 800
  static constexpr int MOST_BLOCKS =
      1536 / Tuning::THREADS; // that any multiprocessor has threads for
#else
  static constexpr int MOST_BLOCKS = 1024 / Tuning::THREADS;
#endif
  static constexpr int BLOCK_THREADS = Tuning::THREADS,
                       MIN_BLOCKS = smaller(Tuning::MIN_BLOCKS, MOST_BLOCKS);
  static constexpr int ITEMS = Tuning::ITEMS, TILE = BLOCK_THREADS * ITEMS;
  static constexpr int STATIC_BYTES = 0;
  static constexpr int DYNAMIC_BYTES = GP_MERGE_SORT_BYTES(BLOCK_THREADS, ITEMS, sizeof(Element));

  // In the workspace.
  struct Splits {
    gp_i64 broken_run; // the length of the runs in the latest pass whose shares did not fit
    gp_i64 of_tile[1]; // for each: how many of the left run's elements go to earlier tiles
  };
  static DEVICE Splits *splits(const Params &p) { return (Splits *)p.pass.workspace; }

  // Shared memory has a split for each thread, and then the tile.
  static DEVICE gp_i64 *shared_splits() {
    extern __shared__ __align__(16) unsigned char dynamic_shared[];
    return (gp_i64 *)dynamic_shared;
  }
  static DEVICE Element *shared_tile() { return (Element *)(shared_splits() + BLOCK_THREADS); }

  static DEVICE Element read(const Params &p, gp_i64 index) {
    Element element;
    ((element.*Source::MEMBER = Source::address(p)[index]), ...);
    return element;
  }

  static __device__ __noinline__ void report(const Params &p, Element left, Element right) {
    unsigned lanes = __activemask();
    if (best_priority(p.faults) < priority_of(GP_FAULT_IN_INPUT, 0)) {
      Fault fault = Program::find_fault(p, Program::pair(left, right), 0);
      elect_fault(p.faults, GP_FAULT_IN_INPUT, fault.site ? fault : Fault(GP_FAULT_CHANGED), 0);
    }
    __syncwarp(lanes); // as in report_spoiled
  }

  static DEVICE bool precedes(const Params &p, Element left, Element right) {
    gp_u32 fault = 0;
    bool holds = Program::load(p, Program::pair(left, right), 0, fault).v0;
    if constexpr (Program::LOAD_CAN_FAULT) {
      if (fault) report(p, left, right);
    }
    return holds;
  }

  // How many of the first `count` elements of a merge come from its left run. The right run follows
  // the left one, and at(k) reads both.
  template <class Index, class At>
  static DEVICE Index find_split(const Params &p, At at, Index left, Index right, Index count) {
    Index low = max(count - right, (Index)0), high = min(count, left);
    FOR_ROLLED (; low < high;) {
      Index middle = (low + high) >> 1;
      if (precedes(p, at(left + count - 1 - middle), at(middle)))
        high = middle;
      else
        low = middle + 1;
    }
    return low;
  }

  // The two runs that a tile of the output is merged from.
  struct Runs {
    gp_i64 first, left, right; // where they start, and their lengths
    gp_i64 before;             // how many of their elements go to earlier tiles
    int count;                 // and how many to this one

    DEVICE Runs(const Params &p, gp_u32 tile) {
      gp_i64 run = p.pass.piece;
      before = (gp_i64)(tile & p.pass.pieces - 1) * TILE;
      first = (gp_i64)tile * TILE - before;
      left = min(run, p.length - first);
      right = min(run, p.length - first - left);
      count = count_from(p, first + before, TILE);
    }
    DEVICE bool ends_here() const { return before + count == left + right; }
  };

  // A block's last thread repeats the search of the next block's first, to check its own last tile.
  static DEVICE void find_splits(const Params &p) {
    gp_u32 tile = blockIdx.x * (BLOCK_THREADS - 1) + threadIdx.x;
    bool exists = (gp_i64)tile * TILE < p.length;
    Runs runs(p, exists ? tile : 0);
    auto at = [&](gp_i64 index) { return read(p, runs.first + index); };
    gp_i64 split = shared_splits()[threadIdx.x] =
        find_split(p, at, runs.left, runs.right, runs.before);
    __syncthreads();
    if (!exists || threadIdx.x == BLOCK_THREADS - 1) return;
    splits(p)->of_tile[tile] = split;
    if (!runs.ends_here() && (gp_u64)(shared_splits()[threadIdx.x + 1] - split) > TILE)
      splits(p)->broken_run = p.pass.piece;
  }

  // Merges two adjacent runs of the shared tile in place. All the threads call this, each with the
  // runs that its ITEMS elements of the result belong to.
  static DEVICE void merge_in_tile(const Params &p, int first, int left, int right) {
    Element *runs = shared_tile() + first, merged[ITEMS];
    int *starts = (int *)shared_splits();
    int before = (int)threadIdx.x * ITEMS - first, end = left + right;
    int i = find_split(
        p, [&](int index) { return runs[index]; }, left, right, min(before, end));
    int j = left + min(before, end) - i;
    starts[threadIdx.x] = i;
    Element a = runs[i], b = runs[j];
    FOR_UNROLLED (int k = 0; k < ITEMS; k++) {
      bool takes_b = j < end && (i >= left || precedes(p, b, a));
      merged[k] = takes_b ? b : a;
      j += takes_b;
      i += !takes_b;
      Element next = runs[takes_b ? j : i];
      a = takes_b ? a : next;
      b = takes_b ? next : b;
    }
    __syncthreads();
    if (__syncthreads_or(before + ITEMS < end && starts[threadIdx.x + 1] != i)) return;
    FOR_UNROLLED (int k = 0; k < ITEMS; k++) shared_tile()[threadIdx.x * ITEMS + k] = merged[k];
    __syncthreads();
  }

  // Each thread sorts its own ITEMS elements, by swapping neighbours (odd-even transposition).
  static DEVICE void sort_items(const Params &p, int count) {
    Element *own = shared_tile() + threadIdx.x * ITEMS, item[ITEMS];
    FOR_UNROLLED (int k = 0; k < ITEMS; k++) item[k] = own[k];
    FOR_ROLLED (int round = 0; round < ITEMS; round += 2) {
      FOR_UNROLLED (int parity = 0; parity < 2; parity++) {
        FOR_UNROLLED (int k = parity + 1; k < ITEMS; k += 2) {
          Element a = item[k - 1], b = item[k];
          bool swaps = k < count && precedes(p, b, a);
          item[k - 1] = swaps ? b : a;
          item[k] = swaps ? a : b;
        }
      }
    }
    FOR_UNROLLED (int k = 0; k < ITEMS; k++) own[k] = item[k];
    __syncthreads();
  }

  // Fills the shared tile with `left` elements from one place, and the rest from another.
  static DEVICE void stage(const Params &p, int count, gp_i64 left_first, int left,
                           gp_i64 right_first) {
    Element item[ITEMS];
    FOR_UNROLLED (int k = 0; k < ITEMS; k++) {
      int index = k * BLOCK_THREADS + threadIdx.x;
      item[k] = index < count ? read(p, (index < left ? left_first : right_first - left) + index)
                              : Element();
    }
    FOR_UNROLLED (int k = 0; k < ITEMS; k++)
      shared_tile()[k * BLOCK_THREADS + threadIdx.x] = item[k];
    __syncthreads();
  }

  static DEVICE void run(const Params &p) {
    wait_for_previous_kernel();
    if (block_must_skip(p)) return;
    if (p.pass.kind == GP_FIND_SPLITS) return find_splits(p);
    bool sorts = p.pass.kind == GP_SORT_TILES;
    gp_i64 first = (gp_i64)blockIdx.x * TILE, left_first = first, right_first = first;
    int count = count_from(p, first, TILE), left = count;
    if (sorts) {
      if (blockIdx.x == 0 && threadIdx.x == 0 && gridDim.x > 1) splits(p)->broken_run = 0;
    } else {
      Runs runs(p, blockIdx.x);
      const gp_i64 *split = splits(p)->of_tile + blockIdx.x;
      gp_i64 start = split[0], end = runs.ends_here() ? runs.left : split[1];
      if (splits(p)->broken_run != p.pass.piece) {
        left_first = runs.first + start;
        right_first = runs.first + runs.left + runs.before - start;
        left = (int)(end - start);
      }
    }
    stage(p, count, left_first, left, right_first);
    if (sorts) sort_items(p, count - (int)threadIdx.x * ITEMS);
    // A pass that merges runs takes one turn of this loop, with all the threads on one merge.
    FOR_ROLLED (int threads = sorts ? 2 : BLOCK_THREADS; threads <= BLOCK_THREADS; threads *= 2) {
      int start = min((int)(threadIdx.x & -threads) * ITEMS, count),
          both = min(threads * ITEMS, count - start);
      if (sorts) left = min(threads / 2 * ITEMS, both);
      merge_in_tile(p, start, left, both - left);
    }
    FOR_UNROLLED (int k = 0; k < ITEMS; k++) {
      int index = k * BLOCK_THREADS + threadIdx.x;
      Element element = shared_tile()[index];
      if (index < count) ((Output::address(p)[first + index] = element.*Output::MEMBER), ...);
    }
  }
};

#endif
