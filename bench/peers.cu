// A Lua module that runs a copy, CUB and Thrust on gpuprim's own vectors, for bench/run.lua.
#include <thrust/execution_policy.h>
#include <thrust/generate.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/swap.h>
#include <thrust/transform.h>
#include <thrust/transform_scan.h>

#include <chrono>
#include <cub/cub.cuh>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "peers.cuh"

namespace {

using Works = std::map<std::string, Work>;

// CUB gets its scratch ready-made, outside the timing.
constexpr size_t SCRATCH_BYTES = 64 << 20;
void *scratch;
cudaStream_t own_stream; // launches into the default one cost more
#define CUB(function, ...)                                                                         \
  [=] {                                                                                            \
    size_t bytes = SCRATCH_BYTES;                                                                  \
    cub::function(scratch, bytes, __VA_ARGS__);                                                    \
  }

template <class T> struct SquarePlusOne {
  __host__ __device__ T operator()(T x) const { return x * x + 1; }
};

template <class T> struct Seven {
  __host__ __device__ T operator()() const { return 7; }
};

template <class T> struct Affine {
  using Pair = thrust::tuple<T, T>;
  __host__ __device__ Pair operator()(Pair left, Pair right) const {
    using thrust::get;
    return {get<0>(left) * get<0>(right), get<1>(left) * get<0>(right) + get<1>(right)};
  }
};

template <class T> __global__ void mandelbrot(const T *real, const T *imaginary, T *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, escaped_at = 0;
  if (i >= n) return;
  T cx = real[i], cy = imaginary[i], x = 0, y = 0;
  for (int iteration = 1; iteration <= 256; iteration++) {
    T xx = x * x, yy = y * y;
    if (xx + yy > 4) {
      escaped_at = iteration;
      break;
    }
    y = 2 * x * y + cy;
    x = xx - yy + cx;
  }
  out[i] = escaped_at;
}

__global__ void do_nothing() {}

// These take the halves of x, and of y, as two vectors.
template <class T> void add_pairs(Works &works, T *x, T *y, int half) {
  const auto &policy = thrust::cuda::par_nosync;
  auto in = thrust::make_zip_iterator(x, x + half), out = thrust::make_zip_iterator(y, y + half);
  works["cub scan with keys"] = CUB(DeviceScan::InclusiveSumByKey, x, x + half, y, half);
  works["thrust scan with keys"] = [=] {
    thrust::inclusive_scan_by_key(policy, x, x + half, x + half, y);
  };
  works["cub tuple scan"] = CUB(DeviceScan::InclusiveScan, in, out, Affine<T>(), half);
  works["thrust tuple scan"] = [=] {
    thrust::inclusive_scan(policy, in, in + half, out, Affine<T>());
  };
  works["CUDA C"] = [=] { mandelbrot<<<(half + 255) / 256, 256>>>(x, x + half, y, half); };
}

template <class T, class Op>
void add_folds(Works &works, const std::string &name, T *x, T *y, int n, Op op, T identity) {
  works["cub inclusive " + name] = CUB(DeviceScan::InclusiveScan, x, y, op, n);
  works["cub exclusive " + name] = CUB(DeviceScan::ExclusiveScan, x, y, op, identity, n);
  works["cub reduce " + name] = CUB(DeviceReduce::Reduce, x, y, n, op, identity);
  works["thrust inclusive " + name] = [=] {
    thrust::inclusive_scan(thrust::cuda::par_nosync, x, x + n, y, op);
  };
  works["thrust exclusive " + name] = [=] {
    thrust::exclusive_scan(thrust::cuda::par_nosync, x, x + n, y, identity, op);
  };
  works["thrust reduce " + name] = [=] {
    T result = thrust::reduce(thrust::device, x, x + n, identity, op); // Thrust can only return it
    cudaMemcpyAsync(y, &result, sizeof result, cudaMemcpyHostToDevice);
  };
}

// The host's memory is pageable. The lasting buffer's pages exist from its first use on.
void add_transfers(Works &works, void *x, size_t bytes) {
  auto lasting = std::make_shared<std::vector<char>>();
  works["upload"] = [=] {
    lasting->resize(bytes);
    cudaMemcpy(x, lasting->data(), bytes, cudaMemcpyHostToDevice);
  };
  works["download"] = [=] {
    lasting->resize(bytes);
    cudaMemcpy(lasting->data(), x, bytes, cudaMemcpyDeviceToHost);
  };
  works["download into new memory"] = [=] {
    std::unique_ptr<char[]> fresh(new char[bytes]);
    cudaMemcpy(fresh.get(), x, bytes, cudaMemcpyDeviceToHost);
  };
}

template <class T> Works works_for(T *x, T *y, int n) {
  const auto &policy = thrust::cuda::par_nosync;
  const SquarePlusOne<T> f;
  const cuda::std::plus<> add;
  const T least = std::numeric_limits<T>::has_infinity ? -std::numeric_limits<T>::infinity()
                                                       : std::numeric_limits<T>::min();
  Works works = {
      {"copy", [=] { cudaMemcpyAsync(y, x, n * sizeof(T), cudaMemcpyDeviceToDevice); }},
      {"empty launch", [] { do_nothing<<<1, 32, 0, own_stream>>>(); }},
      {"memset", [=] { cudaMemsetAsync(y, 7, n * sizeof(T)); }},
      {"cub transform scan",
       CUB(DeviceScan::InclusiveSum, thrust::make_transform_iterator(x, f), y, n)},
      {"thrust transform scan",
       [=] { thrust::transform_inclusive_scan(policy, x, x + n, y, f, add); }},
      {"cub transform", [=] { cub::DeviceTransform::Transform(x, y, n, f); }},
      {"thrust transform", [=] { thrust::transform(policy, x, x + n, y, f); }},
      {"thrust generate constant", [=] { thrust::generate(policy, y, y + n, Seven<T>()); }},
      {"thrust generate index", [=] { thrust::sequence(policy, y, y + n, 1); }},
      {"thrust swap_ranges", [=] { thrust::swap_ranges(policy, x, x + n, y); }},
  };
  add_transfers(works, x, n * sizeof(T));
  add_folds(works, "add", x, y, n, add, T(0));
  add_folds(works, "max", x, y, n, cuda::maximum<>(), least);
  add_pairs(works, x, y, n / 2);
  return works;
}

template <class Visit> auto with_type(const gpuprim_span &span, Visit visit) {
  std::string type = span.type;
  if (type == "f32") return visit((float *)span.data);
  if (type == "f64") return visit((double *)span.data);
  if (type == "i32") return visit((int *)span.data);
  return visit((long long *)span.data);
}

int run_work(lua_State *L) {
  (*(Work *)lua_touserdata(L, lua_upvalueindex(1)))();
  return 0;
}

int drop_work(lua_State *L) {
  ((Work *)lua_touserdata(L, 1))->~Work();
  return 0;
}

// prepare(name, x, y) gives a function that queues that work, or nil if there is no such work.
int prepare(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  gpuprim_span x = gpuprim_checkspan(L, 2), y = gpuprim_checkspan(L, 3);
  Work work = with_type(
      x, [&](auto *data) { return works_for(data, (decltype(data))y.data, (int)x.length)[name]; });
  if (work) push_work(L, work);
  return work ? 1 : 0;
}

template <class T>
__global__ void count_differences(const T *a, const T *b, long long n, double tolerance,
                                  unsigned *count) {
  long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || a[i] == b[i]) return;
  if (!(fabs((double)a[i] - (double)b[i]) < tolerance * fabs((double)b[i]))) atomicAdd(count, 1);
}

// differences(a, b, tolerance) counts the elements whose relative difference is not below that.
int differences(lua_State *L) {
  gpuprim_span a = gpuprim_checkspan(L, 1), b = gpuprim_checkspan(L, 2);
  double tolerance = luaL_checknumber(L, 3);
  unsigned count = 0;
  check(L, cudaMemset(scratch, 0, sizeof count));
  with_type(a, [&](auto *data) {
    count_differences<<<(a.length + 255) / 256, 256>>>(data, (decltype(data))b.data, a.length,
                                                       tolerance, (unsigned *)scratch);
  });
  check(L, cudaGetLastError());
  check(L, cudaMemcpy(&count, scratch, sizeof count, cudaMemcpyDeviceToHost));
  lua_pushinteger(L, count);
  return 1;
}

// The time in seconds.
int now(lua_State *L) {
  lua_pushnumber(
      L,
      std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count());
  return 1;
}

// The driver readies its pools of memory at the first use of any.
int start_pools(lua_State *L) {
  void *data;
  check(L, cudaMallocAsync(&data, 1, own_stream));
  check(L, cudaFreeAsync(data, own_stream));
  return 0;
}

// Waits for all work on the GPU, and gives the time.
int finish(lua_State *L) {
  check(L, cudaGetLastError());
  check(L, cudaDeviceSynchronize());
  return now(L);
}

} // namespace

void check(lua_State *L, cudaError_t result) {
  if (result != cudaSuccess) luaL_error(L, "CUDA: %s", cudaGetErrorString(result));
}

void push_work(lua_State *L, Work work) {
  new (lua_newuserdatauv(L, sizeof(Work), 0)) Work(std::move(work));
  luaL_setmetatable(L, "peers.work");
  lua_pushcclosure(L, run_work, 1);
}

extern "C" int luaopen_peers(lua_State *L) {
  static const luaL_Reg functions[] = {{"prepare", prepare},
                                       {"prepare_primitive", prepare_primitive},
                                       {"peak_memory", peak_memory},
                                       {"differences", differences},
                                       {"start_pools", start_pools},
                                       {"finish", finish},
                                       {"now", now},
                                       {}};
  check(L, cudaMalloc(&scratch, SCRATCH_BYTES));
  check(L, cudaStreamCreateWithFlags(&own_stream, cudaStreamNonBlocking));
  luaL_newmetatable(L, "peers.work");
  lua_pushcfunction(L, drop_work);
  lua_setfield(L, -2, "__gc");
  luaL_newlib(L, functions);
  lua_pushfstring(L, "%d.%d.%d", CUB_MAJOR_VERSION, CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION);
  lua_setfield(L, -2, "version");
  return 1;
}
