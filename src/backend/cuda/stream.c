// Creates CUDA streams and events, waits for them, and orders one stream after another.
#include "backend/cuda/stream.h"

#include <stdlib.h>

#include "backend/cuda/gpu.h"
#include "backend/cuda/scratch.h"
#include "backend/cuda/stream_state.h"
#include "base/error.h"

bool gp_cuda_open_stream(gp_stream *stream) {
  gp_cuda_stream *native = stream->native = calloc(1, sizeof *native);
  if (!native) return gp_fail_host_memory();
  bool is_main = !stream->device->main_stream;
  if (is_main) native->cache = calloc(1, sizeof *native->cache);
  // Non-blocking, so that it neither waits for the host's default stream nor holds that up.
  if ((!is_main || native->cache || gp_fail_host_memory()) &&
      GP_CU_ON(stream->device, cuStreamCreate, &native->own, CU_STREAM_NON_BLOCKING) &&
      GP_CU_ON(stream->device, cuEventCreate, &native->progress, CU_EVENT_DISABLE_TIMING)) {
    native->handle = native->own;
    return true;
  }
  gp_cuda_close_stream(stream);
  return false;
}

void gp_cuda_close_stream(gp_stream *stream) {
  gp_cuda_stream *native = gp_cuda_stream_of(stream);
  gp_release_idle_memory(stream);
  if (native->progress) gp_cuda_drop_event(stream->device, native->progress);
  if (native->own) (void)GP_CU_ON(stream->device, cuStreamDestroy, native->own);
  free(native->cache);
  free(native);
}

static bool check_context(const gp_device *device, CUstream host_stream) {
  const gp_gpu *gpu = gp_gpu_of(device);
  CUcontext context;
  return gp_find_host_context(device->ordinal, host_stream, &context) &&
         (context == (gpu->is_primary ? NULL : gpu->context) ||
          gp_fail("%s is already in use in a CUDA context other than the stream's; give the stream "
                  "first",
                  device->name));
}

// The new CUDA stream waits for the old one, so the work stays in order.
bool gp_cuda_redirect(gp_stream *stream, void *const *host_stream) {
  gp_cuda_stream *native = gp_cuda_stream_of(stream);
  CUstream next = host_stream ? *host_stream : native->own;
  if (host_stream && !check_context(stream->device, next)) return false;
  if (!GP_CU_ON(stream->device, cuEventRecord, native->progress, native->handle) ||
      !GP_CU_ON(stream->device, cuStreamWaitEvent, next, native->progress, 0))
    return false;
  native->handle = next;
  return true;
}

bool gp_cuda_finish(gp_stream *stream) {
  return GP_CU_ON(stream->device, cuStreamSynchronize, gp_handle_of(stream));
}

// A wait is for the event as it was recorded at the time of the call, so one event can be reused.
bool gp_cuda_follow_stream(gp_stream *stream, gp_stream *earlier) {
  CUevent progress = gp_cuda_stream_of(earlier)->progress;
  return GP_CU_ON(earlier->device, cuEventRecord, progress, gp_handle_of(earlier)) &&
         gp_cuda_follow_event(stream, progress);
}

bool gp_cuda_follow_event(gp_stream *stream, void *event) {
  return GP_CU_ON(stream->device, cuStreamWaitEvent, gp_handle_of(stream), event, 0);
}

bool gp_cuda_record_event(gp_stream *stream, void **event) {
  CUevent created;
  if (!GP_CU_ON(stream->device, cuEventCreate, &created, CU_EVENT_DISABLE_TIMING)) return false;
  if (!GP_CU_ON(stream->device, cuEventRecord, created, gp_handle_of(stream))) {
    gp_cuda_drop_event(stream->device, created);
    return false;
  }
  *event = created;
  return true;
}

// CUDA_ERROR_NOT_READY is the answer "no", and not a failure.
static bool read_answer(CUresult result, const char *query, bool *is_done) {
  *is_done = result == CUDA_SUCCESS;
  return result == CUDA_ERROR_NOT_READY || gp_cuda_check(result, query);
}

bool gp_cuda_poll_stream(gp_stream *stream, bool *is_idle) {
  return GP_ON_GPU(gp_gpu_of(stream->device), read_answer(gp_cu.cuStreamQuery(gp_handle_of(stream)),
                                                          "cuStreamQuery", is_idle));
}

bool gp_cuda_poll_event(gp_device *device, void *event, bool *reached) {
  return GP_ON_GPU(gp_gpu_of(device),
                   read_answer(gp_cu.cuEventQuery(event), "cuEventQuery", reached));
}

bool gp_cuda_wait_event(gp_device *device, void *event) {
  return GP_CU_ON(device, cuEventSynchronize, event);
}

void gp_cuda_drop_event(gp_device *device, void *event) {
  (void)GP_CU_ON(device, cuEventDestroy, event);
}
