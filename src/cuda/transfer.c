#include "cuda/transfer.h"

#include <string.h>

enum { UPLOAD_PIECE = 4 << 20 };

// Without its event, a buffer could be reused under a transfer.
static bool mark_use(gp_stream *stream, gp_pinned *buffer) {
  if (GP_CU(cuEventRecord, buffer->used, gp_handle_of(stream))) return true;
  (void)gp_cu.cuStreamSynchronize(gp_handle_of(stream));
  return false;
}

static bool upload_piece(gp_stream *stream, void *to, const void *from, size_t bytes) {
  gp_pinned *staged;
  if (!gp_take_pinned(gp_gpu_of(stream->device), bytes, &staged)) return false;
  memcpy(staged->data, from, bytes);
  bool queued =
      GP_CU(cuMemcpyHtoDAsync, (CUdeviceptr)to, staged->data, bytes, gp_handle_of(stream)) &&
      mark_use(stream, staged);
  gp_return_pinned(staged);
  return queued;
}

// Given the memory itself, the driver would wait for the stream if that is pageable, and read it
// after the return if it is pinned.
bool gp_cuda_upload(gp_stream *stream, void *to, const void *from, size_t bytes) {
  for (size_t done = 0; done < bytes; done += UPLOAD_PIECE) {
    size_t piece = bytes - done < UPLOAD_PIECE ? bytes - done : UPLOAD_PIECE;
    if (!GP_ON_GPU(gp_gpu_of(stream->device),
                   upload_piece(stream, (char *)to + done, (const char *)from + done, piece)))
      return false;
  }
  return true;
}

bool gp_cuda_download(gp_stream *stream, void *to, const void *from, size_t bytes) {
  return GP_CU_ON(stream->device, cuMemcpyDtoHAsync, to, (CUdeviceptr)from, bytes,
                  gp_handle_of(stream)) &&
         gp_cuda_finish(stream);
}

static bool start_download(gp_stream *stream, const void *from, size_t bytes, gp_pinned **landing) {
  if (!gp_take_pinned(gp_gpu_of(stream->device), bytes, landing)) return false;
  if (GP_CU(cuMemcpyDtoHAsync, (*landing)->data, (CUdeviceptr)from, bytes, gp_handle_of(stream)) &&
      mark_use(stream, *landing))
    return true;
  gp_return_pinned(*landing);
  return false;
}

bool gp_cuda_start_download(gp_stream *stream, const void *from, size_t bytes, void **to,
                            gp_lender *lender) {
  gp_pinned *landing = NULL;
  if (!GP_ON_GPU(gp_gpu_of(stream->device), start_download(stream, from, bytes, &landing)))
    return false;
  *to = landing->data;
  *lender = (gp_lender){gp_return_pinned, landing};
  return true;
}

// The driver calls this on a thread of its own.
static void pass_on(void *buffer) {
  const gp_pinned *landing = buffer;
  memcpy(landing->bound_for, landing->data, landing->bound_bytes);
}

static bool queue_download(gp_stream *stream, void *to, const void *from, size_t bytes) {
  gp_pinned *landing;
  if (!start_download(stream, from, bytes, &landing)) return false;
  landing->bound_for = to;
  landing->bound_bytes = bytes;
  bool queued =
      GP_CU(cuLaunchHostFunc, gp_handle_of(stream), pass_on, landing) && mark_use(stream, landing);
  gp_return_pinned(landing);
  return queued;
}

bool gp_cuda_queue_download(gp_stream *stream, void *to, const void *from, size_t bytes) {
  return GP_ON_GPU(gp_gpu_of(stream->device), queue_download(stream, to, from, bytes));
}
