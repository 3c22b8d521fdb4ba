// The peer of sorts.lua: CUB's sort of segments.
#include <cub/device/device_segmented_sort.cuh>

#include "peers.cuh"

namespace {

// segmented_sort(keys, offsets, sorted) gives a function that queues the sort of f32 keys. The
// offsets are i32, from 0, and end with the number of keys.
int segmented_sort(lua_State *L) {
  gpuprim_span keys = gpuprim_checkspan(L, 1), offsets = gpuprim_checkspan(L, 2);
  float *sorted = (float *)gpuprim_checkspan(L, 3).data;
  return push_with_memory(L, [=](void *memory, size_t &bytes) {
    const int *starts = (const int *)offsets.data;
    return cub::DeviceSegmentedSort::SortKeys(memory, bytes, (const float *)keys.data, sorted,
                                              keys.length, offsets.length - 1, starts, starts + 1);
  });
}

} // namespace

extern "C" int luaopen_peers_sorts(lua_State *L) {
  static const luaL_Reg functions[] = {{"segmented_sort", segmented_sort}, {}};
  luaL_newlib(L, functions);
  return 1;
}
