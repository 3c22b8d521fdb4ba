// A Lua module that runs memcpy, the C++ library and Thrust's OpenMP system on gpuprim's vectors.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <lua.hpp>
#include <numeric>
#include <omp.h>
#include <string_view>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/system/omp/execution_policy.h>
#include <thrust/transform.h>
#include <thrust/transform_scan.h>

#include "gpuprim.h"

namespace {

// The time in seconds.
int now(lua_State *L) {
  auto since_start = std::chrono::steady_clock::now().time_since_epoch();
  lua_pushnumber(L, std::chrono::duration<double>(since_start).count());
  return 1;
}

int set_threads(lua_State *L) {
  omp_set_num_threads(static_cast<int>(luaL_checkinteger(L, 1)));
  return 0;
}

// Ends OpenMP's workers, which would otherwise spin while the next contender is timed.
int rest(lua_State *) {
  int threads = omp_get_max_threads();
  omp_pause_resource_all(omp_pause_soft);
  omp_set_num_threads(threads);
  return 0;
}

// copy(from, to, bytes): one memcpy on each thread.
int copy(lua_State *L) {
  auto from = static_cast<const char *>(gpuprim_checkspan(L, 1).data);
  auto to = static_cast<char *>(gpuprim_checkspan(L, 2).data);
  size_t bytes = luaL_checkinteger(L, 3);
#pragma omp parallel
  {
    size_t share = omp_get_thread_num(), shares = omp_get_num_threads();
    size_t first = bytes * share / shares, end = bytes * (share + 1) / shares;
    std::memcpy(to + first, from + first, end - first);
  }
  return 0;
}

struct square_plus_one {
  template <class T> T operator()(T x) const { return x * x + 1; }
};

// The growth that two rates of growth make together.
struct compound {
  template <class T> T operator()(T a, T b) const { return a + b + a * b; }
};

struct maximum {
  template <class T> T operator()(T a, T b) const { return std::max(a, b); }
};

struct standard_library {
  template <class T> static bool run(std::string_view work, T *x, T *end, T *y) {
    if (work == "transform") return std::transform(x, end, y, square_plus_one());
    if (work == "scan") return std::inclusive_scan(x, end, y);
    if (work == "exclusive scan") return std::exclusive_scan(x, end, y, T());
    if (work == "max scan") return std::inclusive_scan(x, end, y, maximum());
    if (work == "compound scan") return std::inclusive_scan(x, end, y, compound());
    if (work == "transform scan")
      return std::transform_inclusive_scan(x, end, y, std::plus<T>(), square_plus_one());
    if (work == "reduce") *y = std::reduce(x, end);
    if (work == "sort") std::sort(y, y + (end - x));
    return work == "reduce" || work == "sort";
  }
};

struct thrust_openmp {
  template <class T> static bool run(std::string_view work, T *x, T *end, T *y) {
    auto on = thrust::omp::par;
    if (work == "transform") return thrust::transform(on, x, end, y, square_plus_one());
    if (work == "scan") return thrust::inclusive_scan(on, x, end, y);
    if (work == "exclusive scan") return thrust::exclusive_scan(on, x, end, y);
    if (work == "max scan") return thrust::inclusive_scan(on, x, end, y, maximum());
    if (work == "compound scan") return thrust::inclusive_scan(on, x, end, y, compound());
    if (work == "transform scan")
      return thrust::transform_inclusive_scan(on, x, end, y, square_plus_one(), std::plus<T>());
    if (work == "reduce") *y = thrust::reduce(on, x, end);
    if (work == "sort") thrust::sort(on, y, y + (end - x));
    return work == "reduce" || work == "sort";
  }
};

template <class Peer, class T> bool run_as(const char *work, gpuprim_span x, gpuprim_span y) {
  auto first = static_cast<T *>(x.data);
  return Peer::run(work, first, first + x.length, static_cast<T *>(y.data));
}

// run(work, x, y) reads x and writes y, which is as long. A sort works on y alone.
template <class Peer> int run(lua_State *L) {
  const char *work = luaL_checkstring(L, 1);
  gpuprim_span x = gpuprim_checkspan(L, 2), y = gpuprim_checkspan(L, 3);
  std::string_view type = x.type;
  bool ran = type == "f32"   ? run_as<Peer, float>(work, x, y)
             : type == "f64" ? run_as<Peer, double>(work, x, y)
             : type == "i32" ? run_as<Peer, int32_t>(work, x, y)
                             : type == "i64" && run_as<Peer, int64_t>(work, x, y);
  return ran ? 0 : luaL_error(L, "there is no peer for %s of %s", work, x.type);
}

} // namespace

extern "C" int luaopen_cpu_peers(lua_State *L) {
  static const luaL_Reg functions[] = {{"now", now},
                                       {"set_threads", set_threads},
                                       {"rest", rest},
                                       {"copy", copy},
                                       {"std", run<standard_library>},
                                       {"thrust", run<thrust_openmp>},
                                       {}};
  luaL_newlib(L, functions);
  return 1;
}
