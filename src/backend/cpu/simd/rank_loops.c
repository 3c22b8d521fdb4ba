// Defines the loops over ranks for each size of key. They compute in that size, to fill the lanes.
#include "backend/cpu/simd/rank_loops.h"

#include "backend/cpu/simd/level.h"
#include "backend/cpu/simd/simd_loop.h"

// Has no branch that depends on the data.
static void compact(uint64_t *ranks, size_t count, gp_rank_range range) {
  size_t kept = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    uint64_t rank = ranks[i];
    ranks[kept] = rank;
    kept += rank - range.low <= range.high - range.low;
  }
}

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define FOR_EACH_REDUCING(...) PRAGMA(omp simd __VA_ARGS__) for (size_t i = 0; i < count; i++)

// The masks are all ones or all zeros. Compilers vectorise those more surely than conditions.
#define DEFINE_LOOPS(N)                                                                                                           \
  static uint64_t least_##N(const gp_order *given, const void *keys, size_t count) {                                              \
    gp_order order = *given;                                                                                                      \
    gp_u##N least = (gp_u##N) ~0ULL;                                                                                              \
    FOR_EACH_REDUCING(reduction(min : least)) {                                                                                   \
      gp_u##N rank = gp_rank_##N(order, GP_ITEM(u##N, keys));                                                                     \
      least = LESSER(least, rank);                                                                                                \
    }                                                                                                                             \
    return least;                                                                                                                 \
  }                                                                                                                               \
  static size_t filter_##N(const gp_order *given, const void *keys, size_t count,                                                 \
                           gp_rank_range range, uint64_t *kept, gp_rank_extremes *seen) {                                         \
    gp_order order = *given;                                                                                                      \
    gp_u##N low = (gp_u##N)range.low, high = (gp_u##N)range.high;                                                                 \
    gp_u##N least_kept = (gp_u##N) ~0ULL, least_beyond = least_kept, greatest_kept = 0,                                           \
            greatest = 0;                                                                                                         \
    unsigned inside = 0;                                                                                                          \
    FOR_EACH_REDUCING(reduction(min : least_kept, least_beyond) reduction(max : greatest_kept, greatest) reduction(+ : inside)) { \
      gp_u##N rank = gp_rank_##N(order, GP_ITEM(u##N, keys));                                                                     \
      gp_u##N inside_mask = -(gp_u##N)((rank >= low) & (rank <= high));                                                           \
      gp_u##N or_worst = rank | ~inside_mask, or_best = rank & inside_mask;                                                       \
      gp_u##N beyond_or_worst = rank | -(gp_u##N)(rank <= high);                                                                  \
      kept[i] = rank;                                                                                                             \
      inside += inside_mask & 1;                                                                                                  \
      least_kept = LESSER(least_kept, or_worst);                                                                                  \
      greatest_kept = GREATER(greatest_kept, or_best);                                                                            \
      least_beyond = LESSER(least_beyond, beyond_or_worst);                                                                       \
      greatest = GREATER(greatest, rank);                                                                                         \
    }                                                                                                                             \
    *seen = gp_join_extremes(                                                                                                     \
        *seen, (gp_rank_extremes){{least_kept, greatest_kept}, least_beyond, greatest});                                          \
    if (inside > 0 && inside < count) compact(kept, count, range);                                                                \
    return inside;                                                                                                                \
  }
DEFINE_LOOPS(8)
DEFINE_LOOPS(16)
DEFINE_LOOPS(32)
DEFINE_LOOPS(64)

#define BY_SIZE(name)                                                                              \
  { [1] = name##_8, [2] = name##_16, [4] = name##_32, [8] = name##_64 }

const gp_rank_loops GP_AT_LEVEL(gp_rank_loops) = {BY_SIZE(least), BY_SIZE(filter)};
