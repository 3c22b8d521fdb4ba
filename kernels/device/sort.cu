// The sort of a long row: CUB's radix sort, given a digit extractor for the order of order.h and a
// tuning of our own. That takes CUB's internal interfaces, so sort_choice.h says which versions
// this file serves. CUB launches through the CUDA runtime, so the module carries a private copy of
// that.
//
// nvcc compiles this ahead of time, since CUB's headers would cost NVRTC seconds at each first use.
#include "device/sort_choice.h"

#if GP_USES_CUB_INTERNALS
#include <cub/device/dispatch/dispatch_radix_sort.cuh>

#include <stdint.h>
#include <type_traits>

#include "common/order.h"
#include "common/sort_job.h"

namespace {

// A type of our own, for which CUB's traits can be specialised.
template <class T> struct Key { T value; };

// CUB hands a "decomposer" to its kernels, and from there to the traits below.
struct Ordering {
  uint64_t flip; // as in gp_order
};

template <class T>
using BitsOf = std::conditional_t<std::is_integral_v<T>, T,
                                  std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;

// A key's rank from `first_bit` up. This takes fewer instructions than order.h's ranks, which
// matters since CUB asks for a key's digit three times a pass, and is short of integer units. It
// also needs the last rank to be all ones. An f64 is ranked in integers, since GeForce cards have
// few units for it.
template <class T> __device__ uint32_t rank_from(uint32_t first_bit, BitsOf<T> key, Ordering by) {
  using Bits = BitsOf<T>;
  if constexpr (std::is_integral_v<T>) {
    return (uint32_t)((Bits)(key ^ (Bits)by.flip) >> first_bit);
  } else if constexpr (sizeof(T) == 4) {
    // The fma negates the key for a descending order, and its addition of 0 makes -0 into +0.
    float value = __fmaf_rn(__uint_as_float(key), by.flip & 1 ? -1.0f : 1.0f, 0.0f);
    int32_t bits = __float_as_int(value);
    return value != value ? ~0U : (bits ^ (bits >> 31 | 1U << 31)) >> first_bit;
  } else {
    constexpr Bits SIGN = 1ULL << 63, MINUS_INFINITY = 0xfff0000000000000;
    bool precedes_zero = (key ^ (~(Bits)by.flip & SIGN)) > SIGN;
    bool is_nan = (key | SIGN) > MINUS_INFINITY;
    uint32_t rank = (uint32_t)((key | SIGN) >> first_bit);
    return is_nan ? ~0U : precedes_zero ? ~rank : rank;
  }
}

} // namespace

// With these traits, CUB needs none of the passes that portable_sort.cu adds for NaNs, signs and
// directions.
template <class T> struct cub::detail::radix::traits_t<Key<T>, false> {
  using Bits = BitsOf<T>;
  using bit_ordered_type = Bits;
  using bit_ordered_inversion_policy = void; // CUB is only asked to ascend

  struct bit_ordered_conversion_policy { // keys stay as they are
    static __device__ Bits to_bit_ordered(Ordering, Bits key) { return key; }
    static __device__ Bits from_bit_ordered(Ordering, Bits key) { return key; }
  };

  struct Digits {
    Ordering by;
    uint32_t first_bit, mask;

    __device__ uint32_t Digit(Bits key) const { return rank_from<T>(first_bit, key, by) & mask; }
  };
  template <class, class> using digit_extractor_t = Digits;
  template <class> static __device__ Digits digit_extractor(int first_bit, int bits, Ordering by) {
    return {by, (uint32_t)first_bit, (1u << bits) - 1};
  }

  // The keys that pad a tile. Only a descending sort would use the least.
  static __device__ Bits max_raw_binary_key(Ordering by) {
    return std::is_integral_v<T> ? (Bits)~by.flip : (Bits)~0ULL;
  }
  static __device__ Bits min_raw_binary_key(Ordering by) { return (Bits)by.flip; }
};

namespace {

// One tuning, measured on Hopper, for all architectures: nvcc's front end then runs once.
template <class T, class Value, int THREADS, int ITEMS> struct Tuning {
  using Widest = std::conditional_t<(sizeof(Value) > sizeof(T)), Value, T>;
  struct MaxPolicy : cub::ChainedPolicy<750, MaxPolicy, MaxPolicy> {
    static constexpr bool ONESWEEP = true;
    static constexpr int ONESWEEP_RADIX_BITS = 8;
    using HistogramPolicy = cub::AgentRadixSortHistogramPolicy<128, 16, 1, T, 8>;
    using ExclusiveSumPolicy = cub::AgentRadixSortExclusiveSumPolicy<256, 8>;
    using OnesweepPolicy = cub::AgentRadixSortOnesweepPolicy<
        THREADS, ITEMS, Widest, 1, cub::RADIX_RANK_MATCH_EARLY_COUNTS_ANY,
        cub::BLOCK_SCAN_RAKING_MEMOIZE, cub::RADIX_SORT_STORE_DIRECT, 8>;
    using SingleTilePolicy =
        cub::AgentRadixSortDownsweepPolicy<256, 4, uint32_t, cub::BLOCK_LOAD_DIRECT,
                                           cub::LOAD_DEFAULT, cub::RADIX_RANK_MEMOIZE,
                                           cub::BLOCK_SCAN_WARP_SCANS, 4>;

    // No kernel that runs has these, but CUB 3.2 wants them.
    using UpsweepPolicy = SingleTilePolicy;
    using AltUpsweepPolicy = SingleTilePolicy;
    using DownsweepPolicy = SingleTilePolicy;
    using AltDownsweepPolicy = SingleTilePolicy;
    using SegmentedPolicy = SingleTilePolicy;
    using AltSegmentedPolicy = SingleTilePolicy;
    using ScanPolicy =
        cub::AgentScanPolicy<256, 4, uint32_t, cub::BLOCK_LOAD_DIRECT, cub::LOAD_DEFAULT,
                             cub::BLOCK_STORE_DIRECT, cub::BLOCK_SCAN_WARP_SCANS>;
  };
};

#if CUB_VERSION >= 300000
template <class T, class Value, class Offset, class Policies>
using Dispatcher =
    cub::DispatchRadixSort<cub::SortOrder::Ascending, Key<T>, Value, Offset, Ordering, Policies>;
#else
template <class T, class Value, class Offset, class Policies>
using Dispatcher = cub::DispatchRadixSort<false, Key<T>, Value, Offset, Policies, Ordering>;
#endif

// Copies the result into the caller's buffer if CUB's last pass left it in the other one.
template <class T>
cudaError_t copy_back(cub::DoubleBuffer<T> sorted, size_t bytes, cudaStream_t stream) {
  if (sorted.selector == 0 || bytes == 0) return cudaSuccess;
  return cudaMemcpyAsync(sorted.Alternate(), sorted.Current(), bytes, cudaMemcpyDeviceToDevice,
                         stream);
}

// In place, the workspace holds the other buffer of the keys, that of the values, and CUB's own.
template <class T, class Value, int THREADS, int ITEMS, class Offset = unsigned long long>
cudaError_t sort_with(const gp_sort_job &job, gp_workspace &workspace, cudaStream_t stream) {
  using Sort = Dispatcher<T, Value, Offset, Tuning<T, Value, THREADS, ITEMS>>;
  bool in_place = job.unsorted_keys == job.keys;
  size_t key_bytes = in_place ? job.length * job.key_size : 0,
         value_bytes = job.length * job.value_size;
  size_t values_at = gp_aligned_for_workspace(key_bytes);
  size_t rest_at = values_at + gp_aligned_for_workspace(value_bytes),
         rest = workspace.bytes - rest_at;
  auto at = [&](size_t offset) {
    return workspace.data ? (char *)workspace.data + offset : nullptr;
  };
  cub::DoubleBuffer<Key<T>> keys((Key<T> *)job.unsorted_keys,
                                 (Key<T> *)(in_place ? at(0) : job.keys));
  cub::DoubleBuffer<Value> values((Value *)job.values, (Value *)at(values_at));
  cudaError_t result = Sort::Dispatch(at(rest_at), rest, keys, values, job.length, 0, 8 * sizeof(T),
                                      in_place, stream, Ordering{job.order.flip});
  workspace.bytes = rest_at + rest;
  if (result == cudaSuccess) result = copy_back(keys, key_bytes, stream);
  return result == cudaSuccess ? copy_back(values, value_bytes, stream) : result;
}

template <class T>
cudaError_t sort(const gp_sort_job &job, gp_workspace &workspace, cudaStream_t stream) {
  constexpr bool IS_WIDE = sizeof(T) == 8; // CUB halves the items of 8-byte keys or values
  if constexpr (sizeof(T) == 4) { // only these pairs gain by the registers that short offsets save
    if (job.value_size == 4 && job.length <= INT32_MAX)
      return sort_with<T, uint32_t, 384, 23, unsigned>(job, workspace, stream);
  }
  if (job.value_size == 8) return sort_with<T, uint64_t, 256, 42>(job, workspace, stream);
  if (job.value_size == 4)
    return sort_with < T, uint32_t, 384, IS_WIDE ? 30 : 17 > (job, workspace, stream);
  constexpr int ITEMS = IS_WIDE ? 30 : 19;
  return sort_with<T, cub::NullType, 384, ITEMS>(job, workspace, stream);
}

} // namespace

const char *gp_queue_radix_sort(const gp_sort_job *job, gp_workspace *workspace,
                                cudaStream_t stream) {
  bool is_float = job->order.greatest != job->order.magnitude;
  auto *sort_of_size = is_float             ? (job->key_size == 4 ? sort<float> : sort<double>)
                       : job->key_size == 1 ? sort<uint8_t>
                       : job->key_size == 2 ? sort<uint16_t>
                       : job->key_size == 4 ? sort<uint32_t>
                                            : sort<uint64_t>;
  cudaError_t result = sort_of_size(*job, *workspace, stream);
  if (result == cudaSuccess) return nullptr;
  cudaGetLastError(); // clears the error, which CUB would otherwise report in the next call
  return cudaGetErrorString(result);
}
#endif
