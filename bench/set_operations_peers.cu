// Thrust's set operations and CUB's merge by a comparison, for bench/set_operations.lua.
#include <thrust/execution_policy.h>
#include <thrust/set_operations.h>

#include <cub/device/device_merge.cuh>
#include <memory>
#include <string>

#include "peers.cuh"

namespace {

constexpr size_t SCRATCH_BYTES = 16 << 20;

// Gives Thrust memory that was allocated beforehand, so that cudaMalloc is not timed.
struct Scratch {
  using value_type = char;
  std::shared_ptr<char> room;
  char *allocate(std::ptrdiff_t bytes) {
    return (size_t)bytes <= SCRATCH_BYTES ? room.get() : throw std::bad_alloc();
  }
  void deallocate(char *, size_t) {}
};

struct Greater {
  __device__ bool operator()(int a, int b) const { return a > b; }
};

// Each is compiled only for the types that it is timed with.
template <class T> Work work_for(const std::string &name, const gpuprim_span *v, Scratch scratch) {
  T *a = (T *)v[0].data, *b = (T *)v[1].data, *out = (T *)v[2].data;
  T *a_end = a + v[0].length, *b_end = b + v[1].length;
#define THRUST(function, ...)                                                                      \
  [=]() mutable {                                                                                  \
    thrust::function(thrust::cuda::par_nosync(scratch), a, a_end, b, b_end, __VA_ARGS__);          \
  }
  if (name == "set_union") return THRUST(set_union, out);
  if constexpr (std::is_same_v<T, int>) {
    if (name == "set_intersection") return THRUST(set_intersection, out);
    if (name == "set_difference") return THRUST(set_difference, out);
    if (name == "set_symmetric_difference") return THRUST(set_symmetric_difference, out);
    T *a_values = (T *)v[3].data, *b_values = (T *)v[4].data, *values = (T *)v[5].data;
    if (name == "set_union_by_key")
      return THRUST(set_union_by_key, a_values, b_values, out, values);
    if (name == "merge")
      return [=] {
        size_t bytes = SCRATCH_BYTES;
        cub::DeviceMerge::MergeKeys(scratch.room.get(), bytes, a, (int)(a_end - a), b,
                                    (int)(b_end - b), out, Greater());
      };
  }
  return {};
}

// prepare(name, a, b, out [, a_values, b_values, out_values]) gives a function that does that work.
int prepare(lua_State *L) {
  gpuprim_span v[6] = {};
  for (int k = 0; k < 6 && k + 2 <= lua_gettop(L); k++) v[k] = gpuprim_checkspan(L, k + 2);
  const char *name = luaL_checkstring(L, 1);
  Scratch scratch = {allocate(L, SCRATCH_BYTES)};
  std::string type = v[0].type;
  auto *work_for_type = type == "i32"   ? work_for<int>
                        : type == "f32" ? work_for<float>
                        : type == "i64" ? work_for<long long>
                                        : work_for<unsigned char>;
  push_work(L, work_for_type(name, v, scratch));
  return 1;
}

} // namespace

extern "C" int luaopen_peers_set_operations(lua_State *L) {
  lua_pushcfunction(L, prepare);
  return 1;
}
