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

// Moves every THREADS-th of `count` elements.
template <int THREADS, int N, class T>
DEVICE void move_column(const gp_merge_job &job, int k, TileRanges ranges, const uint16_t *source,
                        int64_t first, int count) {
  T value[N] = {}; // or the values of every size would keep their registers between columns
  FOR_UNROLLED (int row = 0; row < N; row++) {
    int at = row * THREADS;
    if (at < count) value[row] = ranges.read<T>(job.column[k].a, job.column[k].b, source[at]);
  }
  T *merged = (T *)job.column[k].merged + first;
  FOR_UNROLLED (int row = 0; row < N; row++) {
    if (row * THREADS < count) merged[row * THREADS] = value[row];
  }
}

// Writes `count` elements of each column, from `first` on. `source` has their numbers in the tile's
// ranges. The keys come from shared memory, and the other columns from the inputs.
template <int THREADS, int N, class Bits>
DEVICE void write_tile(const gp_merge_job &job, TileRanges ranges, const Bits *keys,
                       const uint16_t *source, int64_t first, int count) {
  source += threadIdx.x, first += threadIdx.x, count -= threadIdx.x;
  Bits *merged = (Bits *)job.column[0].merged + first;
  int key_count = job.column[0].merged ? count : 0;
  FOR_UNROLLED (int row = 0; row < N; row++) {
    int at = row * THREADS;
    if (at < key_count) merged[at] = keys[source[at]];
  }
  for (int k = 1; k < job.column_count; k++) {
    switch (job.column[k].size) {
    case 1: move_column<THREADS, N, uint8_t>(job, k, ranges, source, first, count); break;
    case 2: move_column<THREADS, N, uint16_t>(job, k, ranges, source, first, count); break;
    case 4: move_column<THREADS, N, uint32_t>(job, k, ranges, source, first, count); break;
    default: move_column<THREADS, N, uint64_t>(job, k, ranges, source, first, count);
    }
  }
}

#endif
