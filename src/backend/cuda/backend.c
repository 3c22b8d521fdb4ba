// Fills the CUDA back end's tables of functions, and opens and closes its devices.
#include "backend/cuda/backend.h"

#include <string.h>

#include "backend/cuda/compiler.h"
#include "backend/cuda/disk_cache.h"
#include "backend/cuda/gpu.h"
#include "backend/cuda/graph.h"
#include "backend/cuda/kernel.h"
#include "backend/cuda/launch.h"
#include "backend/cuda/memory.h"
#include "backend/cuda/scratch.h"
#include "backend/cuda/stream.h"
#include "backend/cuda/stream_state.h"
#include "backend/cuda/transfer.h"
#include "base/error.h"
#include "runtime/faults.h"
#include "runtime/stream.h"

// The fault log lies in pinned host memory, so kernels can write it and the host can read it
// without a transfer. It comes first, so that device->faults also points at this struct.
typedef struct {
  gp_fault_log log;
  gp_pinned *buffer;
} pinned_log;

// These come from outside the pool, where they would keep a whole chunk from being freed. They are
// cleared on a stream of their own, which waits for none of the host's work.
static bool allocate_elections(gp_fault_election **elections) {
  size_t bytes = GP_FAULT_RECORDS * sizeof **elections;
  CUdeviceptr memory;
  CUstream stream = NULL;
  if (!GP_CU(cuMemAlloc, &memory, bytes)) return false;
  bool is_clear = GP_CU(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING) &&
                  GP_CU(cuMemsetD8Async, memory, 0, bytes, stream) &&
                  GP_CU(cuStreamSynchronize, stream);
  if (stream) (void)gp_cu.cuStreamDestroy(stream);
  if (!is_clear) (void)gp_cu.cuMemFree(memory);
  *elections = (gp_fault_election *)memory; // NOLINT(performance-no-int-to-ptr)
  return is_clear;
}

static bool open_device(gp_device *device, void *const *host_stream) {
  CUcontext context = NULL;
  gp_gpu *gpu;
  gp_pinned *buffer = NULL;
  if ((host_stream && !gp_find_host_context(device->ordinal, *host_stream, &context)) ||
      !gp_open_gpu(device->ordinal, context, &gpu))
    return false;
  unsigned flags = 0;
  if (!GP_ON_GPU(gpu, GP_CU(cuCtxGetFlags, &flags)) ||
      !GP_ON_GPU(gpu, gp_take_pinned(&gpu->pinned, sizeof(pinned_log), &buffer))) {
    gp_close_gpu(gpu);
    return false;
  }
  pinned_log *faults = memset(buffer->data, 0, sizeof *faults);
  faults->buffer = buffer;
  if (!GP_ON_GPU(gpu, allocate_elections(&faults->log.elections))) {
    gp_return_pinned(buffer);
    gp_close_gpu(gpu);
    return false;
  }
  device->faults = &faults->log;
  device->native = gpu;
  device->sleeps_in_waits = flags & CU_CTX_SCHED_BLOCKING_SYNC;
  return true;
}

static void close_device(gp_device *device) {
  gp_release_kernels(device);
  if (gp_check_process()) {
    gp_close_fault_log(device);
    (void)GP_CU_ON(device, cuMemFree, (CUdeviceptr)device->faults->elections);
    gp_return_pinned(((pinned_log *)device->faults)->buffer);
  }
  gp_close_gpu(gp_gpu_of(device));
}

// Scratches are released too: even the smallest would keep the pool from freeing a whole chunk.
static bool trim_pools(gp_device *device) {
  for (gp_stream *stream = device->main_stream; stream; stream = stream->next)
    gp_release_idle_memory(stream);
  gp_trim_pinned(&gp_gpu_of(device)->pinned);
  return gp_finish_device(device) && GP_CU(cuMemPoolTrimTo, gp_gpu_of(device)->pool, 0);
}

static void trim(gp_device *device) { (void)GP_ON_GPU(gp_gpu_of(device), trim_pools(device)); }

static bool describe_compiler(gp_device *device, char description[GP_DESCRIPTION_SIZE]) {
  return gp_describe_compiler(gp_gpu_of(device)->target, description);
}

static bool has_stored_kernels(gp_device *device) {
  return gp_has_cached_kernels(&device->context->cache, gp_gpu_of(device)->target);
}

static bool prepare(gp_device *device, const gp_job *job) {
  const gp_kernel *kernel;
  return GP_ON_GPU(gp_gpu_of(device), gp_kernel_for(device, job, &kernel));
}

static bool run(gp_stream *stream, const gp_job *job) {
  return GP_ON_GPU(gp_gpu_of(stream->device), gp_launch_job(stream, job));
}

// `cause` is NULL, or the CUDA runtime's message for a failure. Polling the stream then shows
// whether CUDA has stopped for good, which has a message of its own.
static bool is_queued(gp_stream *stream, const char *cause) {
  bool is_idle;
  return !cause || (gp_cuda_poll_stream(stream, &is_idle) && gp_fail("CUDA: %s", cause));
}

static bool run_precompiled(gp_stream *stream, const gp_command *command, gp_workspace *workspace) {
  return GP_ON_GPU(
      gp_gpu_of(stream->device),
      is_queued(stream, gp_queue_precompiled(command, workspace, gp_handle_of(stream))));
}

static const gp_gpu_backend gpu_backend = {
    .check_process = gp_check_process,
    .is_present = gp_is_gpu_present,
    .describe_compiler = describe_compiler,
    .check_memory = gp_cuda_check_memory,
    .has_stored_kernels = has_stored_kernels,
    .open_stream = gp_cuda_open_stream,
    .close_stream = gp_cuda_close_stream,
    .redirect = gp_cuda_redirect,
    .finish = gp_cuda_finish,
    .poll_stream = gp_cuda_poll_stream,
    .follow_stream = gp_cuda_follow_stream,
    .start_download = gp_cuda_start_download,
    .queue_download = gp_cuda_queue_download,
    .follow_event = gp_cuda_follow_event,
    .record_event = gp_cuda_record_event,
    .poll_event = gp_cuda_poll_event,
    .wait_event = gp_cuda_wait_event,
    .drop_event = gp_cuda_drop_event,
    .build_graph = gp_cuda_build_graph,
    .run_graph = gp_cuda_run_graph,
    .drop_graph = gp_cuda_drop_graph,
};

const gp_backend gp_cuda_backend = {
    .name = "cuda",
    .gpu = &gpu_backend,
    .count_devices = gp_count_gpus,
    .describe = gp_describe_gpu,
    .open_device = open_device,
    .close_device = close_device,
    .pooled_bytes = gp_cuda_pooled_bytes,
    .trim = trim,
    .prepare = prepare,
    .allocate = gp_cuda_allocate,
    .release = gp_cuda_release,
    .clear = gp_cuda_clear,
    .write_value = gp_cuda_write_value,
    .copy = gp_cuda_copy,
    .upload = gp_cuda_upload,
    .download = gp_cuda_download,
    .run = run,
    .run_precompiled = run_precompiled,
};
