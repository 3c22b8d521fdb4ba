#include "cuda/stream.h"

#include <stdlib.h>

#include "core/error.h"
#include "cuda/memory.h"

bool gp_cuda_open_stream(gp_stream *stream) {
  gp_cuda_stream *native = stream->native = calloc(1, sizeof *native);
  if (!native) return gp_fail_host_memory();
  // Non-blocking, so that it neither waits for the host's default stream nor holds that up.
  if (GP_CU_ON(stream->device, cuStreamCreate, &native->handle, CU_STREAM_NON_BLOCKING) &&
      GP_CU_ON(stream->device, cuEventCreate, &native->progress, CU_EVENT_DISABLE_TIMING))
    return true;
  gp_cuda_close_stream(stream);
  return false;
}

void gp_cuda_close_stream(gp_stream *stream) {
  gp_cuda_stream *native = gp_cuda_stream_of(stream);
  gp_release_scratch(stream, &native->scan_scratch);
  gp_release_scratch(stream, &native->reduce_scratch);
  gp_release_scratch(stream, &native->stop_flag);
  if (native->progress) gp_cuda_drop_event(stream->device, native->progress);
  if (native->handle) (void)GP_CU_ON(stream->device, cuStreamDestroy, native->handle);
  free(native);
}

bool gp_cuda_finish(gp_stream *stream) {
  return GP_CU_ON(stream->device, cuStreamSynchronize, gp_handle_of(stream));
}

// A wait is for the event as it was last recorded, so one event serves every time.
bool gp_cuda_follow_stream(gp_stream *stream, gp_stream *earlier) {
  CUevent progress = gp_cuda_stream_of(earlier)->progress;
  return GP_CU_ON(earlier->device, cuEventRecord, progress, gp_handle_of(earlier)) &&
         gp_cuda_follow_event(stream, progress);
}

bool gp_cuda_follow_event(gp_stream *stream, void *event) {
  return GP_CU_ON(stream->device, cuStreamWaitEvent, gp_handle_of(stream), event, 0);
}

bool gp_cuda_mark(gp_stream *stream, void **event) {
  CUevent created;
  if (!GP_CU_ON(stream->device, cuEventCreate, &created, CU_EVENT_DISABLE_TIMING)) return false;
  if (!GP_CU_ON(stream->device, cuEventRecord, created, gp_handle_of(stream))) {
    gp_cuda_drop_event(stream->device, created);
    return false;
  }
  *event = created;
  return true;
}

static bool query(CUevent event, bool *reached) {
  CUresult result = gp_cu.cuEventQuery(event);
  *reached = result == CUDA_SUCCESS;
  return result == CUDA_ERROR_NOT_READY || gp_cuda_check(result, "cuEventQuery");
}

bool gp_cuda_poll_event(gp_device *device, void *event, bool *reached) {
  return GP_ON_GPU(gp_gpu_of(device), query(event, reached));
}

bool gp_cuda_wait_event(gp_device *device, void *event) {
  return GP_CU_ON(device, cuEventSynchronize, event);
}

void gp_cuda_drop_event(gp_device *device, void *event) {
  (void)GP_CU_ON(device, cuEventDestroy, event);
}
