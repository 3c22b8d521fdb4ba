// A block's steps in a radix select, which finds the key at one position of the order.
//
// The select learns that key's rank (common/order.h) one digit at a time, from the highest. The
// candidates are the keys whose ranks start with the digits so far. Counting the candidates' next
// digits shows which of them the wanted key has.
#ifndef GPUPRIM_KERNELS_BLOCK_RADIX_SELECT_CUH
#define GPUPRIM_KERNELS_BLOCK_RADIX_SELECT_CUH

#include "common/order.h"
#include "common/utility.cuh"

namespace radix_select {

constexpr int THREADS = 256, WARPS = THREADS / 32;
// The loads that a thread has in flight. They are single keys, so a row may start anywhere.
template <class Bits> constexpr int ITEMS = sizeof(Bits) < 8 ? 16 : 8;

// Ranks are computed with in registers of at least 32 bits.
template <class Bits> using Rank = decltype(Bits() + 0u);

// The part of a row that one block reads.
template <class Bits> struct Share {
  gp_order order;
  const Bits *keys;
  gp_i64 first; // its offset in the row
  unsigned length;

  DEVICE Rank<Bits> rank(Bits key) const { return (Bits)gp_rank_of(order, key, sizeof key); }

  template <class Visit> DEVICE void for_each_rank(Visit visit) const {
    constexpr int N = ITEMS<Bits>;
    unsigned done = 0;
    for (; length - done >= N * THREADS; done += N * THREADS) {
      const Bits *own = keys + done + threadIdx.x;
      Bits key[N];
      FOR_UNROLLED (int i = 0; i < N; i++) key[i] = own[i * THREADS];
      FOR_UNROLLED (int i = 0; i < N; i++) visit(rank(key[i]));
    }
#pragma unroll 4
    for (unsigned i = done + threadIdx.x; i < length; i += THREADS) visit(rank(keys[i]));
  }
};

// What is known so far. It starts as all zeros.
struct Search {
  gp_u64 low;    // the digits so far, followed by zeros. In the end, the wanted rank
  gp_u64 before; // how many keys come before the candidates
  // The last digit's pass also finds the rank that follows the wanted one, and the greatest.
  gp_u64 successor, greatest;
  // For that, it needs the nearest rank beyond the candidates. Of all ranks r, that one makes
  // `highest candidate - r` greatest, since the difference wraps around.
  gp_u64 wrapped_gap;
};

// The whole warp must call this, and all lanes get the result.
template <class T, class Combine> DEVICE T reduce_warp(T value, Combine combine) {
  FOR_UNROLLED (int distance = 16; distance > 0; distance /= 2)
    value = combine(value, __shfl_xor_sync(~0u, value, distance));
  return value;
}

template <class T> DEVICE T warp_sum(T value) {
  return reduce_warp(value, [](T a, T b) { return a + b; });
}

template <class T> DEVICE void raise_to_greatest(gp_u64 &target, T value) {
  value = reduce_warp(value, [](T a, T b) { return max(a, b); });
  if (lane_index() == 0) atomicMax(&target, (gp_u64)value);
}

template <class T> struct Sums { T earlier, total; };

// Sums a value for each warp, which its last lane gives: over the earlier warps, and over all.
template <class T> DEVICE Sums<T> sum_warps(T value) {
  __shared__ T of_warp[WARPS];
  __syncthreads(); // an earlier call may still be reading
  if (lane_index() == 31) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  Sums<T> sums = {0, 0};
  FOR_UNROLLED (int warp = 0; warp < WARPS; warp++) {
    if (warp == threadIdx.x / 32) sums.earlier = sums.total;
    sums.total += of_warp[warp];
  }
  return sums;
}

// The same for a value from each thread.
template <class T> DEVICE Sums<T> sum_threads(T value) {
  T inclusive = value;
  FOR_UNROLLED (int distance = 1; distance < 32; distance *= 2) {
    T lower = __shfl_up_sync(~0u, inclusive, distance);
    if (lane_index() >= distance) inclusive += lower;
  }
  Sums<T> sums = sum_warps(inclusive);
  return {sums.earlier + inclusive - value, sums.total};
}

// Sets `count`, in shared memory, to the histogram of the candidates' digits at `shift`.
template <int DIGITS, class Bits>
DEVICE void count_digits(const Share<Bits> &share, int shift, bool finds_successor, Search &search,
                         unsigned *count) {
  using R = Rank<Bits>;
  FOR_UNROLLED (int i = 0; i < DIGITS; i += THREADS) count[i + threadIdx.x] = 0;
  __syncthreads();
  R low = (R)search.low, span = ((R)DIGITS << shift) - 1, gap = 0, greatest = 0;
  if (finds_successor && shift == 0) {
    share.for_each_rank([&](R rank) {
      if (rank - low < DIGITS) atomicAdd(&count[rank - low], 1);
      gap = max(gap, low + (DIGITS - 1) - rank);
      greatest = max(greatest, rank);
    });
    raise_to_greatest(search.wrapped_gap, gap);
    raise_to_greatest(search.greatest, greatest);
  } else {
    share.for_each_rank([&](R rank) {
      if (rank - low <= span) atomicAdd(&count[(rank - low) >> shift], 1);
    });
  }
  __syncthreads();
}

// Adds a digit to the search, from the histogram of the whole row. Other blocks may have written
// both, so they are read past the first-level cache.
template <int DIGITS, class Bits, class Count>
DEVICE void choose_digit(const volatile Count *histogram, int shift, gp_u64 position,
                         volatile Search &search) {
  constexpr int N = DIGITS / THREADS;
  gp_u64 low = search.low, before = search.before;
  Count count[N], sum = 0, wanted = (Count)(position - before);
  FOR_UNROLLED (int i = 0; i < N; i++) sum += count[i] = histogram[threadIdx.x * N + i];
  Sums<Count> sums = sum_threads(sum);
  Count earlier = sums.earlier;
  FOR_UNROLLED (int i = 0; i < N; i++) {
    gp_u64 digits = low + ((gp_u64)(threadIdx.x * N + i) << shift);
    if (wanted - earlier < count[i]) search.low = digits, search.before = before + earlier;
    if (wanted + 1 - earlier < count[i]) search.successor = digits;
    earlier += count[i];
  }
  if (threadIdx.x == 0 && wanted + 1 == sums.total)
    search.successor = (Bits)(low + (DIGITS - 1) - search.wrapped_gap);
  __syncthreads();
}

// How many keys come before the rank that was found, and how many tie with it.
struct Tally {
  gp_u64 before, tied;
};

DEVICE Tally sum_tallies(Tally own) {
  return {sum_warps(warp_sum(own.before)).total, sum_warps(warp_sum(own.tied)).total};
}

template <class Bits> DEVICE Tally tally_share(const Share<Bits> &share, Rank<Bits> found) {
  unsigned before = 0, tied = 0;
  share.for_each_rank([&](Rank<Bits> rank) { before += rank < found, tied += rank == found; });
  return sum_tallies({before, tied});
}

// Lists, in the row's order, the offsets of the keys that come before `found`, and of the first
// `ties` that tie with it. `passed` is the tally of the row's earlier shares.
template <class Bits>
DEVICE void list_offsets(const Share<Bits> &share, Rank<Bits> found, gp_u64 ties, Tally passed,
                         gp_i64 *offsets) {
  constexpr int N = ITEMS<Bits>;
  constexpr unsigned BEFORE = 1, TIED = 1 << 16; // both counts of a tile share one word
  unsigned lower_lanes = (1u << lane_index()) - 1;
  for (unsigned done = 0; done < share.length; done += N * THREADS) {
    unsigned own = done + threadIdx.x / 32 * (32 * N) + lane_index(), mark[N], marks = 0;
    Bits key[N];
    FOR_UNROLLED (int i = 0; i < N; i++)
      key[i] = own + 32 * i < share.length ? share.keys[own + 32 * i] : 0;
    FOR_UNROLLED (int i = 0; i < N; i++) {
      Rank<Bits> rank = share.rank(key[i]);
      marks += mark[i] = own + 32 * i >= share.length || rank > found ? 0
                         : rank < found                               ? BEFORE
                                                                      : TIED;
    }
    marks = warp_sum(marks);
    Sums<unsigned> sums = sum_warps(marks);
    unsigned ties_left = (unsigned)min(ties - min(ties, passed.tied), (gp_u64)TIED);
    unsigned before = sums.earlier % TIED, tied = sums.earlier / TIED;
    gp_i64 *next = offsets + passed.before + min(ties, passed.tied);
    if (marks % TIED || (marks && tied < ties_left)) {
      FOR_UNROLLED (int i = 0; i < N; i++) {
        unsigned are_before = __ballot_sync(~0u, mark[i] == BEFORE);
        unsigned are_tied = __ballot_sync(~0u, mark[i] == TIED);
        unsigned tie = tied + __popc(are_tied & lower_lanes);
        if (mark[i] == BEFORE || (mark[i] == TIED && tie < ties_left)) {
          next[before + __popc(are_before & lower_lanes) + min(tie, ties_left)] =
              share.first + own + 32 * i;
        }
        before += __popc(are_before), tied += __popc(are_tied);
      }
    }
    passed = {passed.before + sums.total % TIED, passed.tied + sums.total / TIED};
  }
}

} // namespace radix_select

#endif
