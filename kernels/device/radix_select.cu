// Order statistics and the top k, by radix select. nvcc compiles this ahead of time.
//
// Each digit takes one pass over the keys, which are never moved. So the time hardly depends on
// their values, and the result does not depend on the order in which blocks run. A short row gets
// one block, which does all its passes. A long one is shared out, and each pass is a launch.
#include <algorithm>

#include "block/radix_select.cuh"
#include "common/radix_select_job.h"
#include "common/utility.cuh"

namespace {

using namespace radix_select;

// Wider digits save passes, but a short row would not pay for the longer histogram.
constexpr int SHORT_DIGIT_BITS = 8, LONG_DIGIT_BITS = 11, LONG_DIGITS = 1 << LONG_DIGIT_BITS;
constexpr int64_t LONGEST_SHORT_ROW = 16384, LEAST_SHARE = 4096, GREATEST_SHARE = 1 << 30;
constexpr int BLOCKS_PER_MULTIPROCESSOR = 4;
constexpr int LEAST_TILE = 128;
constexpr int64_t MOST_BLOCKS = 1 << 30;

template <class Bits> __host__ __device__ constexpr int first_shift(int digit_bits) {
  return (8 * sizeof(Bits) - 1) / digit_bits * digit_bits;
}

// One search for each row and position. With `positions` they give order statistics, in `found`.
// Otherwise each row has one, which lists the `offsets` of its top k.
struct Searches {
  gp_key_rows rows;
  int64_t for_each_row;
  const int64_t *positions;
  void *found;
  int64_t k;
  gp_i64 *offsets;

  __host__ __device__ int64_t count() const { return rows.count * for_each_row; }

  DEVICE gp_u64 position(int64_t number) const {
    return positions ? min((gp_u64)positions[number % for_each_row], (gp_u64)rows.length - 1)
                     : k - 1;
  }

  template <class Bits>
  DEVICE Share<Bits> share(int64_t number, int64_t first, int64_t most) const {
    const Bits *row = (const Bits *)rows.keys + number / for_each_row * rows.length;
    return {rows.order, row + first, first, (unsigned)min(most, rows.length - first)};
  }

  template <class Bits>
  DEVICE void write_keys(int64_t number, const volatile Search &search) const {
    Bits *keys = (Bits *)found + number * GP_KEYS_FOR_POSITION;
    keys[GP_AT_POSITION] = (Bits)gp_key_of_rank(rows.order, search.low, sizeof(Bits));
    keys[GP_SUCCESSOR] = (Bits)gp_key_of_rank(rows.order, search.successor, sizeof(Bits));
    keys[GP_LAST_KEY] = (Bits)gp_key_of_rank(rows.order, search.greatest, sizeof(Bits));
  }
};

template <class Bits>
__global__ __launch_bounds__(THREADS) void search_short_rows(const Searches searches) {
  constexpr int DIGITS = 1 << SHORT_DIGIT_BITS;
  __shared__ unsigned histogram[DIGITS];
  __shared__ Search search;
  for (int64_t number = blockIdx.x; number < searches.count(); number += gridDim.x) {
    Share<Bits> row = searches.share<Bits>(number, 0, searches.rows.length);
    gp_u64 position = searches.position(number);
    if (threadIdx.x == 0) search = {};
    FOR_ROLLED (int shift = first_shift<Bits>(SHORT_DIGIT_BITS); shift >= 0;
                shift -= SHORT_DIGIT_BITS) {
      count_digits<DIGITS>(row, shift, searches.positions, search, histogram);
      choose_digit<DIGITS, Bits>(histogram, shift, position, search);
    }
    if (!searches.positions) {
      list_offsets(row, search.low, searches.k - search.before, {},
                   searches.offsets + number * searches.k);
    } else if (threadIdx.x == 0) {
      searches.write_keys<Bits>(number, search);
    }
    __syncthreads();
  }
}

// What the blocks of a long row have in common. It starts as all zeros.
struct SharedSearch {
  gp_u64 histogram[LONG_DIGITS];
  Search search;
  unsigned finished_blocks;
};

// In the kernels for long rows, blockIdx.x is the search and blockIdx.y the share. Searches in one
// row thus read the same keys at about the same time, and find them in the cache.
struct LongRows : Searches {
  int64_t share_length;
  SharedSearch *shared;
  Tally *tallies; // for each share

  template <class Bits> DEVICE Share<Bits> own_share() const {
    return share<Bits>(blockIdx.x, blockIdx.y * share_length, share_length);
  }
  DEVICE Tally *own_tallies() const { return tallies + (size_t)blockIdx.x * gridDim.y; }
};

// The block that finishes last chooses the digit, and leaves the histogram clear for the next.
template <class Bits>
__global__ __launch_bounds__(THREADS) void find_digit(const LongRows rows, int shift) {
  __shared__ unsigned histogram[LONG_DIGITS];
  SharedSearch &shared = rows.shared[blockIdx.x];
  count_digits<LONG_DIGITS>(rows.own_share<Bits>(), shift, rows.positions, shared.search,
                            histogram);
  for (int digit = threadIdx.x; digit < LONG_DIGITS; digit += THREADS) {
    if (histogram[digit]) atomicAdd(&shared.histogram[digit], (gp_u64)histogram[digit]);
  }
  __threadfence();
  __syncthreads();
  bool is_last =
      threadIdx.x == 0 && atomicInc(&shared.finished_blocks, gridDim.y - 1) == gridDim.y - 1;
  if (!__syncthreads_or(is_last)) return;
  __threadfence();
  choose_digit<LONG_DIGITS, Bits>(shared.histogram, shift, rows.position(blockIdx.x),
                                  shared.search);
  for (int digit = threadIdx.x; digit < LONG_DIGITS; digit += THREADS) shared.histogram[digit] = 0;
  if (is_last && shift == 0 && rows.positions) rows.write_keys<Bits>(blockIdx.x, shared.search);
}

template <class Bits> __global__ __launch_bounds__(THREADS) void tally_shares(const LongRows rows) {
  Tally tally = tally_share(rows.own_share<Bits>(), rows.shared[blockIdx.x].search.low);
  if (threadIdx.x == 0) rows.own_tallies()[blockIdx.y] = tally;
}

template <class Bits> __global__ __launch_bounds__(THREADS) void list_shares(const LongRows rows) {
  const Tally *tallies = rows.own_tallies();
  Search search = rows.shared[blockIdx.x].search;
  Tally passed = {}, own = tallies[blockIdx.y];
  for (unsigned earlier = threadIdx.x; earlier < blockIdx.y; earlier += THREADS)
    passed = {passed.before + tallies[earlier].before, passed.tied + tallies[earlier].tied};
  passed = sum_tallies(passed);
  gp_u64 ties = rows.k - search.before;
  if (own.before > 0 || (own.tied > 0 && passed.tied < ties))
    list_offsets(rows.own_share<Bits>(), search.low, ties, passed,
                 rows.offsets + blockIdx.x * rows.k);
}

// The tiles of the short cut that radix_select_job.h explains. Without it, `length` is 0.
struct Tiles {
  int64_t length, in_row;
  gp_i64 *chosen; // k for each row, in the row's order
};

// A warp takes a tile.
template <class Bits>
__global__ __launch_bounds__(THREADS) void rank_tiles(const gp_key_rows rows, const Tiles tiles,
                                                      Bits *ranks) {
  using R = Rank<Bits>;
  constexpr int N = LEAST_TILE / 32;
  int64_t tile = (int64_t)blockIdx.x * WARPS + threadIdx.x / 32, row = tile / tiles.in_row;
  if (row >= rows.count) return;
  int64_t first = (tile - row * tiles.in_row) * tiles.length;
  int length = (int)min(tiles.length, rows.length - first), whole = length / LEAST_TILE;
  const Bits *keys = (const Bits *)rows.keys + row * rows.length + first;
  R best = ~R();
  auto take = [&](int at) { best = min(best, (R)gp_rank_of(rows.order, keys[at], sizeof(Bits))); };
#pragma unroll 4
  for (int piece = 0; piece < whole; piece++) {
    FOR_UNROLLED (int i = 0; i < N; i++) take(piece * LEAST_TILE + 32 * i + lane_index());
  }
  FOR_ROLLED (int at = whole * LEAST_TILE + lane_index(); at < length; at += 32) take(at);
  best = reduce_warp(best, [](R a, R b) { return min(a, b); });
  if (lane_index() == 0) ranks[tile] = (Bits)best;
}

// From an offset among the keys of a row's chosen tiles, to one in the row.
DEVICE int64_t offset_in_row(const Tiles &tiles, const gp_i64 *chosen, int64_t offset) {
  return chosen[offset >> (__ffsll(tiles.length) - 1)] * tiles.length +
         (offset & (tiles.length - 1));
}

// A row's last tile is filled up with the worst rank. That loses every tie, since it comes last.
template <class Bits>
__global__ void gather_tiles(const gp_top_k_job job, const Tiles tiles, Bits *ranks) {
  int64_t i = (int64_t)blockIdx.x * THREADS + threadIdx.x, row = i / (job.k * tiles.length);
  if (row >= job.rows.count) return;
  int64_t offset = offset_in_row(tiles, tiles.chosen, i);
  const Bits *keys = (const Bits *)job.rows.keys + row * job.rows.length;
  ranks[i] =
      (Bits)(offset < job.rows.length ? gp_rank_of(job.rows.order, keys[offset], sizeof(Bits))
                                      : ~0ULL);
}

// Turns the offsets in job.indices into indices, and fetches their keys.
template <class Bits> __global__ void fetch_keys(const gp_top_k_job job, const Tiles tiles) {
  int64_t i = (int64_t)blockIdx.x * THREADS + threadIdx.x, row = i / job.k;
  if (row >= job.rows.count) return;
  int64_t offset = job.indices[i];
  if (tiles.length) offset = offset_in_row(tiles, tiles.chosen + row * job.k, offset);
  ((Bits *)job.keys)[i] = ((const Bits *)job.rows.keys)[row * job.rows.length + offset];
  job.indices[i] = offset + 1;
}

// Hands out the workspace. If that has no data, it only adds up the sizes, and nothing is launched.
struct Launcher {
  char *workspace;
  cudaStream_t stream;
  int64_t blocks; // that fill the GPU
  size_t used;

  template <class T> T *take(int64_t count) {
    size_t at = used;
    used += gp_aligned_for_workspace(count * sizeof(T));
    return workspace ? (T *)(workspace + at) : nullptr;
  }

  template <class Kernel, class... Arguments>
  void launch(Kernel *kernel, dim3 grid, Arguments... arguments) {
    if (workspace) kernel<<<grid, THREADS, 0, stream>>>(arguments...);
  }
};

template <class Bits> void run_searches(const Searches &searches, Launcher &launcher) {
  int64_t count = searches.count(), length = searches.rows.length;
  if (length <= LONGEST_SHORT_ROW || (count >= 2 * launcher.blocks && length <= GREATEST_SHARE))
    return launcher.launch(search_short_rows<Bits>, std::min(count, MOST_BLOCKS), searches);
  int64_t even_share = divide_up(length, divide_up(launcher.blocks, count));
  int64_t share =
      std::min<int64_t>(divide_up(even_share, LEAST_SHARE) * LEAST_SHARE, GREATEST_SHARE);
  dim3 grid(count, divide_up(length, share));
  LongRows rows = {searches, share, launcher.take<SharedSearch>(count),
                   launcher.take<Tally>(count * grid.y)};
  if (rows.shared) cudaMemsetAsync(rows.shared, 0, count * sizeof *rows.shared, launcher.stream);
  for (int shift = first_shift<Bits>(LONG_DIGIT_BITS); shift >= 0; shift -= LONG_DIGIT_BITS)
    launcher.launch(find_digit<Bits>, grid, rows, shift);
  if (searches.k == 0) return;
  launcher.launch(tally_shares<Bits>, grid, rows);
  launcher.launch(list_shares<Bits>, grid, rows);
}

template <class Bits> void run(const gp_order_statistics_job &job, Launcher &launcher) {
  run_searches<Bits>({job.rows, job.position_count, job.positions, job.found}, launcher);
}

template <class Bits> void run(const gp_top_k_job &job, Launcher &launcher) {
  auto list_top_k = [&](gp_key_rows rows, gp_i64 *offsets) {
    run_searches<Bits>({rows, 1, nullptr, nullptr, job.k, offsets}, launcher);
  };
  gp_key_rows rows = job.rows;
  Tiles tiles = {rows.length > LONGEST_SHORT_ROW ? gp_top_k_tile(&job, LEAST_TILE) : 0};
  if (tiles.length) {
    tiles.in_row = divide_up(rows.length, tiles.length);
    tiles.chosen = launcher.take<gp_i64>(rows.count * job.k);
    int64_t gathered = job.k * tiles.length;
    Bits *ranks = launcher.take<Bits>(rows.count * std::max(tiles.in_row, gathered));
    launcher.launch(rank_tiles<Bits>, divide_up(rows.count * tiles.in_row, WARPS), rows, tiles,
                    ranks);
    list_top_k(gp_rank_rows(ranks, sizeof(Bits), rows.count, tiles.in_row), tiles.chosen);
    launcher.launch(gather_tiles<Bits>, divide_up(rows.count * gathered, THREADS), job, tiles,
                    ranks);
    rows = gp_rank_rows(ranks, sizeof(Bits), rows.count, gathered);
  }
  list_top_k(rows, (gp_i64 *)job.indices);
  launcher.launch(fetch_keys<Bits>, divide_up(rows.count * job.k, THREADS), job, tiles);
}

template <class Job>
const char *queue(const Job &job, gp_workspace &workspace, cudaStream_t stream) {
  int device = 0, multiprocessors = 1;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  Launcher launcher = {(char *)workspace.data, stream, multiprocessors * BLOCKS_PER_MULTIPROCESSOR};
  switch (job.rows.key_size) {
  case 1: run<gp_u8>(job, launcher); break;
  case 2: run<gp_u16>(job, launcher); break;
  case 4: run<gp_u32>(job, launcher); break;
  default: run<gp_u64>(job, launcher);
  }
  workspace.bytes = launcher.used;
  cudaError_t result = cudaGetLastError();
  return result == cudaSuccess ? nullptr : cudaGetErrorString(result);
}

} // namespace

const char *gp_queue_order_statistics(const gp_order_statistics_job *job, gp_workspace *workspace,
                                      cudaStream_t stream) {
  return queue(*job, *workspace, stream);
}

const char *gp_queue_top_k(const gp_top_k_job *job, gp_workspace *workspace, cudaStream_t stream) {
  return queue(*job, *workspace, stream);
}
