// The passes of describe and plot on a GPU. common/summary_job.h says what they give.
#include "common/summary.h"
#include "common/utility.cuh"

namespace {

constexpr int THREADS = 256, WARPS = THREADS / 32;

// A thread sums 2^ITEM_BITS neighbouring elements, and its warp a tile of 32 times as many.
constexpr int ITEM_BITS = 3, ITEMS = 1 << ITEM_BITS, TILE_BITS = ITEM_BITS + 5;

DEVICE gp_i64 global_thread() { return (gp_i64)blockIdx.x * THREADS + threadIdx.x; }

DEVICE gp_cell_summary join_lanes(gp_cell_summary own) {
  FOR_UNROLLED (int distance = 1; distance < 32; distance *= 2) {
    auto other = [&](gp_u64 value) { return __shfl_xor_sync(~0u, value, distance); };
    own = gp_join_cells(own, {other(own.inverted_least_rank), other(own.greatest_rank),
                              other(own.count), other(own.bin_total)});
  }
  return own;
}

// Each warp takes one part of a cell. If the cell's rows are too short to occupy the lanes, each
// lane takes a part of its own.
__global__ void __launch_bounds__(THREADS) summarise_cells(gp_summary_job job, gp_i64 parts) {
  gp_i64 warp = global_thread() / 32;
  gp_cell_share share = {warp / parts, warp % parts, parts, lane_index(), 32};
  if (share.cell >= job.rows.cells * job.columns.cells) return;
  if (job.columns.steps * job.columns.unit < 16 * job.columns.cells)
    share = {share.cell, share.part * 32 + lane_index(), parts * 32, 0, 1};
  gp_cell_summary own = join_lanes(GP_WITH_FORMAT(&job, gp_summarise_share, &job, share));
  if (lane_index() != 0 || own.count == 0) return;
  gp_cell_summary *cell = (gp_cell_summary *)job.out + share.cell;
  atomicMax(&cell->inverted_least_rank, own.inverted_least_rank);
  atomicMax(&cell->greatest_rank, own.greatest_rank);
  atomicAdd(&cell->count, own.count);
  atomicAdd(&cell->bin_total, own.bin_total);
}

DEVICE void count_share(const gp_summary_job &job, gp_u32 *counts, gp_element_format format) {
  for (gp_i64 i = global_thread(); i < job.length; i += (gp_i64)gridDim.x * THREADS) {
    gp_wide_element x = gp_wide_element_at(&job, i, format);
    if (gp_is_counted(&job, x, format)) atomicAdd(counts + gp_bin_of(&job, x, format), 1);
  }
}

__global__ void __launch_bounds__(THREADS) count_bins(gp_summary_job job) {
  __shared__ gp_u32 counts[GP_MAX_SUMMARY_BINS];
  for (int k = threadIdx.x; k < job.bins; k += THREADS) counts[k] = 0;
  __syncthreads();
  GP_WITH_FORMAT(&job, count_share, job, counts);
  __syncthreads();
  for (int k = threadIdx.x; k < job.bins; k += THREADS) {
    if (counts[k]) atomicAdd((gp_u64 *)job.out + k, counts[k]);
  }
}

// Items past the end repeat the last element. No sum that includes them is kept.
DEVICE void load_terms(const gp_summary_job &job, gp_i64 first, gp_f64 (&term)[ITEMS],
                       gp_element_format format) {
  gp_wide_element x[ITEMS];
  FOR_UNROLLED (int k = 0; k < ITEMS; k++)
    x[k] = gp_wide_element_at(&job, min(first + k, job.length - 1), format);
  FOR_UNROLLED (int k = 0; k < ITEMS; k++) term[k] = gp_term_of(&job, x[k], format);
}

// Adds the sums of two neighbouring runs of 2^level elements, of which the left starts at `first`.
// If the right one is incomplete and the left is not, the left is one of the result's blocks.
DEVICE gp_f64 add_pair(const gp_summary_job &job, gp_i64 first, int level, gp_f64 left,
                       gp_f64 right) {
  if ((job.length - first) >> level == 1) ((gp_f64 *)job.out)[level] = left;
  return left + right;
}

__global__ void __launch_bounds__(THREADS) sum_tiles(gp_summary_job job, gp_f64 *totals) {
  gp_i64 first = global_thread() * ITEMS;
  gp_f64 sum[ITEMS];
  GP_WITH_FORMAT(&job, load_terms, job, first, sum);
  FOR_UNROLLED (int level = 0; level < ITEM_BITS; level++) {
    FOR_UNROLLED (int k = 0; k < ITEMS; k += 2 << level)
      sum[k] = add_pair(job, first + k, level, sum[k], sum[k + (1 << level)]);
  }
  FOR_UNROLLED (int level = 0; level < 5; level++) {
    gp_f64 right = __shfl_down_sync(~0u, sum[0], 1 << level);
    if (lane_index() % (2 << level) == 0)
      sum[0] = add_pair(job, first, ITEM_BITS + level, sum[0], right);
  }
  if (lane_index() == 0 && first >> TILE_BITS < job.length >> TILE_BITS)
    totals[first >> TILE_BITS] = sum[0];
}

void queue_cells(const gp_summary_job &job, cudaStream_t stream) {
  constexpr gp_i64 ENOUGH_WARPS = 1 << 14, LEAST_ELEMENTS_OF_WARP = 1024;
  gp_i64 cells = job.rows.cells * job.columns.cells;
  gp_i64 parts = divide_up(min(divide_up(job.length, LEAST_ELEMENTS_OF_WARP), ENOUGH_WARPS), cells);
  summarise_cells<<<divide_up(cells * parts, WARPS), THREADS, 0, stream>>>(job, parts);
}

void queue_bins(const gp_summary_job &job, cudaStream_t stream) {
  constexpr gp_i64 ENOUGH_BLOCKS = 2048, MOST_ELEMENTS_OF_BLOCK = 1LL << 31; // for 32-bit counts
  gp_i64 blocks = max(min(divide_up(job.length, THREADS * ITEMS), ENOUGH_BLOCKS),
                      divide_up(job.length, MOST_ELEMENTS_OF_BLOCK));
  count_bins<<<blocks, THREADS, 0, stream>>>(job);
}

void queue_sum(gp_summary_job pass, gp_f64 *totals, cudaStream_t stream) {
  while (pass.length > 0) {
    sum_tiles<<<divide_up(pass.length, THREADS * ITEMS), THREADS, 0, stream>>>(pass, totals);
    pass = gp_sum_of_totals(pass, totals, TILE_BITS);
    totals += pass.length;
  }
}

} // namespace

const char *gp_queue_summary(const gp_summary_job *job, gp_workspace *workspace,
                             cudaStream_t stream) {
  workspace->bytes = gp_bytes_of_totals(job, TILE_BITS);
  if (!workspace->data) return nullptr;
  switch (job->kind) {
  case GP_SUMMARY_CELLS: queue_cells(*job, stream); break;
  case GP_SUMMARY_BINS: queue_bins(*job, stream); break;
  default: queue_sum(*job, (gp_f64 *)workspace->data, stream);
  }
  cudaError_t result = cudaGetLastError();
  return result == cudaSuccess ? nullptr : cudaGetErrorString(result);
}
