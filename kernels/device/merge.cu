// A stable merge in the order of order.h, which also finds out whether its inputs are sorted, and
// stays within them if they are not. nvcc compiles this ahead of time.
//
// This is the merge path method. A binary search finds where each tile of the output starts in the
// two inputs. A block brings its part of both into shared memory, where each thread searches again
// and merges a short run.
#include <stdint.h>

#include "block/merge_path.cuh"
#include "common/fault.cuh"
#include "common/merge_job.h"
#include "common/utility.cuh"
#include "device/set_operation.h"

namespace {

constexpr int THREADS = 256;
// Odd, so that neighbouring threads' runs start in different banks.
template <class Bits> constexpr int ITEMS = sizeof(Bits) < 8 ? 15 : 9;
template <class Bits> constexpr int TILE = THREADS *ITEMS<Bits>;

// Reports the first element from `first` to before `end` of an input (0 or 1) that belongs before
// the one that it follows.
template <class Bits>
__device__ __noinline__ void report_descent(const gp_merge_job &job, int input, int64_t first,
                                            int64_t end) {
  const Bits *keys = (const Bits *)(input ? job.column[0].b : job.column[0].a);
  if (best_priority(job.faults) > priority_of(GP_FAULT_IN_INPUT, first)) return;
  for (int64_t i = first; i < end; i++) {
    if (rank(job, keys[i]) < rank(job, keys[i - 1]))
      return elect_fault(job.faults, GP_FAULT_IN_INPUT, Fault(GP_FAULT_FIRST_UNSORTED + input), i);
  }
}

// For disorder that shows without any two neighbours at hand.
DEVICE void report_unsorted(const gp_merge_job &job) {
  if (!best_priority(job.faults)) write_fault(job.faults, GP_FAULT_OVERALL, GP_FAULT_UNSORTED);
}

// Sets cut[t] to the number of a's elements before tile t. It also checks the order of the two
// elements on either side of each cut, since no tile holds both.
template <class Bits, class Index>
__global__ void cut_into_tiles(const __grid_constant__ gp_merge_job job, int64_t tiles,
                               Index *cut) {
  int64_t tile = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (tile > tiles) return;
  const Bits *a = (const Bits *)job.column[0].a, *b = (const Bits *)job.column[0].b;
  auto precedes = [&](Bits x, Bits y) { return rank(job, x) < rank(job, y); };
  int64_t count = tile < tiles ? tile * TILE<Bits> : job.a_length + job.b_length;
  int64_t i = cut[tile] = taken_from_a(count, job.a_length, job.b_length,
                                       [&](int64_t j, int64_t i) { return precedes(b[j], a[i]); });
  int64_t j = count - i;
  if (i > 0 && i < job.a_length && precedes(a[i], a[i - 1])) report_descent<Bits>(job, 0, i, i + 1);
  if (j > 0 && j < job.b_length && precedes(b[j], b[j - 1])) report_descent<Bits>(job, 1, j, j + 1);
}

// Notes in `source` where each element of this thread's run comes from. Returns false if it meets
// two elements of an input that are out of order. If no thread does, and each run ends where the
// next begins, then every adjacent pair has been checked.
template <class Bits>
DEVICE bool merge_run(TileRanges ranges, const Bits *ranks, uint16_t *source, int *start,
                      int &end) {
  int first = min((int)threadIdx.x * ITEMS<Bits>, ranges.count);
  int i = start[threadIdx.x] =
      taken_from_a(first, ranges.a_count, ranges.count - ranges.a_count,
                   [&](int j, int i) { return ranks[ranges.a_count + j] < ranks[i]; });
  int j = ranges.a_count + first - i;
  Bits x = ranks[i], y = ranks[j];
  bool is_sorted = true;
  FOR_UNROLLED (int item = 0; item < ITEMS<Bits>; item++) {
    if (first + item >= ranges.count) break;
    bool takes_b = j < ranges.count && (i >= ranges.a_count || y < x);
    int taken = takes_b ? j++ : i++;
    source[first + item] = (uint16_t)taken;
    Bits next = ranks[taken + 1];
    is_sorted &= next >= (takes_b ? y : x) || taken + 1 == ranges.a_count;
    (takes_b ? y : x) = next;
  }
  end = i;
  return is_sorted;
}

template <class Bits, class Index>
__global__ void __launch_bounds__(THREADS, 4)
    merge_tiles(const __grid_constant__ gp_merge_job job, const Index *cut) {
  constexpr int N = ITEMS<Bits>;
  __shared__ Bits tile[TILE<Bits> + 1];
  __shared__ uint16_t source[TILE<Bits>];
  __shared__ int start[THREADS];
  int64_t first = (int64_t)blockIdx.x * TILE<Bits>,
          a_count = (int64_t)cut[blockIdx.x + 1] - cut[blockIdx.x];
  int count = (int)min(job.a_length + job.b_length - first, (int64_t)TILE<Bits>);
  if (a_count < 0 || a_count > count) return report_unsorted(job);
  TileRanges ranges = {(int64_t)cut[blockIdx.x], first - cut[blockIdx.x], (int)a_count, count};

  Bits key[N];
  FOR_UNROLLED (int row = 0; row < N; row++) {
    key[row] = ranges.read<Bits>(job.column[0].a, job.column[0].b,
                                 min(row * THREADS + (int)threadIdx.x, count - 1));
  }
  FOR_UNROLLED (int row = 0; row < N; row++)
    tile[row * THREADS + threadIdx.x] = rank(job, key[row]);
  if (threadIdx.x == 0) tile[TILE<Bits>] = Bits(~0ULL);
  __syncthreads();

  int end;
  bool is_sorted = merge_run(ranges, tile, source, start, end);
  __syncthreads();
  is_sorted &= end == (threadIdx.x + 1 < THREADS ? start[threadIdx.x + 1] : ranges.a_count);

  // The keys replace their ranks, since a rank does not tell which zero or NaN its key was.
  FOR_UNROLLED (int row = 0; row < N; row++) tile[row * THREADS + threadIdx.x] = key[row];
  __syncthreads();
  Bits *merged = (Bits *)job.column[0].merged + first + threadIdx.x;
  FOR_UNROLLED (int row = 0; row < N; row++) {
    int at = row * THREADS + threadIdx.x;
    if (at < count) merged[row * THREADS] = tile[source[at]];
  }
  for (int k = 1; k < job.column_count; k++)
    move_column<THREADS, N>(job, k, ranges, source, first, count);
  if (is_sorted) return;
  report_descent<Bits>(job, 0, ranges.a_first + 1, ranges.a_first + ranges.a_count);
  report_descent<Bits>(job, 1, ranges.b_first + 1, ranges.b_first + (count - ranges.a_count));
  report_unsorted(job);
}

template <class Bits, class Index>
void merge_with(const gp_merge_job &job, gp_workspace &workspace, cudaStream_t stream) {
  constexpr int SEARCH_THREADS = 64; // small blocks spread the searches over the whole GPU
  int64_t tiles = (job.a_length + job.b_length + TILE<Bits> - 1) / TILE<Bits>;
  workspace.bytes = (tiles + 1) * sizeof(Index);
  Index *cut = (Index *)workspace.data;
  if (!cut) return;
  cut_into_tiles<Bits><<<tiles / SEARCH_THREADS + 1, SEARCH_THREADS, 0, stream>>>(job, tiles, cut);
  merge_tiles<Bits><<<tiles, THREADS, 0, stream>>>(job, cut);
}

template <class Bits>
void merge(const gp_merge_job &job, gp_workspace &workspace, cudaStream_t stream) {
  (job.a_length <= UINT32_MAX ? merge_with<Bits, uint32_t>
                              : merge_with<Bits, int64_t>)(job, workspace, stream);
}

} // namespace

const char *gp_queue_merge(const gp_merge_job *job, gp_workspace *workspace, cudaStream_t stream) {
  size_t size = job->column[0].size;
  auto *merge_of_size = size == 1   ? merge<uint8_t>
                        : size == 2 ? merge<uint16_t>
                        : size == 4 ? merge<uint32_t>
                                    : merge<uint64_t>;
  if (job->keeps)
    queue_set_operation(job, workspace, stream);
  else
    merge_of_size(*job, *workspace, stream);
  cudaError_t result = cudaGetLastError();
  return result == cudaSuccess ? nullptr : cudaGetErrorString(result);
}
