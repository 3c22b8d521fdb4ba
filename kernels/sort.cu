// CUB's radix sort in the order of order.h. nvcc compiles this ahead of time, since CUB's headers
// would cost NVRTC seconds at each first use.
#include <cub/device/dispatch/dispatch_radix_sort.cuh>

#include "ordering_jobs.h"

namespace {

template <class Bits> struct Key { Bits bits; };

// CUB hands a "decomposer" to its kernels, and from there to the traits below.
struct Ordering {
  gp_order order;
};

} // namespace

// CUB's public interface would order NaNs by their bits, and a pass to mend that costs a tenth of
// the sort. It would also need kernels for each type and direction: five times as many.
template <class Bits> struct cub::detail::radix::traits_t<Key<Bits>, false> {
  using bit_ordered_type = Bits;
  using bit_ordered_inversion_policy = void; // CUB is only asked to ascend

  struct bit_ordered_conversion_policy {
    static __device__ Bits to_bit_ordered(Ordering by, Bits key) { return encode(by.order, key); }
    static __device__ Bits from_bit_ordered(Ordering by, Bits code) {
      return decode(by.order, code);
    }
  };

  struct Digits {
    gp_order order;
    uint32_t first_bit, mask;

    __device__ uint32_t Digit(Bits code) const {
      return (uint32_t)(rank(order, code) >> first_bit) & mask;
    }
  };
  template <class, class> using digit_extractor_t = Digits;
  template <class> static __device__ Digits digit_extractor(int first_bit, int bits, Ordering by) {
    return {by.order, (uint32_t)first_bit, (1u << bits) - 1};
  }

  static __device__ Bits min_raw_binary_key(Ordering by) { return decode(by.order, Bits(0)); }
  static __device__ Bits max_raw_binary_key(Ordering by) { return decode(by.order, Bits(~0ULL)); }
};

namespace {

// One tuning, measured on Hopper, for all architectures: nvcc's front end then runs once.
template <class Bits, class Value, int THREADS, int ITEMS> struct Tuning {
  using Widest = std::conditional_t<(sizeof(Value) > sizeof(Bits)), Value, Bits>;
  struct MaxPolicy : cub::ChainedPolicy<750, MaxPolicy, MaxPolicy> {
    static constexpr bool ONESWEEP = true;
    static constexpr int ONESWEEP_RADIX_BITS = 8;
    using HistogramPolicy = cub::AgentRadixSortHistogramPolicy<128, 16, 1, Bits, 8>;
    using ExclusiveSumPolicy = cub::AgentRadixSortExclusiveSumPolicy<256, 8>;
    using OnesweepPolicy = cub::AgentRadixSortOnesweepPolicy<
        THREADS, ITEMS, Widest, 1, cub::RADIX_RANK_MATCH_EARLY_COUNTS_ANY,
        cub::BLOCK_SCAN_RAKING_MEMOIZE, cub::RADIX_SORT_STORE_DIRECT, 8>;
    using SingleTilePolicy =
        cub::AgentRadixSortDownsweepPolicy<256, 4, uint32_t, cub::BLOCK_LOAD_DIRECT,
                                           cub::LOAD_DEFAULT, cub::RADIX_RANK_MEMOIZE,
                                           cub::BLOCK_SCAN_WARP_SCANS, 4>;
  };
};

template <class T>
cudaError_t bring_back(cub::DoubleBuffer<T> sorted, size_t bytes, cudaStream_t stream) {
  if (sorted.selector == 0 || bytes == 0) return cudaSuccess;
  return cudaMemcpyAsync(sorted.Alternate(), sorted.Current(), bytes, cudaMemcpyDeviceToDevice,
                         stream);
}

// In place, the workspace holds the other buffer of the keys, that of the values, and CUB's own.
template <class Bits, class Value, int THREADS, int ITEMS>
cudaError_t sort_with(const gp_sort_job &job, gp_workspace &workspace, cudaStream_t stream) {
  using Sort =
      cub::DispatchRadixSort<cub::SortOrder::Ascending, Key<Bits>, Value, unsigned long long,
                             Ordering, Tuning<Bits, Value, THREADS, ITEMS>>;
  bool in_place = job.unsorted_keys == job.keys;
  size_t key_bytes = in_place ? job.length * job.key_size : 0,
         value_bytes = job.length * job.value_size;
  size_t values_at = gp_aligned_for_workspace(key_bytes);
  size_t rest_at = values_at + gp_aligned_for_workspace(value_bytes),
         rest = workspace.bytes - rest_at;
  auto at = [&](size_t offset) {
    return workspace.data ? (char *)workspace.data + offset : nullptr;
  };
  cub::DoubleBuffer<Key<Bits>> keys((Key<Bits> *)job.unsorted_keys,
                                    (Key<Bits> *)(in_place ? at(0) : job.keys));
  cub::DoubleBuffer<Value> values((Value *)job.values, (Value *)at(values_at));
  cudaError_t result = Sort::Dispatch(at(rest_at), rest, keys, values, job.length, 0,
                                      8 * sizeof(Bits), in_place, stream, Ordering{job.order});
  workspace.bytes = rest_at + rest;
  if (result == cudaSuccess) result = bring_back(keys, key_bytes, stream);
  return result == cudaSuccess ? bring_back(values, value_bytes, stream) : result;
}

template <class Bits>
cudaError_t sort(const gp_sort_job &job, gp_workspace &workspace, cudaStream_t stream) {
  if (job.value_size == 4) return sort_with<Bits, uint32_t, 384, 17>(job, workspace, stream);
  if (job.value_size == 8) return sort_with<Bits, uint64_t, 384, 24>(job, workspace, stream);
  return sort_with<Bits, cub::NullType, 384, 19>(job, workspace, stream);
}

} // namespace

const char *gp_queue_sort(const gp_sort_job *job, gp_workspace *workspace, cudaStream_t stream) {
  auto *sort_of_size = job->key_size == 1   ? sort<uint8_t>
                       : job->key_size == 2 ? sort<uint16_t>
                       : job->key_size == 4 ? sort<uint32_t>
                                            : sort<uint64_t>;
  cudaError_t result = sort_of_size(*job, *workspace, stream);
  if (result == cudaSuccess) return nullptr;
  cudaGetLastError(); // or CUB would find it again in the next call
  return cudaGetErrorString(result);
}
