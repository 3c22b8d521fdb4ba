// Loops over the ranks of keys (common/order.h), for the radix select.
#ifndef GPUPRIM_BACKEND_CPU_SIMD_RANK_LOOPS_H
#define GPUPRIM_BACKEND_CPU_SIMD_RANK_LOOPS_H

#include <stddef.h>
#include <stdint.h>

#include "common/order.h"

// It includes both ends.
typedef struct {
  uint64_t low, high;
} gp_rank_range;

// What filtering by a range has seen. A minimum of no ranks is at least the greatest possible rank.
typedef struct {
  gp_rank_range kept; // the least and the greatest rank inside the range
  uint64_t least_beyond, greatest;
} gp_rank_extremes;

static const gp_rank_extremes GP_NO_EXTREMES = {{UINT64_MAX, 0}, UINT64_MAX, 0};

static inline uint64_t gp_lesser_rank(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t gp_greater_rank(uint64_t a, uint64_t b) { return a > b ? a : b; }

static inline gp_rank_extremes gp_join_extremes(gp_rank_extremes a, gp_rank_extremes b) {
  return (gp_rank_extremes){
      {gp_lesser_rank(a.kept.low, b.kept.low), gp_greater_rank(a.kept.high, b.kept.high)},
      gp_lesser_rank(a.least_beyond, b.least_beyond),
      gp_greater_rank(a.greatest, b.greatest)};
}

// Both are indexed by the size of a key.
typedef struct {
  uint64_t (*least[sizeof(uint64_t) + 1])(const gp_order *order, const void *keys, size_t count);
  // Writes the ranks that lie in the range, adds to `seen`, and returns their number. `kept` has
  // room for all the keys' ranks. For keys of its size, it may be `keys`.
  size_t (*filter[sizeof(uint64_t) + 1])(const gp_order *order, const void *keys, size_t count,
                                         gp_rank_range range, uint64_t *kept,
                                         gp_rank_extremes *seen);
} gp_rank_loops;

extern const gp_rank_loops gp_rank_loops_baseline, gp_rank_loops_avx2, gp_rank_loops_avx512;

#endif
