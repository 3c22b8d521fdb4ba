// Device memory comes from the GPU's stream-ordered pool. In front of that pool, a device's main
// stream keeps a cache of small allocations.
#include "backend/cuda/memory.h"

#include "backend/cuda/gpu.h"
#include "backend/cuda/stream_state.h"
#include "base/error.h"

static CUdeviceptr address(const void *pointer) { return (CUdeviceptr)pointer; }

static gp_allocation_cache *cache_of(const gp_stream *stream) {
  return gp_cuda_stream_of(stream)->cache;
}

static void return_to_pool(gp_stream *stream, void *data) {
  (void)GP_CU_ON(stream->device, cuMemFreeAsync, address(data), gp_handle_of(stream));
}

void gp_empty_allocation_cache(gp_stream *stream) {
  gp_allocation_cache *cache = cache_of(stream);
  while (cache && cache->count > 0) return_to_pool(stream, gp_take_oldest_allocation(cache).data);
}

size_t gp_cuda_pooled_bytes(gp_device *device) {
  CUmemoryPool pool = gp_gpu_of(device)->pool;
  cuuint64_t reserved = 0, used = 0;
  bool known =
      GP_CU_ON(device, cuMemPoolGetAttribute, pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT,
               &reserved) &&
      GP_CU_ON(device, cuMemPoolGetAttribute, pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used);
  if (!known) return 0;
  return (reserved > used ? reserved - used : 0) + cache_of(device->main_stream)->bytes +
         gp_idle_pinned_bytes(&gp_gpu_of(device)->pinned);
}

bool gp_cuda_allocate(gp_stream *stream, size_t bytes, void **data) {
  const gp_gpu *gpu = gp_gpu_of(stream->device);
  *data = cache_of(stream) ? gp_take_cached_allocation(cache_of(stream), bytes) : NULL;
  if (*data) return true;
  if (bytes <= gpu->memory) {
    if (GP_CU_ON(stream->device, cuMemAllocFromPoolAsync, (CUdeviceptr *)data, bytes, gpu->pool,
                 gp_handle_of(stream)))
      return true;
    if (!gp_last_error()->out_of_memory) return false;
  }
  return gp_fail_memory("out of memory: %s cannot provide %zu bytes", stream->device->name, bytes);
}

void gp_cuda_release(gp_stream *stream, void *data, size_t bytes) {
  gp_allocation_cache *cache = cache_of(stream);
  if (!cache || !gp_is_worth_caching(bytes)) {
    return_to_pool(stream, data);
    return;
  }
  while (!gp_cache_has_room(cache, bytes))
    return_to_pool(stream, gp_take_oldest_allocation(cache).data);
  gp_cache_allocation(cache, (gp_allocation){data, bytes});
}

bool gp_cuda_clear(gp_stream *stream, void *to, size_t bytes) {
  return GP_CU_ON(stream->device, cuMemsetD8Async, address(to), 0, bytes, gp_handle_of(stream));
}

bool gp_set_words(gp_stream *stream, void *to, unsigned word, size_t count) {
  return GP_CU_ON(stream->device, cuMemsetD32Async, address(to), word, count, gp_handle_of(stream));
}

// This uses memsets because a copy from the host may wait for the stream.
bool gp_cuda_write_value(gp_stream *stream, void *to, gp_value value, size_t size) {
  if (size == 1)
    return GP_CU_ON(stream->device, cuMemsetD8Async, address(to), value.u8, 1,
                    gp_handle_of(stream));
  if (size == 2)
    return GP_CU_ON(stream->device, cuMemsetD16Async, address(to), value.u16, 1,
                    gp_handle_of(stream));
  return gp_set_words(stream, to, value.u32, 1) &&
         (size == 4 || gp_set_words(stream, (char *)to + 4, (unsigned)(value.u64 >> 32), 1));
}

bool gp_cuda_copy(gp_stream *stream, void *to, const void *from, size_t bytes) {
  return GP_CU_ON(stream->device, cuMemcpyDtoDAsync, address(to), address(from), bytes,
                  gp_handle_of(stream));
}

static bool can_reach(CUdeviceptr byte) {
  CUdeviceptr seen;
  return GP_CU(cuPointerGetAttribute, &seen, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, byte) &&
         seen == byte;
}

// A kernel that touched a wrong address would end CUDA for the whole process. Only the first and
// last bytes are checked.
bool gp_cuda_check_memory(gp_device *device, const void *data, size_t bytes) {
  return GP_ON_GPU(gp_gpu_of(device),
                   can_reach(address(data)) && can_reach(address(data) + bytes - 1)) ||
         (gp_check_process() &&
          gp_fail("the buffer does not lie in memory that %s can reach", device->name));
}
