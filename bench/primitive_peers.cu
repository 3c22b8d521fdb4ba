// CUB's and Thrust's sorts, compactions, searches and the like, for bench/primitives.lua.
#include <cuda.h>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/scatter.h>

#include <cub/cub.cuh>
#include <memory>
#include <string>
#include <vector>

#include "peers.cuh"

namespace {

struct Vectors : std::vector<gpuprim_span> {
  template <class T> T *as(int k) const { return (T *)at(k).data; }
  int length(int k = 0) const { return (int)at(k).length; }
};

// A peer's work, and the memory that it needs beyond its inputs and outputs.
struct Peer {
  Work work;
  size_t bytes = 0;
};

// The scratch is allocated outside the timing. A sort's second buffers, `spare` bytes, come first.
template <class Call> Peer with_scratch(Call call, size_t spare = 0) {
  size_t bytes = 0;
  char *data = nullptr;
  call(nullptr, bytes, nullptr);
  if (cudaMalloc(&data, spare + bytes) != cudaSuccess) return {};
  std::shared_ptr<char> room(data, cudaFree);
  return {[=]() mutable { call(room.get() + spare, bytes, room.get()); }, spare + bytes};
}

#define CUB(function, ...)                                                                         \
  with_scratch(                                                                                    \
      [=](void *scratch, size_t &bytes, char *) { cub::function(scratch, bytes, __VA_ARGS__); })

// An even number of passes leaves the result where the input was.
template <class T> Peer sort(const Vectors &v) {
  return with_scratch(
      [=](void *scratch, size_t &bytes, char *spare) {
        cub::DoubleBuffer<T> keys(v.as<T>(1), (T *)spare);
        cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, v.length());
      },
      v.length() * sizeof(T));
}

template <class T> Peer sort_by_key(const Vectors &v) {
  return with_scratch(
      [=](void *scratch, size_t &bytes, char *spare) {
        cub::DoubleBuffer<T> keys(v.as<T>(2), (T *)spare),
            values(v.as<T>(3), (T *)spare + v.length());
        cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, v.length());
      },
      2 * (v.length() * sizeof(T)));
}

template <class T> Peer restore(const Vectors &v) {
  return {[=] {
    for (size_t k = 0, half = v.size() / 2; k < half; k++)
      cudaMemcpyAsync(v[half + k].data, v[k].data, v.length() * sizeof(T),
                      cudaMemcpyDeviceToDevice);
  }};
}

struct IsPositive {
  template <class T> __device__ bool operator()(T x) const { return x > 0; }
};

struct FromOne {
  __device__ long long operator()(long long offset) const { return offset + 1; }
};

auto from_one(long long *indices) {
  return thrust::make_transform_output_iterator(indices, FromOne());
}

template <class T> Peer histogram(const Vectors &v) {
  using Level = std::conditional_t<std::is_integral_v<T>, int, T>;
  int bins = v.length(1);
  return CUB(DeviceHistogram::HistogramEven, v.as<T>(0), v.as<int>(1), bins + 1, Level(0),
             Level(bins), v.length());
}

// Each is compiled only for the types that it is timed with.
template <class T> Peer peer_for(const std::string &name, const Vectors &v) {
  constexpr bool is_integer = std::is_integral_v<T>, is_narrow = sizeof(T) == 4;
  const auto &policy = thrust::cuda::par_nosync;
  T *x = v.as<T>(0), *second = v.as<T>(1);
  int n = v.length();
  if (name == "restore") return restore<T>(v);
  if (name == "sort") return sort<T>(v);
  if constexpr (is_integer || is_narrow) {
    if (name == "sort_by_key") return sort_by_key<T>(v);
    if (name == "reduce_by_key")
      return CUB(DeviceReduce::ReduceByKey, x, v.as<T>(2), second, v.as<T>(3), v.as<int>(4),
                 cuda::std::plus<>(), n);
    if (name == "merge") return CUB(DeviceMerge::MergeKeys, x, n, second, v.length(1), v.as<T>(2));
    if (name == "min_element")
      return CUB(DeviceReduce::ArgMin, x, v.as<T>(2), from_one(v.as<long long>(1)), n);
  }
  if constexpr (is_integer) {
    if (name == "copy_if") return CUB(DeviceSelect::If, x, second, v.as<int>(2), n, IsPositive());
    if (name == "unique") return CUB(DeviceSelect::Unique, x, second, v.as<int>(2), n);
    if (name == "run_length_encode")
      return CUB(DeviceRunLengthEncode::Encode, x, second, v.as<int>(2), v.as<int>(3), n);
    if (name == "scatter")
      return {[=] { thrust::scatter(policy, x, x + n, v.as<int>(1), v.as<T>(2) - 1); }};
  }
  if constexpr (is_narrow) {
    if (name == "histogram") return histogram<T>(v);
    if (name == "lower_bound")
      return {[=] {
        thrust::lower_bound(policy, x, x + n, second, second + n, from_one(v.as<long long>(2)));
      }};
  }
  return {};
}

} // namespace

// prepare_primitive(name, vectors...) gives a function that queues that work, and its extra bytes.
int prepare_primitive(lua_State *L) {
  std::string name = luaL_checkstring(L, 1);
  Vectors v;
  for (int k = 2; k <= lua_gettop(L); k++) v.push_back(gpuprim_checkspan(L, k));
  std::string type = v[0].type;
  Peer peer = type == "u8"    ? histogram<unsigned char>(v)
              : type == "i32" ? peer_for<int>(name, v)
              : type == "f32" ? peer_for<float>(name, v)
              : type == "i64" ? peer_for<long long>(name, v)
                              : peer_for<double>(name, v);
  if (!peer.work) return luaL_error(L, "cannot prepare %s of %s", lua_tostring(L, 1), v[0].type);
  push_work(L, peer.work);
  lua_pushinteger(L, (lua_Integer)peer.bytes);
  return 2;
}

// peak_memory(vector, work) gives the most that the work takes from the vector's memory pool.
int peak_memory(lua_State *L) {
  decltype(&cuPointerGetAttribute) get_attribute;
  check(L, cudaGetDriverEntryPointByVersion("cuPointerGetAttribute", (void **)&get_attribute,
                                            CUDA_VERSION, cudaEnableDefault));
  cudaMemPool_t pool = nullptr;
  get_attribute(&pool, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE,
                (CUdeviceptr)gpuprim_checkspan(L, 1).data);
  cuuint64_t before, peak = 0;
  check(L, cudaDeviceSynchronize());
  check(L, cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &peak));
  check(L, cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &before));
  lua_call(L, 0, 0);
  check(L, cudaDeviceSynchronize());
  check(L, cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &peak));
  lua_pushinteger(L, (lua_Integer)(peak > before ? peak - before : 0));
  return 1;
}
