// What the kernels of merges and set operations share: the search that cuts two sorted inputs into
// tiles, and the writing of a tile's result.
#ifndef GPUPRIM_KERNELS_BLOCK_MERGE_PATH_CUH
#define GPUPRIM_KERNELS_BLOCK_MERGE_PATH_CUH

#include <stdint.h>

#include "common/merge_job.h"
#include "common/order.h"
#include "common/utility.cuh"

// How many of the first `count` merged elements come from a. precedes(j, i) compares b[j] to a[i].
template <class Index, class Precedes>
DEVICE Index taken_from_a(Index count, Index a_length, Index b_length, Precedes precedes) {
  Index low = count > b_length ? count - b_length : 0, high = count < a_length ? count : a_length;
  while (low < high) {
    Index middle = (low + high) >> 1;
    if (precedes(count - 1 - middle, middle))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

template <class Bits> DEVICE Bits rank(const gp_merge_job &job, Bits key) {
  return (Bits)gp_rank_of(job.order, key, sizeof key);
}

// The ranges of the two inputs that make up a tile, numbered as one list: first a's, then b's.
struct TileRanges {
  int64_t a_first, b_first;
  int a_count, count;

  template <class T> DEVICE T read(const void *a, const void *b, int source) const {
    const T *from = source < a_count ? (const T *)a + a_first : (const T *)b + (b_first - a_count);
    return from[source];
  }
};

// Moves every THREADS-th of `count` elements, with up to ROWS reads under way at once.
template <int THREADS, int ROWS, class T>
DEVICE void move_elements(const gp_merge_job &job, int k, TileRanges ranges, const uint16_t *source,
                          int64_t first, int count) {
  T *merged = (T *)job.column[k].merged + first;
  FOR_ROLLED (; count > 0;
              count -= ROWS * THREADS, source += ROWS * THREADS, merged += ROWS * THREADS) {
    T value[ROWS] = {}; // or the values of every size would keep their registers between columns
    FOR_UNROLLED (int row = 0; row < ROWS; row++) {
      int at = row * THREADS;
      if (at < count) value[row] = ranges.read<T>(job.column[k].a, job.column[k].b, source[at]);
    }
    FOR_UNROLLED (int row = 0; row < ROWS; row++) {
      if (row * THREADS < count) merged[row * THREADS] = value[row];
    }
  }
}

// Writes `count` elements of column k, from `first` on. `source` has their numbers in the tile's
// ranges.
template <int THREADS, int ROWS>
DEVICE void move_column(const gp_merge_job &job, int k, TileRanges ranges, const uint16_t *source,
                        int64_t first, int count) {
  source += threadIdx.x, first += threadIdx.x, count -= threadIdx.x;
  switch (job.column[k].size) {
  case 1: return move_elements<THREADS, ROWS, uint8_t>(job, k, ranges, source, first, count);
  case 2: return move_elements<THREADS, ROWS, uint16_t>(job, k, ranges, source, first, count);
  case 4: return move_elements<THREADS, ROWS, uint32_t>(job, k, ranges, source, first, count);
  default: return move_elements<THREADS, ROWS, uint64_t>(job, k, ranges, source, first, count);
  }
}

#endif
