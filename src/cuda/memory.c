#include "cuda/memory.h"

#include "core/error.h"

enum { SCRATCH_STEP = 512 };

// Stamps start just short of wrapping around, so that every program and test crosses the wrap.
static const unsigned FIRST_STAMP = 0xFFFFFFF8U;

static CUdeviceptr address(const void *pointer) { return (CUdeviceptr)pointer; }

size_t gp_cuda_pooled_bytes(gp_device *device) {
  CUmemoryPool pool = gp_gpu_of(device)->pool;
  cuuint64_t reserved = 0, used = 0;
  bool known =
      GP_CU_ON(device, cuMemPoolGetAttribute, pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT,
               &reserved) &&
      GP_CU_ON(device, cuMemPoolGetAttribute, pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used);
  return known && reserved > used ? reserved - used : 0;
}

void gp_cuda_trim(gp_device *device) {
  (void)GP_CU_ON(device, cuMemPoolTrimTo, gp_gpu_of(device)->pool, 0);
}

bool gp_cuda_allocate(gp_stream *stream, size_t bytes, void **data) {
  const gp_gpu *gpu = gp_gpu_of(stream->device);
  if (bytes <= gpu->memory) {
    if (GP_CU_ON(stream->device, cuMemAllocFromPoolAsync, (CUdeviceptr *)data, bytes, gpu->pool,
                 gp_handle_of(stream)))
      return true;
    if (!gp_last_error()->out_of_memory) return false;
  }
  return gp_fail_memory("out of memory: %s cannot provide %zu bytes", stream->device->name, bytes);
}

void gp_cuda_release(gp_stream *stream, void *data, size_t bytes) {
  (void)bytes;
  (void)GP_CU_ON(stream->device, cuMemFreeAsync, address(data), gp_handle_of(stream));
}

bool gp_cuda_clear(gp_stream *stream, void *to, size_t bytes) {
  return GP_CU_ON(stream->device, cuMemsetD8Async, address(to), 0, bytes, gp_handle_of(stream));
}

static bool set_words(gp_stream *stream, void *to, unsigned word, size_t count) {
  return GP_CU_ON(stream->device, cuMemsetD32Async, address(to), word, count, gp_handle_of(stream));
}

// A copy from the host may wait for the stream; setting memory does not.
bool gp_cuda_poke(gp_stream *stream, void *to, gp_value value, size_t size) {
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

// The driver has staged pageable memory by the time it returns.
bool gp_cuda_upload(gp_stream *stream, void *to, const void *from, size_t bytes) {
  return GP_CU_ON(stream->device, cuMemcpyHtoDAsync, address(to), from, bytes,
                  gp_handle_of(stream));
}

bool gp_cuda_download(gp_stream *stream, void *to, const void *from, size_t bytes) {
  return GP_CU_ON(stream->device, cuMemcpyDtoHAsync, to, address(from), bytes,
                  gp_handle_of(stream)) &&
         gp_cuda_finish(stream);
}

void gp_release_scratch(gp_stream *stream, gp_scratch *scratch) {
  if (scratch->data) gp_cuda_release(stream, scratch->data, scratch->bytes);
  stream->device->context->stats.bytes_scratch -= scratch->bytes;
  *scratch = (gp_scratch){0};
}

bool gp_reserve_scratch(gp_stream *stream, gp_scratch *scratch, size_t bytes) {
  if (bytes <= scratch->bytes) return true;
  gp_release_scratch(stream, scratch);
  bytes = (bytes + SCRATCH_STEP - 1) / SCRATCH_STEP * SCRATCH_STEP;
  void *data;
  if (!gp_cuda_allocate(stream, bytes, &data)) return false;
  *scratch = (gp_scratch){data, bytes};
  stream->device->context->stats.bytes_scratch += bytes;
  // The first 32 bits count tickets or finished blocks.
  if (set_words(stream, data, FIRST_STAMP, bytes / 4) && set_words(stream, data, 0, 1)) return true;
  gp_release_scratch(stream, scratch);
  return false;
}
