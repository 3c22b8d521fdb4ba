#include "backend/cuda/transfer.h"

#include <string.h>

#include "base/host_memory.h"

// Long transfers go in pieces, which the CPU's threads copy while the GPU moves the next.
enum { PIECE = 8 << 20 };

static size_t piece_at(size_t done, size_t bytes) {
  return bytes - done < PIECE ? bytes - done : PIECE;
}

// Without its event, a buffer could be reused under a transfer.
static bool mark_use(gp_stream *stream, gp_pinned *buffer) {
  if (GP_CU(cuEventRecord, buffer->used, gp_handle_of(stream))) return true;
  (void)gp_cu.cuStreamSynchronize(gp_handle_of(stream));
  return false;
}

static bool upload_piece(gp_stream *stream, void *to, const void *from, size_t bytes, size_t room) {
  gp_pinned *staged;
  if (!gp_take_pinned(gp_gpu_of(stream->device), room, &staged)) return false;
  gp_parallel_copy(staged->data, from, bytes);
  bool queued =
      GP_CU(cuMemcpyHtoDAsync, (CUdeviceptr)to, staged->data, bytes, gp_handle_of(stream)) &&
      mark_use(stream, staged);
  gp_return_pinned(staged);
  return queued;
}

// Given the memory itself, the driver would wait for the stream if that is pageable, and read it
// after the return if it is pinned. All pieces ask for the same room, so that if pinned memory runs
// out the later ones can wait for the first one's.
bool gp_cuda_upload(gp_stream *stream, void *to, const void *from, size_t bytes) {
  for (size_t done = 0; done < bytes; done += PIECE) {
    if (!GP_ON_GPU(gp_gpu_of(stream->device),
                   upload_piece(stream, (char *)to + done, (const char *)from + done,
                                piece_at(done, bytes), piece_at(0, bytes))))
      return false;
  }
  return true;
}

static bool fetch(gp_stream *stream, gp_pinned *landing, const void *from, size_t bytes) {
  return GP_CU(cuMemcpyDtoHAsync, landing->data, (CUdeviceptr)from, bytes, gp_handle_of(stream)) &&
         mark_use(stream, landing);
}

static bool download_through(gp_stream *stream, gp_pinned *landing[2], char *to, const char *from,
                             size_t bytes) {
  if (!fetch(stream, landing[0], from, PIECE)) return false;
  for (size_t done = 0, side = 0; done < bytes; done += PIECE, side ^= 1) {
    size_t next = done + PIECE;
    if ((next < bytes && !fetch(stream, landing[side ^ 1], from + next, piece_at(next, bytes))) ||
        !GP_CU(cuEventSynchronize, landing[side]->used))
      return false;
    gp_parallel_copy(to + done, landing[side]->data, piece_at(done, bytes));
  }
  return true;
}

// The driver's own copy is as quick for a few pieces, and needs no pinned memory.
static bool download(gp_stream *stream, void *to, const void *from, size_t bytes) {
  gp_gpu *gpu = gp_gpu_of(stream->device);
  gp_pinned *landing[2] = {0};
  bool goes_in_pieces = bytes >= 4 * (size_t)PIECE && gp_take_pinned(gpu, PIECE, &landing[0]) &&
                        gp_take_pinned(gpu, PIECE, &landing[1]);
  bool arrived = goes_in_pieces ? download_through(stream, landing, to, from, bytes)
                                : GP_CU(cuMemcpyDtoHAsync, to, (CUdeviceptr)from, bytes,
                                        gp_handle_of(stream)) &&
                                      GP_CU(cuStreamSynchronize, gp_handle_of(stream));
  for (int side = 0; side < 2 && landing[side]; side++) gp_return_pinned(landing[side]);
  return arrived;
}

bool gp_cuda_download(gp_stream *stream, void *to, const void *from, size_t bytes) {
  return GP_ON_GPU(gp_gpu_of(stream->device), download(stream, to, from, bytes));
}

static bool start_download(gp_stream *stream, const void *from, size_t bytes, gp_pinned **landing) {
  if (!gp_take_pinned(gp_gpu_of(stream->device), bytes, landing)) return false;
  if (fetch(stream, *landing, from, bytes)) return true;
  gp_return_pinned(*landing);
  return false;
}

bool gp_cuda_start_download(gp_stream *stream, const void *from, size_t bytes, void **to,
                            gp_deleter *deleter) {
  gp_pinned *landing = NULL;
  if (!GP_ON_GPU(gp_gpu_of(stream->device), start_download(stream, from, bytes, &landing)))
    return false;
  *to = landing->data;
  *deleter = (gp_deleter){gp_return_pinned, landing};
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
