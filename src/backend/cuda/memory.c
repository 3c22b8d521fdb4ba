#include "backend/cuda/memory.h"

#include "base/error.h"

enum { SCRATCH_STEP = 512 };

// Stamps start just short of wrapping around, so that every program and test crosses the wrap.
static const unsigned FIRST_STAMP = 0xFFFFFFF8U;

static CUdeviceptr address(const void *pointer) { return (CUdeviceptr)pointer; }

static gp_idle_blocks *idle_blocks_of(const gp_stream *stream) {
  return gp_cuda_stream_of(stream)->idle;
}

static void return_to_pool(gp_stream *stream, void *data) {
  (void)GP_CU_ON(stream->device, cuMemFreeAsync, address(data), gp_handle_of(stream));
}

void gp_release_idle_memory(gp_stream *stream) {
  gp_idle_blocks *idle = idle_blocks_of(stream);
  gp_release_scratches(stream, &gp_cuda_stream_of(stream)->scratches);
  while (idle && idle->count > 0) return_to_pool(stream, gp_take_oldest_block(idle).data);
}

size_t gp_cuda_pooled_bytes(gp_device *device) {
  CUmemoryPool pool = gp_gpu_of(device)->pool;
  cuuint64_t reserved = 0, used = 0;
  bool known =
      GP_CU_ON(device, cuMemPoolGetAttribute, pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT,
               &reserved) &&
      GP_CU_ON(device, cuMemPoolGetAttribute, pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used);
  if (!known) return 0;
  return (reserved > used ? reserved - used : 0) + idle_blocks_of(device->main_stream)->bytes +
         gp_idle_pinned_bytes(gp_gpu_of(device));
}

// The smallest scratch would keep a whole chunk of the pool from the driver.
static bool trim(gp_device *device) {
  for (gp_stream *stream = device->main_stream; stream; stream = stream->next)
    gp_release_idle_memory(stream);
  gp_trim_pinned(gp_gpu_of(device));
  return gp_finish_device(device) && GP_CU(cuMemPoolTrimTo, gp_gpu_of(device)->pool, 0);
}

void gp_cuda_trim(gp_device *device) { (void)GP_ON_GPU(gp_gpu_of(device), trim(device)); }

bool gp_cuda_allocate(gp_stream *stream, size_t bytes, void **data) {
  const gp_gpu *gpu = gp_gpu_of(stream->device);
  *data = idle_blocks_of(stream) ? gp_take_block(idle_blocks_of(stream), bytes) : NULL;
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
  gp_idle_blocks *idle = idle_blocks_of(stream);
  if (!idle || !gp_is_worth_keeping(bytes)) {
    return_to_pool(stream, data);
    return;
  }
  while (!gp_has_room_for_block(idle, bytes))
    return_to_pool(stream, gp_take_oldest_block(idle).data);
  gp_keep_block(idle, (gp_idle_block){data, bytes});
}

bool gp_cuda_clear(gp_stream *stream, void *to, size_t bytes) {
  return GP_CU_ON(stream->device, cuMemsetD8Async, address(to), 0, bytes, gp_handle_of(stream));
}

static bool set_words(gp_stream *stream, void *to, unsigned word, size_t count) {
  return GP_CU_ON(stream->device, cuMemsetD32Async, address(to), word, count, gp_handle_of(stream));
}

// A copy from the host may wait for the stream; setting memory does not.
bool gp_cuda_write_value(gp_stream *stream, void *to, gp_value value, size_t size) {
  if (size == 1)
    return GP_CU_ON(stream->device, cuMemsetD8Async, address(to), value.u8, 1,
                    gp_handle_of(stream));
  if (size == 2)
    return GP_CU_ON(stream->device, cuMemsetD16Async, address(to), value.u16, 1,
                    gp_handle_of(stream));
  return set_words(stream, to, value.u32, 1) &&
         (size == 4 || set_words(stream, (char *)to + 4, (unsigned)(value.u64 >> 32), 1));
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

// A kernel that touched a wrong address would end CUDA for the whole process.
bool gp_cuda_check_memory(gp_device *device, const void *data, size_t bytes) {
  return GP_ON_GPU(gp_gpu_of(device),
                   can_reach(address(data)) && can_reach(address(data) + bytes - 1)) ||
         (gp_check_process() &&
          gp_fail("the buffer does not lie in memory that %s can reach", device->name));
}

static void release_scratch(gp_stream *stream, gp_scratch *scratch) {
  if (scratch->data) gp_cuda_release(stream, scratch->data, scratch->bytes);
  stream->device->context->stats.bytes_scratch -= scratch->bytes;
  *scratch = (gp_scratch){0};
}

void gp_release_scratches(gp_stream *stream, gp_scratches *scratches) {
  release_scratch(stream, &scratches->scan);
  release_scratch(stream, &scratches->reduce);
  release_scratch(stream, &scratches->stop_flag);
}

bool gp_reserve_scratch(gp_stream *stream, gp_scratch *scratch, size_t bytes) {
  if (bytes <= scratch->bytes) return true;
  release_scratch(stream, scratch);
  bytes = (bytes + SCRATCH_STEP - 1) / SCRATCH_STEP * SCRATCH_STEP;
  void *data;
  if (!gp_cuda_allocate(stream, bytes, &data)) return false;
  *scratch = (gp_scratch){data, bytes};
  stream->device->context->stats.bytes_scratch += bytes;
  // The first 32 bits count tickets or finished blocks.
  if (set_words(stream, data, FIRST_STAMP, bytes / 4) && set_words(stream, data, 0, 1)) return true;
  release_scratch(stream, scratch);
  return false;
}
