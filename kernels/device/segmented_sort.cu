// Sorts rows and segments, and short vectors. nvcc compiles this ahead of time.
//
// It is a merge sort. First each block sorts a tile in shared memory. That is all for rows that fit
// in a tile. A longer row, or a segment that crosses a boundary between tiles, is then several
// sorted runs, and each further pass merges those in pairs. The passes alternate between the result
// and a spare buffer. Each segment starts in the one from which its last pass ends in the result,
// so no pass touches a segment that is finished.
#include <algorithm>
#include <stdint.h>

#include "block/sorted_tile.cuh"
#include "common/sort_job.h"
#include "common/utility.cuh"
#include "device/counting_argsort.cuh"

using namespace word_sort;

namespace {

// From this length on, a radix sort of one row after another is faster than the merging passes.
constexpr int64_t RADIX_SORTED_ROW = 1 << 21;

constexpr int LONGEST_COUNTED_ARGSORT = 2048;

// A block's words take at most 32 KiB. Rows that are short get smaller blocks, which wait less.
template <class Words> constexpr int MAX_THREADS = 2048 / sizeof(typename Words::Word);
template <class Words> constexpr int TILE = MAX_THREADS<Words> *ITEMS;
constexpr int FEW_THREADS = 128;

// Limits the registers, which is worth a few spills. Turing runs at most 1,024 threads at once.
template <class Words> constexpr int MIN_BLOCKS = smaller(4, 1024 / MAX_THREADS<Words>);

// The start of a tile, and the row or segment that crosses it. One more follows the last tile.
struct Boundary {
  int64_t at;
  int64_t start, end;    // of the segment
  int passes;            // that the segment needs; 0 if none crosses
  int unsegmented;       // how many of the tile's elements come before the first segment
  int64_t starts_before; // how many segments start before the tile
  int64_t taken_from_a;  // in this pass, how many elements of the first run end before the tile
};

struct Findings {
  int has_bad_starts, passes;
};

// What all the kernels are given.
struct Plan {
  gp_sort_job job;
  Column column[2]; // keys and values. Buffer 0 is the result
  int64_t tiles;
  int pitch, rows_per_tile; // where rows fit in a tile. The pitch is a row's slots
  unsigned row_reciprocal;
  Boundary *boundary; // NULL where they do
  Findings *findings;
};

__host__ __device__ int passes_for(int64_t runs) {
  int passes = 0;
  while ((int64_t)1 << passes < runs) passes++;
  return passes;
}

DEVICE int64_t thread_in_grid() { return (int64_t)blockIdx.x * blockDim.x + threadIdx.x; }

// Where the segment with this number starts, both from 0. After the last comes the end.
DEVICE int64_t start_of(const gp_sort_job &job, int64_t segment) {
  return segment < job.start_count ? job.starts[segment] - 1 : job.length;
}

__global__ void check_starts(const __grid_constant__ Plan plan) {
  int64_t segment = thread_in_grid();
  if (segment >= plan.job.start_count) return;
  int64_t start = plan.job.starts[segment];
  if (start < 1 || start > plan.job.length + 1 ||
      (segment > 0 && start < plan.job.starts[segment - 1]))
    plan.findings->has_bad_starts = 1;
}

DEVICE Boundary boundary_in_rows(const gp_sort_job &job, int64_t number, int tile) {
  int64_t tiles_per_row = divide_up(job.row_length, tile);
  int64_t start = number / tiles_per_row * job.row_length;
  return {start + number % tiles_per_row * tile, start, start + job.row_length};
}

DEVICE Boundary boundary_in_segments(const Plan &plan, int64_t number, int tile) {
  const gp_sort_job &job = plan.job;
  int64_t at = min(number * tile, job.length), before = 0;
  if (plan.findings->has_bad_starts) return {at, at, at, 0, tile};
  for (int64_t high = job.start_count; before < high;) {
    int64_t probe = (before + high) >> 1;
    if (start_of(job, probe) < at)
      before = probe + 1;
    else
      high = probe;
  }
  int64_t end = start_of(job, before);
  if (before == 0) return {at, at, at, 0, (int)min(end - at, (int64_t)tile)};
  return {at, start_of(job, before - 1), end, 0, 0, before};
}

__global__ void find_boundaries(const __grid_constant__ Plan plan, int tile) {
  int64_t number = thread_in_grid();
  if (number > plan.tiles) return;
  Boundary found = plan.job.starts ? boundary_in_segments(plan, number, tile)
                                   : boundary_in_rows(plan.job, number, tile);
  if (found.start < found.at && found.at < found.end) {
    found.passes =
        passes_for(divide_up(found.at - found.start, tile) + divide_up(found.end - found.at, tile));
    if (found.passes > plan.findings->passes) atomicMax(&plan.findings->passes, found.passes);
  }
  plan.boundary[number] = found;
}

// The places of a tile, for sorted_tile.cuh. Each row is padded to `pitch` slots.
template <bool HAS_SEGMENTS> struct TilePlaces {
  int64_t first, first_position;
  int count, slots, row_length, pitch;
  unsigned row_reciprocal;     // 2^31 / row_length, rounded up; 0 for a single row
  int spare_until, spare_from; // the elements at either end that go to the spare buffer

  DEVICE int row(int k) const { return __umulhi(2 * k, row_reciprocal); }
  DEVICE int in_row(int k) const { return k - row(k) * row_length; }
  DEVICE int slot(int k) const {
    return min(k + row(k) * (pitch - row_length), (int)blockDim.x * ITEMS - 1);
  }
  DEVICE int64_t from(int k) const { return first + k; }
  DEVICE bool goes_to_spare(int k) const {
    return HAS_SEGMENTS ? k < spare_until || k >= spare_from : spare_until || !spare_from;
  }
};

template <class Places> DEVICE Places places_of_tile(const Plan &plan) {
  const gp_sort_job &job = plan.job;
  if (!plan.boundary) {
    int length = (int)job.row_length, most = plan.rows_per_tile * length;
    int64_t first = (int64_t)blockIdx.x * most;
    int count = (int)min(job.length - first, (int64_t)most);
    int slots = (count == most ? plan.rows_per_tile : count / length) * plan.pitch;
    return {first, 0, count, slots, length, plan.pitch, plan.row_reciprocal, 0, count};
  }
  const Boundary &head = plan.boundary[blockIdx.x], &tail = plan.boundary[blockIdx.x + 1];
  int count = int(tail.at - head.at), slots = (count + ITEMS - 1) / ITEMS * ITEMS;
  int spare_until = head.passes & 1 ? (int)min(head.end - head.at, (int64_t)count) : 0;
  int spare_from = tail.passes & 1 ? (int)max(tail.start - head.at, (int64_t)0) : count;
  int64_t first_position = job.starts ? head.at : head.at - head.start;
  return {head.at, first_position, count, slots, count, slots, 0, spare_until, spare_from};
}

// The segments in a tile, in shared memory. Each is known by its first slot.
template <int SLOTS> struct TileSegments {
  unsigned starts[SLOTS / 32];   // a bit for each slot
  unsigned entering[SLOTS / 32]; // the segment that reaches into each 32 slots from before them
  int longest, unsegmented;

  DEVICE void find(const Plan &plan) {
    const Boundary &head = plan.boundary[blockIdx.x], &tail = plan.boundary[blockIdx.x + 1];
    if (threadIdx.x < SLOTS / 32) starts[threadIdx.x] = entering[threadIdx.x] = 0;
    if (threadIdx.x == 0) {
      longest = head.passes ? int(min(head.end, tail.at) - head.at) : 0;
      unsegmented = head.unsegmented;
    }
    __syncthreads();
    int own_longest = 0;
    for (int64_t k = head.starts_before + threadIdx.x; k < tail.starts_before; k += blockDim.x) {
      int start = int(start_of(plan.job, k) - head.at);
      int end = int(min(start_of(plan.job, k + 1), tail.at) - head.at);
      atomicOr(&starts[start / 32], 1u << start % 32);
      for (int group = start / 32 + 1; group * 32 < end; group++) entering[group] = start;
      own_longest = max(own_longest, end - start);
    }
    if (own_longest) atomicMax(&longest, own_longest);
    __syncthreads();
  }

  DEVICE int of(int slot) const {
    unsigned so_far = starts[slot / 32] << (31 - slot % 32);
    int entered = entering[slot / 32], start = so_far ? slot - __clz(so_far) : entered;
    return slot < unsegmented ? slot : start;
  }
};

template <class Word> DEVICE Slots<Word> shared_slots() {
  extern __shared__ uint4 memory[];
  return {(Word *)memory};
}

template <class Words>
__global__ void __launch_bounds__(MAX_THREADS<Words>, MIN_BLOCKS<Words>)
    sort_tiles(const __grid_constant__ Plan plan) {
  __shared__ TileSegments<Words::ARE_NUMBERED ? TILE<Words> : 32> segments;
  auto slots = shared_slots<typename Words::Word>();
  auto places = places_of_tile<TilePlaces<Words::ARE_NUMBERED>>(plan);
  bool has_segments = Words::ARE_NUMBERED && plan.job.starts;
  Words::load(plan.job.order, plan.column[0], places, slots);
  if constexpr (Words::ARE_NUMBERED) {
    if (has_segments) {
      segments.find(plan);
      Words::add_segments(segments, places, slots);
    }
  }
  __syncthreads();
  sort_rows(slots, places.slots, places.pitch, places.row_length,
            has_segments ? segments.longest : places.pitch);

  int columns = plan.job.value_size ? 2 : 1;
  if constexpr (Words::ARE_NUMBERED) {
    if (plan.job.is_argsort) {
      write_column<int64_t>(places, plan.column[1], [&](Element e) {
        return places.first_position + 1 + places.in_row(Words::number_in(slots[places.slot(e.k)]));
      });
      columns = plan.boundary ? 1 : 0; // only the passes need the keys
    }
  }
  Words::store(plan.job.order, plan.column, columns, places, slots);
}

// The two runs of a segment that a pass merges across a boundary: a is from `first` to `middle`,
// and b from there to `end`.
struct Runs {
  int64_t first, middle, end;
};

// `at` is the start of any tile that has a part of the segment.
DEVICE Runs runs_at(const Boundary &crossed, int64_t at, int tile, int pass) {
  int64_t origin = crossed.at - divide_up(crossed.at - crossed.start, tile) * tile;
  int64_t run = (int64_t)tile << pass, first = origin + ((at - origin) & -(2 * run));
  return {max(first, crossed.start), min(first + run, crossed.end),
          min(first + 2 * run, crossed.end)};
}

DEVICE int buffer_before(const Boundary &crossed, int pass) { return (crossed.passes - pass) & 1; }

DEVICE uint64_t rank_at(const gp_sort_job &job, const void *keys, int64_t i) {
  return job.key_size == 8   ? gp_rank_64(job.order, ((const uint64_t *)keys)[i])
         : job.key_size == 4 ? gp_rank_32(job.order, ((const uint32_t *)keys)[i])
         : job.key_size == 2 ? gp_rank_16(job.order, ((const uint16_t *)keys)[i])
                             : gp_rank_8(job.order, ((const uint8_t *)keys)[i]);
}

__global__ void cut_runs(const __grid_constant__ Plan plan, int tile, int pass) {
  int64_t number = thread_in_grid();
  if (number >= plan.tiles || pass >= plan.boundary[number].passes) return;
  Boundary &crossed = plan.boundary[number];
  Runs runs = runs_at(crossed, crossed.at, tile, pass);
  const void *keys = plan.column[0].to[buffer_before(crossed, pass)];
  int64_t both = crossed.at + runs.middle;
  int64_t i = max(runs.first, both - runs.end), high = min(crossed.at, runs.middle);
  while (i < high) {
    int64_t probe = (i + high) >> 1;
    if (rank_at(plan.job, keys, both - 1 - probe) < rank_at(plan.job, keys, probe))
      high = probe;
    else
      i = probe + 1;
  }
  crossed.taken_from_a = i - runs.first;
}

// The places of the parts of two runs that make up one tile's share of a segment.
struct MergePlaces {
  int64_t a_first, b_first, first;
  int a_count, count;

  DEVICE int slot(int k) const { return k; }
  DEVICE int64_t from(int k) const { return (k < a_count ? a_first : b_first - a_count) + k; }
  DEVICE bool goes_to_spare(int) const { return false; }
};

template <class Words>
DEVICE void merge_share(const Plan &plan, const Boundary &head, const Boundary &tail,
                        const Boundary &crossed, int pass) {
  Runs runs = runs_at(crossed, head.at, TILE<Words>, pass);
  int64_t first = max(head.at, runs.first), end = min(tail.at, runs.end);
  int64_t a_first = first == runs.first ? first : runs.first + head.taken_from_a;
  int64_t a_end = end == runs.end ? runs.middle : runs.first + tail.taken_from_a;
  MergePlaces places = {a_first, runs.middle + first - a_first, first, int(a_end - a_first),
                        int(end - first)};
  __shared__ Column column[2];
  if (threadIdx.x < 2) {
    const Column &both = plan.column[threadIdx.x];
    int from = buffer_before(crossed, pass);
    column[threadIdx.x] = {both.to[from], {both.to[!from]}, both.size};
  }
  __syncthreads();
  auto slots = shared_slots<typename Words::Word>();
  Words::load(plan.job.order, column[0], places, slots);
  __syncthreads();
  merge_runs(slots, 0, places.a_count, places.count);
  Words::store(plan.job.order, column, plan.job.value_size ? 2 : 1, places, slots);
  __syncthreads();
}

// A tile has shares of at most two segments that need merging: those that cross its two ends.
template <class Words>
__global__ void __launch_bounds__(MAX_THREADS<Words>, MIN_BLOCKS<Words>)
    merge_tiles(const __grid_constant__ Plan plan, int pass) {
  if (pass >= plan.findings->passes) return;
  for (int64_t tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    const Boundary &head = plan.boundary[tile], &tail = plan.boundary[tile + 1];
    FOR_ROLLED (int side = 0; side < 2; side++) {
      const Boundary &crossed = side ? tail : head;
      if (pass < crossed.passes && (!side || tail.start >= head.at))
        merge_share<Words>(plan, head, tail, crossed, pass);
    }
  }
}

template <class Words> unsigned shared_bytes(int threads) {
  return Slots<typename Words::Word>::bytes(threads * ITEMS);
}

// Rows that fit in a tile take one launch, and no workspace.
template <class Words> void sort_short_rows(Plan plan, cudaStream_t stream) {
  int length = (int)plan.job.row_length;
  int64_t rows = plan.job.length / length;
  plan.pitch = length < ITEMS ? 1 << passes_for(length) : (int)divide_up(length, ITEMS) * ITEMS;
  plan.row_reciprocal = (unsigned)divide_up((int64_t)1 << 31, length);
  plan.rows_per_tile = (int)std::min<int64_t>(std::max(FEW_THREADS * ITEMS / plan.pitch, 1), rows);
  int threads = (int)divide_up(plan.rows_per_tile * plan.pitch, 32 * ITEMS) * 32;
  unsigned tiles = (unsigned)divide_up(rows, plan.rows_per_tile);
  sort_tiles<Words><<<tiles, threads, shared_bytes<Words>(threads), stream>>>(plan);
}

// Returns the bytes that it has taken. Without data, it only counts them.
size_t divide_workspace(Plan &plan, char *data) {
  size_t taken = 0;
  auto take = [&](size_t bytes) {
    char *part = data ? data + taken : nullptr;
    taken += gp_aligned_for_workspace(bytes);
    return part;
  };
  plan.findings = (Findings *)take(sizeof(Findings));
  plan.boundary = (Boundary *)take((plan.tiles + 1) * sizeof(Boundary));
  for (Column &column : plan.column) column.to[1] = take(plan.job.length * column.size);
  if (plan.job.is_argsort) plan.column[0].to[0] = take(plan.job.length * plan.job.key_size);
  return taken;
}

template <class Words>
void sort_in_passes(Plan plan, gp_workspace &workspace, cudaStream_t stream) {
  constexpr int THREADS = MAX_THREADS<Words>, SEARCH_THREADS = 64;
  const gp_sort_job &job = plan.job;
  int64_t tiles_per_row = divide_up(job.row_length, TILE<Words>);
  plan.tiles = job.length / job.row_length * tiles_per_row;
  workspace.bytes = divide_workspace(plan, (char *)workspace.data);
  if (!workspace.data) return;

  unsigned tiles = (unsigned)plan.tiles, bytes = shared_bytes<Words>(THREADS);
  unsigned search_blocks = tiles / SEARCH_THREADS + 1;
  cudaMemsetAsync(plan.findings, 0, sizeof(Findings), stream);
  if (job.starts) check_starts<<<unsigned(job.start_count / 256 + 1), 256, 0, stream>>>(plan);
  find_boundaries<<<search_blocks, SEARCH_THREADS, 0, stream>>>(plan, TILE<Words>);
  sort_tiles<Words><<<tiles, THREADS, bytes, stream>>>(plan);
  // Only the GPU knows how many passes segments need. A small grid makes the others cheap.
  unsigned merge_blocks = job.starts ? std::min(tiles, 4096u) : tiles;
  for (int pass = 0; pass < passes_for(tiles_per_row); pass++) {
    cut_runs<<<search_blocks, SEARCH_THREADS, 0, stream>>>(plan, TILE<Words>, pass);
    merge_tiles<Words><<<merge_blocks, THREADS, bytes, stream>>>(plan, pass);
  }
}

void argsort_by_counting(const gp_sort_job &job, cudaStream_t stream) {
  constexpr int WARPS = 8;
  auto *kernel = job.key_size == 1   ? counting_argsort<gp_u8>
                 : job.key_size == 2 ? counting_argsort<gp_u16>
                 : job.key_size == 4 ? counting_argsort<gp_u32>
                                     : counting_argsort<gp_u64>;
  kernel<<<(unsigned)divide_up(job.length, WARPS), 32 * WARPS, 0, stream>>>(
      job.order, job.unsorted_keys, (int)job.length, (gp_i64 *)job.values);
}

const char *radix_sort_rows(const gp_sort_job &job, gp_workspace &workspace, cudaStream_t stream) {
  for (int64_t first = 0; first < job.length; first += job.row_length) {
    gp_sort_job row = job;
    row.length = job.row_length;
    row.unsorted_keys = (const char *)job.unsorted_keys + first * job.key_size;
    row.keys = (char *)job.keys + first * job.key_size;
    row.values = (char *)job.values + first * job.value_size;
    const char *failure = gp_queue_radix_sort(&row, &workspace, stream);
    if (failure || !workspace.data) return failure;
  }
  return nullptr;
}

template <class Words>
const char *sort(const gp_sort_job &job, gp_workspace &workspace, cudaStream_t stream) {
  Plan plan = {job,
               {{job.unsorted_keys, {job.keys}, (int)job.key_size},
                {job.values, {job.values}, (int)job.value_size}}};
  bool is_whole = job.row_length == job.length && !job.starts;
  bool is_long = is_whole || job.row_length >= RADIX_SORTED_ROW;
  if (is_whole && job.is_argsort && job.length <= LONGEST_COUNTED_ARGSORT) {
    if (workspace.data) argsort_by_counting(job, stream);
  } else if (!job.starts && job.row_length <= TILE<Words>) {
    if (workspace.data) sort_short_rows<Words>(plan, stream);
  } else if (is_long && !job.starts && !job.is_argsort) {
    return radix_sort_rows(job, workspace, stream);
  } else {
    sort_in_passes<Words>(plan, workspace, stream);
  }
  cudaError_t result = workspace.data ? cudaGetLastError() : cudaSuccess;
  return result == cudaSuccess ? nullptr : cudaGetErrorString(result);
}

} // namespace

const char *gp_queue_sort(const gp_sort_job *job, gp_workspace *workspace, cudaStream_t stream) {
  bool needs_numbers = job->value_size || job->starts || job->key_size < 4;
  auto *sort_of_kind =
      job->key_size == 8
          ? (needs_numbers ? sort<NumberedWords<gp_u64, unsigned __int128>>
                           : sort<KeyWords<gp_u64>>)
          : (needs_numbers ? sort<NumberedWords<gp_u32, gp_u64>> : sort<KeyWords<gp_u32>>);
  return sort_of_kind(*job, *workspace, stream);
}
