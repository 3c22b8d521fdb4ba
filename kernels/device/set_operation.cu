// Union, intersection and the differences of two sorted inputs, in one pass over them. nvcc
// compiles this ahead of time.
//
// This is the balanced path method: a merge whose cuts into tiles, and into the threads' runs,
// never part an element from its match. Each tile learns where its result starts from the tiles
// before it, by decoupled look-back. Unsorted input gives a useless result within the same bounds,
// and a last kernel then finds the element to report.
#include <stdint.h>

#include "block/merge_path.cuh"
#include "common/fault.cuh"
#include "common/merge_job.h"
#include "common/utility.cuh"
#include "device/set_operation.h"

namespace {

constexpr int THREADS = 128, WARPS = THREADS / 32, BLOCKS_PER_SM = 8;
// Long runs spread the cost of the searches and of the look-back: on an H200, 15 take 10% longer.
// They are odd, so that neighbouring threads' runs start in different banks.
template <class Bits> constexpr int ITEMS = sizeof(Bits) < 8 ? 31 : 19;
// One less than a block holds, since a cut may move on by one element.
template <class Bits> constexpr int TILE = THREADS *ITEMS<Bits> - 1;

// How many elements of each input lie before a cut.
template <class Index> struct Cut { Index a, b; };

// The workspace. cut_into_tiles sets all of it.
struct Tiles {
  struct Shared {
    unsigned next_tile;
    bool is_unsorted;
  } * shared;
  Cut<int64_t> *cut; // before each tile, and after the last
  uint64_t *total; // for each tile 0, or a number of kept elements with one of the two flags below
  int64_t count;
};
constexpr uint64_t OWN_TOTAL = 1ULL << 62, RUNNING_TOTAL = 1ULL << 63;

// The first number below `limit` for which `holds` is false, or else `limit`. Most answers are
// small or the limit itself, so it tries both ends, and then its steps grow before they shrink.
template <class Index, class Holds> DEVICE Index count_while(Index limit, Holds holds) {
  if (limit == 0 || !holds(0)) return 0;
  if (holds(limit - 1)) return limit;
  Index low = 1, high = 1;
  while (high < limit && holds(high)) {
    low = high + 1;
    high = min(4 * high + 1, limit);
  }
  while (low < high) {
    Index middle = (low + high) >> 1;
    if (holds(middle))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// The cut after `count` elements, or after one more if that completes a pair. a(i) and b(j) give
// ranks. A merge takes all of a's equal keys before b's, so within those its cut is moved to where
// both have given equally many, or b has none left.
template <class Index, class RankInA, class RankInB>
DEVICE Cut<Index> balanced_cut(Index count, Index a_length, Index b_length, RankInA a, RankInB b) {
  Index i = taken_from_a(count, a_length, b_length, [&](Index j, Index i) { return b(j) < a(i); });
  Index j = count - i;
  if (j == b_length) return {i, j};
  auto key = b(j);
  Index in_a = count_while(i, [&](Index k) { return a(i - 1 - k) == key; });
  if (in_a == 0) return {i, j};
  Index in_b = count_while(min(j, in_a), [&](Index k) { return b(j - 1 - k) == key; });
  Index wanted = (in_a - in_b + 1) >> 1;
  Index found = count_while(min(wanted, b_length - j), [&](Index k) { return b(j + k) == key; });
  return {i - (found == wanted ? (in_a - in_b) >> 1 : found), j + found};
}

template <class Bits> DEVICE bool falls_at(const gp_merge_job &job, int input, int64_t index) {
  const Bits *keys = (const Bits *)(input ? job.column[0].b : job.column[0].a);
  return index > 0 && index < (input ? job.b_length : job.a_length) &&
         rank(job, keys[index]) < rank(job, keys[index - 1]);
}

// No tile holds the elements on both sides of a cut, so their order is checked here. If they fall,
// the cut gets a position that no tile accepts.
template <class Bits>
__global__ void cut_into_tiles(const __grid_constant__ gp_merge_job job, Tiles tiles) {
  int64_t tile = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (tile > tiles.count) return;
  if (tile == 0) *tiles.shared = {};
  const Bits *a = (const Bits *)job.column[0].a, *b = (const Bits *)job.column[0].b;
  Cut<int64_t> cut = balanced_cut(
      min(tile * TILE<Bits>, job.a_length + job.b_length), job.a_length, job.b_length,
      [&](int64_t i) { return rank(job, a[i]); }, [&](int64_t j) { return rank(job, b[j]); });
  if (falls_at<Bits>(job, 0, cut.a) || falls_at<Bits>(job, 1, cut.b)) cut.a = -1;
  tiles.cut[tile] = cut;
  tiles.total[tile] = 0;
}

// A tile whose cuts show that an input is unsorted is left empty.
template <class Bits> DEVICE TileRanges ranges_of(Tiles tiles, unsigned tile) {
  Cut<int64_t> first = tiles.cut[tile], end = tiles.cut[tile + 1];
  int64_t a_count = end.a - first.a, b_count = end.b - first.b;
  if (first.a >= 0 && a_count >= 0 && b_count >= 0 && a_count + b_count <= TILE<Bits> + 1)
    return {first.a, first.b, (int)a_count, (int)(a_count + b_count)};
  tiles.shared->is_unsorted = true;
  return {};
}

// An integer's rank is the integer with some bits flipped.
DEVICE bool has_integer_keys(const gp_merge_job &job) {
  return job.order.magnitude == job.order.greatest;
}

// Fills `ranks` with those of the tile's keys, and pads it.
template <class Bits>
DEVICE void read_ranks(const gp_merge_job &job, TileRanges ranges, Bits *ranks) {
  int a_end = ranges.a_count - threadIdx.x, end = ranges.count - threadIdx.x;
  const Bits *a = (const Bits *)job.column[0].a + ranges.a_first + threadIdx.x;
  const Bits *b = (const Bits *)job.column[0].b + ranges.b_first - a_end;
  Bits key[ITEMS<Bits>];
  FOR_UNROLLED (int row = 0; row < ITEMS<Bits>; row++) {
    int at = row * THREADS;
    key[row] = at < end ? (at < a_end ? a : b)[at] : 0;
  }
  ranks += threadIdx.x;
  if (sizeof(Bits) < sizeof(float) || has_integer_keys(job)) {
    FOR_UNROLLED (int row = 0; row < ITEMS<Bits>; row++)
      ranks[row * THREADS] = key[row] ^ (Bits)job.order.flip;
  } else {
    FOR_UNROLLED (int row = 0; row < ITEMS<Bits>; row++) ranks[row * THREADS] = rank(job, key[row]);
  }
}

// Writes `count` elements of each column, from `first` on. Integer keys are recovered from their
// ranks. Floats are read again, since a rank does not tell which zero or NaN its key was.
template <class Bits>
DEVICE void write_kept(const gp_merge_job &job, TileRanges ranges, const Bits *ranks,
                       const uint16_t *source, int64_t first, int count) {
  constexpr int ROWS = 8;
  bool moves_keys = job.column[0].merged && !has_integer_keys(job);
  if (job.column[0].merged && !moves_keys) {
    Bits *keys = (Bits *)job.column[0].merged + first + threadIdx.x;
    int end = count - threadIdx.x;
    FOR_UNROLLED (int at = 0; at < ITEMS<Bits> * THREADS; at += THREADS) {
      if (at < end) keys[at] = ranks[source[at + threadIdx.x]] ^ (Bits)job.order.flip;
    }
  }
  for (int k = !moves_keys; k < job.column_count; k++)
    move_column<THREADS, ROWS>(job, k, ranges, source, first, count);
}

template <class Bits> DEVICE bool are_own_ranks_sorted(TileRanges ranges, const Bits *ranks) {
  const Bits *own = ranks + threadIdx.x;
  int a_last = ranges.a_count - 1 - threadIdx.x, last = ranges.count - 1 - threadIdx.x;
  bool is_sorted = true;
  FOR_UNROLLED (int row = 0; row < ITEMS<Bits>; row++) {
    int at = row * THREADS;
    is_sorted &= (own[at] <= own[at + 1]) | (at == a_last) | (at >= last);
  }
  return is_sorted;
}

// Each step of this thread's run passes one element or a matched pair, which it notes in `passed`.
// The result has a bit for each step whose element is kept.
template <class Bits>
DEVICE unsigned match_run(unsigned keeps, TileRanges ranges, const Bits *ranks,
                          int (&passed)[ITEMS<Bits>]) {
  int first = min((int)threadIdx.x * ITEMS<Bits>, ranges.count);
  Cut<int> cut = balanced_cut(
      first, ranges.a_count, ranges.count - ranges.a_count, [&](int i) { return ranks[i]; },
      [&](int j) { return ranks[ranges.a_count + j]; });
  int i = cut.a, j = ranges.a_count + cut.b;
  int end = ranges.a_count + min(first + ITEMS<Bits>, ranges.count); // of i + j
  Bits x = ranks[i], y = ranks[j];
  unsigned a_steps = 0, b_steps = 0;
  FOR_UNROLLED (int step = 0; step < ITEMS<Bits>; step++) {
    bool has_a = i < ranges.a_count, has_b = j < ranges.count;
    unsigned bit = (unsigned)(i + j < end) << step; // later steps belong to the next thread
    bool passes_a = has_a & (!has_b | (x <= y));
    bool passes_b = has_b & (!has_a | (y <= x));
    passed[step] = passes_a ? i : j;
    if (passes_a) x = ranks[++i], a_steps |= bit;
    if (passes_b) y = ranks[++j], b_steps |= bit;
  }
  return (keeps & GP_KEEP_UNMATCHED_A ? a_steps & ~b_steps : 0) |
         (keeps & GP_KEEP_UNMATCHED_B ? b_steps & ~a_steps : 0) |
         (keeps & GP_KEEP_MATCHED ? a_steps & b_steps : 0);
}

// The sum of `own` over the threads before this one. It synchronises the block.
DEVICE int sum_before_thread(int own, int &total) {
  __shared__ int warp_total[WARPS];
  int sum = own;
  FOR_UNROLLED (int distance = 1; distance < 32; distance *= 2) {
    int earlier = __shfl_up_sync(~0u, sum, distance);
    if (lane_index() >= distance) sum += earlier;
  }
  if (lane_index() == 31) warp_total[threadIdx.x / 32] = sum;
  __syncthreads();
  total = 0;
  FOR_UNROLLED (int warp = 0; warp < WARPS; warp++) {
    if (warp == threadIdx.x / 32) sum += total;
    total += warp_total[warp];
  }
  return sum - own;
}

// How many elements the earlier tiles keep. A whole warp must call this. It adds up their own
// totals, back to the nearest running total.
DEVICE int64_t look_back(const volatile uint64_t *total, int64_t tile) {
  uint64_t sum = 0;
  unsigned running = 0; // the lanes that have read a running total
  for (int64_t at = tile - 1 - lane_index(); !running; at -= 32) {
    uint64_t word;
    do word = at >= 0 ? total[at] : RUNNING_TOTAL;
    while (__any_sync(~0u, word == 0));
    running = __ballot_sync(~0u, word >= RUNNING_TOTAL);
    if (!(running & ((1u << lane_index()) - 1))) sum += word % OWN_TOTAL;
  }
  FOR_UNROLLED (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_xor_sync(~0u, sum, distance);
  return (int64_t)sum;
}

template <class Bits>
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    match_tiles(const __grid_constant__ gp_merge_job job, Tiles tiles) {
  constexpr int N = ITEMS<Bits>;
  __shared__ Bits ranks[THREADS * N + 1];
  __shared__ uint16_t source[THREADS * N];
  __shared__ unsigned tile;
  __shared__ int64_t kept_before;
  // Taking the tiles in turn ensures that those which a block waits for are running.
  if (threadIdx.x == 0) tile = atomicAdd(&tiles.shared->next_tile, 1), ranks[THREADS * N] = 0;
  __syncthreads();
  TileRanges ranges = ranges_of<Bits>(tiles, tile);

  read_ranks(job, ranges, ranks);
  __syncthreads();

  if (!are_own_ranks_sorted(ranges, ranks)) tiles.shared->is_unsorted = true;
  int passed[N], total;
  unsigned kept = match_run(job.keeps, ranges, ranks, passed);
  int place = sum_before_thread(__popc(kept), total);
  volatile uint64_t *totals = tiles.total;
  if (threadIdx.x == 0) totals[tile] = OWN_TOTAL | total;

  FOR_UNROLLED (int step = 0; step < N; step++) {
    if (kept >> step & 1) source[place++] = (uint16_t)passed[step];
  }
  if (threadIdx.x < 32) {
    int64_t before = look_back(totals, tile);
    if (threadIdx.x == 0) totals[tile] = RUNNING_TOTAL | (before + total), kept_before = before;
  }
  __syncthreads();
  int64_t room = max(job.capacity - kept_before, (int64_t)0);
  write_kept(job, ranges, ranks, source, kept_before, (int)min((int64_t)total, room));
}

// Writes the count, and reports any fault. For unsorted input, that is the first element of either
// input that belongs before the one that it follows.
template <class Bits>
__global__ void finish(const __grid_constant__ gp_merge_job job, Tiles tiles) {
  int64_t index = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (index == 0) {
    int64_t count = tiles.total[tiles.count - 1] % OWN_TOTAL;
    for (size_t k = 0; k < job.count_size; k++)
      ((uint8_t *)job.count)[k] = (uint8_t)(count >> 8 * k);
    if (count > job.capacity) write_fault(job.faults, GP_FAULT_OVERALL, GP_FAULT_TOO_SHORT);
  }
  if (!tiles.shared->is_unsorted) return;
  for (; index < max(job.a_length, job.b_length); index += gridDim.x * blockDim.x) {
    for (int input = 0; input < 2; input++) {
      if (!falls_at<Bits>(job, input, index)) continue;
      return elect_fault(job.faults, GP_FAULT_IN_INPUT, Fault(GP_FAULT_FIRST_UNSORTED + input),
                         index);
    }
  }
}

template <class Bits>
void queue(const gp_merge_job &job, gp_workspace &workspace, cudaStream_t stream) {
  constexpr int SEARCH_THREADS = 64; // small blocks spread the searches over the whole GPU
  constexpr int64_t MOST_FINISHING_BLOCKS = 256;
  int64_t count = (job.a_length + job.b_length) / TILE<Bits> + 1;
  workspace.bytes = (count + 1) * (sizeof(Cut<int64_t>) + sizeof(uint64_t)) + sizeof(Tiles::Shared);
  if (!workspace.data) return;
  Cut<int64_t> *cut = (Cut<int64_t> *)workspace.data;
  uint64_t *total = (uint64_t *)(cut + count + 1);
  Tiles tiles = {(Tiles::Shared *)(total + count + 1), cut, total, count};
  cut_into_tiles<Bits><<<count / SEARCH_THREADS + 1, SEARCH_THREADS, 0, stream>>>(job, tiles);
  match_tiles<Bits><<<count, THREADS, 0, stream>>>(job, tiles);
  finish<Bits><<<min(count, MOST_FINISHING_BLOCKS), THREADS, 0, stream>>>(job, tiles);
}

} // namespace

void queue_set_operation(const gp_merge_job *job, gp_workspace *workspace, cudaStream_t stream) {
  size_t size = job->column[0].size;
  (size == 1   ? queue<uint8_t>
   : size == 2 ? queue<uint16_t>
   : size == 4 ? queue<uint32_t>
               : queue<uint64_t>)(*job, *workspace, stream);
}
