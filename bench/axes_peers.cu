// The peers of axes.lua. Each function takes vectors of f32, and gives a function that queues the
// work.
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "peers.cuh"

namespace {

constexpr int THREADS = 256, ROWS_OF_THREAD = 64, SHORT_ROW = 16;

// The sums vary from run to run, which ours may not.
__global__ void add_columns(float *sums, const float *x, int columns) {
  int column = blockIdx.x * THREADS + threadIdx.x;
  float sum = 0;
  for (int row = 0; row < ROWS_OF_THREAD; row++)
    sum += x[(blockIdx.y * ROWS_OF_THREAD + row) * columns + column];
  atomicAdd(sums + column, sum);
}

// Four lanes take a row. CUB before 3.1 would give it a whole block.
__global__ void add_short_rows(float *sums, const float4 *x) {
  int quarter = blockIdx.x * THREADS * 4 + threadIdx.x;
  float4 own[4];
  for (int k = 0; k < 4; k++) own[k] = x[quarter + k * THREADS];
  for (int k = 0; k < 4; k++) {
    float sum = own[k].x + own[k].y + own[k].z + own[k].w;
    sum += __shfl_xor_sync(~0u, sum, 1);
    sum += __shfl_xor_sync(~0u, sum, 2);
    if (quarter % 4 == 0) sums[(quarter + k * THREADS) / 4] = sum;
  }
}

struct Times {
  int factor;
  __host__ __device__ int operator()(int k) const { return k * factor; }
};

struct Less {
  __device__ bool operator()(float a, float b) const { return a < b; }
};

struct Operands {
  const float *x;
  float *out;
  int length, results;

  explicit Operands(lua_State *L) {
    gpuprim_span in = gpuprim_checkspan(L, 1), to = gpuprim_checkspan(L, 2);
    x = (const float *)in.data, out = (float *)to.data;
    length = (int)in.length, results = (int)to.length;
  }
};

int copy(lua_State *L) {
  Operands o(L);
  push_work(
      L, [=] { cudaMemcpyAsync(o.out, o.x, o.length * sizeof(float), cudaMemcpyDeviceToDevice); });
  return 1;
}

int column_sums(lua_State *L) {
  Operands o(L);
  push_work(L, [=] {
    cudaMemsetAsync(o.out, 0, o.results * sizeof(float));
    add_columns<<<dim3(o.results / THREADS, o.length / o.results / ROWS_OF_THREAD), THREADS>>>(
        o.out, o.x, o.results);
  });
  return 1;
}

int row_sums(lua_State *L) {
  Operands o(L);
  if (o.length == o.results * SHORT_ROW) {
    push_work(
        L, [=] { add_short_rows<<<o.results / THREADS, THREADS>>>(o.out, (const float4 *)o.x); });
    return 1;
  }
  auto starts = thrust::make_transform_iterator(thrust::counting_iterator<int>(0),
                                                Times{o.length / o.results});
  return push_with_memory(L, [=](void *memory, size_t &bytes) {
    return cub::DeviceSegmentedReduce::Sum(memory, bytes, o.x, o.out, o.results, starts,
                                           starts + 1);
  });
}

int merge_sort(lua_State *L) {
  Operands o(L);
  return push_with_memory(L, [=](void *memory, size_t &bytes) {
    return cub::DeviceMergeSort::StableSortKeysCopy(memory, bytes, o.x, o.out, o.length, Less());
  });
}

} // namespace

extern "C" int luaopen_peers_axes(lua_State *L) {
  static const luaL_Reg functions[] = {{"copy", copy},
                                       {"column_sums", column_sums},
                                       {"row_sums", row_sums},
                                       {"merge_sort", merge_sort},
                                       {}};
  luaL_newlib(L, functions);
  return 1;
}
