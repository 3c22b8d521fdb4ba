// CUDA streams and events. The functions are those of gp_backend.
#ifndef GPUPRIM_CUDA_STREAM_H
#define GPUPRIM_CUDA_STREAM_H

#include "backend/cuda/gpu.h"
#include "backend/cuda/allocation_cache.h"

typedef struct {
  void *data;
  size_t bytes;
} gp_scratch;

// A stream or a graph runs one kernel at a time, so its kernels share these.
typedef struct {
  gp_scratch scan, reduce; // two, because a scan would mistake what a reduction leaves for stamps
  gp_scratch stop_flag;    // for loops
} gp_scratches;

typedef struct {
  CUstream handle; // the host's, or else:
  CUstream own;
  CUevent progress; // for other streams to follow
  gp_scratches scratches;
  gp_idle_blocks *idle; // only a device's main stream has them
} gp_cuda_stream;

static inline gp_cuda_stream *gp_cuda_stream_of(const gp_stream *stream) { return stream->native; }
static inline CUstream gp_handle_of(const gp_stream *stream) {
  return gp_cuda_stream_of(stream)->handle;
}

// A driver call on a stream's or device's GPU.
#define GP_CU_ON(device, ...) GP_ON_GPU(gp_gpu_of(device), GP_CU(__VA_ARGS__))

bool gp_cuda_open_stream(gp_stream *stream);
void gp_cuda_close_stream(gp_stream *stream);
bool gp_cuda_redirect(gp_stream *stream, void *const *host_stream);
bool gp_cuda_finish(gp_stream *stream);
bool gp_cuda_poll_stream(gp_stream *stream, bool *is_idle);
bool gp_cuda_follow_stream(gp_stream *stream, gp_stream *earlier);
bool gp_cuda_follow_event(gp_stream *stream, void *event);
bool gp_cuda_record_event(gp_stream *stream, void **event);
bool gp_cuda_poll_event(gp_device *device, void *event, bool *reached);
bool gp_cuda_wait_event(gp_device *device, void *event);
void gp_cuda_drop_event(gp_device *device, void *event);

#endif
