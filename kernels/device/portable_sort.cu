// The sort through CUB's public interface alone. sort_choice.h says when it is used.
//
// CUB is only asked to sort signed integers and floats in ascending order, since each other type
// and direction would be compiled again. Other keys have bits flipped before the sort and after it.
// CUB ties -0 with +0 as order.h does, but orders NaNs by their bits. So the NaNs are copied aside
// in their order, sorted as one NaN that comes last, and then put back.
#include "device/sort_choice.h"

#if !GP_USES_CUB_INTERNALS
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

#include <algorithm>
#include <stdint.h>
#include <type_traits>

#include "common/merge_job.h"
#include "common/sort_job.h"
#include "common/utility.cuh"

#define RETURN_IF_FAILED(call)                                                                     \
  if (cudaError_t failure = (call); failure != cudaSuccess) return failure

namespace {

constexpr int THREADS = 256, ITEMS = 8, TILE = THREADS * ITEMS;
constexpr int64_t MAX_BLOCKS = 4096; // few enough to cost little when they all return at once

// Any key may be a NaN, so their copy needs as much room as the keys. Above this many bytes of
// floats, each half is sorted alone in the room of the other, and the halves are merged.
constexpr size_t MAX_NAN_BYTES = 64 << 20;

template <class T>
using BitsOf =
    std::make_unsigned_t<std::conditional_t<std::is_integral_v<T>, T,
                                            std::conditional_t<sizeof(T) == 4, int32_t, int64_t>>>;

// How keys are changed for CUB.
template <class Bits> struct Encoding {
  Bits magnitude, greatest; // as in gp_order
  Bits flip;
  const int64_t *nan_count; // NULL for integers

  DEVICE bool is_nan(Bits key) const { return (key & magnitude) > greatest; }
  DEVICE int64_t count_nans() const { return nan_count ? *nan_count : 0; }
};

template <class Bits> struct IsNan {
  Encoding<Bits> encoding;
  DEVICE bool operator()(Bits key) const { return encoding.is_nan(key); }
};

// Sets to[i] = change(from[i], i). The two may be the same array.
template <class Bits, class Change>
DEVICE void change_keys(const Bits *from, Bits *to, int64_t length, Change change) {
  for (int64_t first = (int64_t)blockIdx.x * TILE + threadIdx.x; first < length;
       first += (int64_t)gridDim.x * TILE) {
    Bits key[ITEMS];
    FOR_UNROLLED (int row = 0; row < ITEMS; row++) {
      int64_t i = first + row * THREADS;
      if (i < length) key[row] = from[i];
    }
    FOR_UNROLLED (int row = 0; row < ITEMS; row++) {
      int64_t i = first + row * THREADS;
      if (i < length) to[i] = change(key[row], i);
    }
  }
}

// The NaN with all the bits of its magnitude set is the one that CUB puts last.
template <class Bits>
__global__ void __launch_bounds__(THREADS)
    encode(const Bits *from, Bits *to, int64_t length, Encoding<Bits> encoding) {
  if (from == to && !encoding.flip && encoding.count_nans() == 0) return;
  change_keys(from, to, length, [&](Bits key, int64_t) {
    return encoding.is_nan(key) ? encoding.magnitude : Bits(key ^ encoding.flip);
  });
}

template <class Bits>
__global__ void __launch_bounds__(THREADS)
    decode(const Bits *from, Bits *to, int64_t length, Encoding<Bits> encoding, const Bits *nans) {
  int64_t first_nan = length - encoding.count_nans();
  if (from == to && !encoding.flip && first_nan == length) return;
  change_keys(from, to, length, [&](Bits key, int64_t i) {
    return i >= first_nan ? nans[i - first_nan] : Bits(key ^ encoding.flip);
  });
}

// The elements for one call of CUB's sort. The keys end in `keys`, and `unsorted_keys` may be that
// or `spare_keys`. The values start in `values`, and end in `sorted_values`, which is that or
// `spare_values`.
struct Run {
  gp_order order;
  int64_t length;
  const void *unsorted_keys;
  void *keys, *spare_keys, *nans;
  void *values, *spare_values, *sorted_values;
  int64_t *nan_count;
};

// Like CUB's own functions, these only set `scratch.bytes` if there is no `scratch.data`.

template <class T, class Value>
cudaError_t sort_with_cub(cub::DoubleBuffer<T> &keys, cub::DoubleBuffer<Value> &values,
                          int64_t length, gp_workspace &scratch, cudaStream_t stream) {
  if constexpr (std::is_same_v<Value, cub::NullType>) {
    return cub::DeviceRadixSort::SortKeys(scratch.data, scratch.bytes, keys, length, 0,
                                          int(8 * sizeof(T)), stream);
  } else {
    return cub::DeviceRadixSort::SortPairs(scratch.data, scratch.bytes, keys, values, length, 0,
                                           int(8 * sizeof(T)), stream);
  }
}

template <class T>
cudaError_t copy_nans(const Run &run, Encoding<BitsOf<T>> encoding, gp_workspace &scratch,
                      cudaStream_t stream) {
  using Bits = BitsOf<T>;
  if constexpr (std::is_floating_point_v<T>) {
    return cub::DeviceSelect::If(scratch.data, scratch.bytes, (const Bits *)run.unsorted_keys,
                                 (Bits *)run.nans, run.nan_count, run.length, IsNan<Bits>{encoding},
                                 stream);
  } else {
    return cudaSuccess;
  }
}

template <class T> Encoding<BitsOf<T>> encoding_of(const Run &run) {
  using Bits = BitsOf<T>;
  constexpr bool IS_FLOAT = std::is_floating_point_v<T>;
  constexpr Bits SIGN = Bits(1) << (8 * sizeof(T) - 1);
  bool is_descending = run.order.flip & 1;
  Bits flip = IS_FLOAT ? (is_descending ? SIGN : 0) : Bits(run.order.flip ^ SIGN);
  return {(Bits)run.order.magnitude, (Bits)run.order.greatest, flip,
          IS_FLOAT ? run.nan_count : nullptr};
}

template <class T, class Value>
cudaError_t sort_run(const Run &run, gp_workspace &scratch, cudaStream_t stream) {
  using Bits = BitsOf<T>;
  Encoding<Bits> encoding = encoding_of<T>(run);
  cub::DoubleBuffer<T> keys((T *)run.keys, (T *)run.spare_keys);
  cub::DoubleBuffer<Value> values((Value *)run.values, (Value *)run.spare_values);
  gp_workspace for_nans = scratch;
  RETURN_IF_FAILED(copy_nans<T>(run, encoding, for_nans, stream));
  if (!scratch.data) {
    RETURN_IF_FAILED(sort_with_cub(keys, values, run.length, scratch, stream));
    scratch.bytes = std::max(scratch.bytes, for_nans.bytes);
    return cudaSuccess;
  }

  bool may_change_keys = encoding.flip || encoding.nan_count;
  unsigned blocks = (unsigned)std::min((run.length + TILE - 1) / TILE, MAX_BLOCKS);
  if (may_change_keys || run.unsorted_keys != run.keys) {
    encode<<<blocks, THREADS, 0, stream>>>((const Bits *)run.unsorted_keys, (Bits *)run.keys,
                                           run.length, encoding);
  }
  RETURN_IF_FAILED(sort_with_cub(keys, values, run.length, scratch, stream));
  if (may_change_keys || keys.Current() != run.keys) {
    decode<<<blocks, THREADS, 0, stream>>>((const Bits *)keys.Current(), (Bits *)run.keys,
                                           run.length, encoding, (const Bits *)run.nans);
  }
  if (!std::is_same_v<Value, cub::NullType> && values.Current() != run.sorted_values) {
    RETURN_IF_FAILED(cudaMemcpyAsync(run.sorted_values, values.Current(),
                                     run.length * sizeof(Value), cudaMemcpyDeviceToDevice, stream));
  }
  return cudaGetLastError();
}

using RunSorter = cudaError_t (*)(const Run &, gp_workspace &, cudaStream_t);

template <class T> RunSorter sorter_for_values(size_t size) {
  return size == 8   ? sort_run<T, uint64_t>
         : size == 4 ? sort_run<T, uint32_t>
                     : sort_run<T, cub::NullType>;
}

bool has_float_keys(const gp_sort_job &job) { return job.order.greatest != job.order.magnitude; }

RunSorter sorter_for(const gp_sort_job &job) {
  auto *for_values =
      has_float_keys(job)
          ? (job.key_size == 4 ? sorter_for_values<float> : sorter_for_values<double>)
      : job.key_size == 1 ? sorter_for_values<int8_t>
      : job.key_size == 2 ? sorter_for_values<int16_t>
      : job.key_size == 4 ? sorter_for_values<int32_t>
                          : sorter_for_values<int64_t>;
  return for_values(job.value_size);
}

void *offset(const void *array, size_t bytes) { return array ? (char *)array + bytes : nullptr; }

// Divides a workspace among the steps of a sort. If it has no data, this only adds up its size.
struct Steps {
  gp_workspace whole;
  size_t taken = 0, scratch_bytes = 0;
  const char *failure = nullptr;

  void *take(size_t bytes) {
    void *part = offset(whole.data, taken);
    taken += gp_aligned_for_workspace(bytes);
    return part;
  }

  // Each step gets all that has not been taken as its scratch, and returns NULL or a message.
  template <class Step> void queue(Step step) {
    gp_workspace scratch = {offset(whole.data, taken), whole.data ? whole.bytes - taken : 0};
    if (!failure) failure = step(scratch);
    scratch_bytes = std::max(scratch_bytes, scratch.bytes);
  }
};

void queue_run(Steps &steps, const gp_sort_job &job, const Run &run, cudaStream_t stream) {
  steps.queue([&](gp_workspace &scratch) -> const char * {
    cudaError_t result = sorter_for(job)(run, scratch, stream);
    if (result == cudaSuccess) return nullptr;
    cudaGetLastError(); // clears the error, which CUB would otherwise report in the next call
    return cudaGetErrorString(result);
  });
}

void sort_whole(Steps &steps, const gp_sort_job &job, cudaStream_t stream) {
  size_t key_bytes = job.length * job.key_size;
  Run run = {job.order, job.length, job.unsorted_keys, job.keys};
  run.spare_keys = steps.take(key_bytes);
  run.nans = steps.take(has_float_keys(job) ? key_bytes : 0);
  run.values = run.sorted_values = job.values;
  run.spare_values = steps.take(job.length * job.value_size);
  run.nan_count = (int64_t *)steps.take(sizeof(int64_t));
  queue_run(steps, job, run, stream);
}

// Each half is sorted into the workspace. The first keeps its NaNs where the second will end, and
// the second where the first began.
void sort_halves(Steps &steps, const gp_sort_job &job, cudaStream_t stream) {
  int64_t half = (job.length + 1) / 2;
  size_t key_bytes = half * job.key_size, value_bytes = half * job.value_size;
  Run a = {job.order, half, job.unsorted_keys, steps.take(2 * key_bytes), job.keys};
  a.nans = offset(a.keys, key_bytes);
  a.values = job.values;
  a.spare_values = a.sorted_values = steps.take(2 * value_bytes);
  a.nan_count = (int64_t *)steps.take(sizeof(int64_t));

  Run b = {job.order, job.length - half, offset(job.unsorted_keys, key_bytes),
           offset(a.keys, key_bytes), offset(job.keys, key_bytes)};
  b.nans = job.keys;
  b.values = offset(job.values, value_bytes);
  b.spare_values = b.sorted_values = offset(a.sorted_values, value_bytes);
  b.nan_count = a.nan_count;

  // It needs no channel for faults, since its inputs are sorted.
  gp_merge_job merge = {job.order, a.length, b.length};
  merge.column_count = job.value_size ? 2 : 1;
  merge.column[0] = {a.keys, b.keys, job.keys, job.key_size};
  merge.column[1] = {a.sorted_values, b.sorted_values, job.values, job.value_size};

  queue_run(steps, job, a, stream);
  queue_run(steps, job, b, stream);
  steps.queue([&](gp_workspace &scratch) { return gp_queue_merge(&merge, &scratch, stream); });
}

} // namespace

const char *gp_queue_radix_sort(const gp_sort_job *job, gp_workspace *workspace,
                                cudaStream_t stream) {
  Steps steps = {*workspace};
  bool needs_halves = has_float_keys(*job) && job->length * job->key_size > MAX_NAN_BYTES;
  (needs_halves ? sort_halves : sort_whole)(steps, *job, stream);
  if (!workspace->data) workspace->bytes = steps.taken + steps.scratch_bytes;
  return steps.failure;
}
#endif
