// Copies between the host and a GPU. The functions are those of gp_backend.
#ifndef GPUPRIM_CUDA_TRANSFER_H
#define GPUPRIM_CUDA_TRANSFER_H

#include "backend/cuda/stream.h"

bool gp_cuda_upload(gp_stream *stream, void *to, const void *from, size_t bytes);
bool gp_cuda_download(gp_stream *stream, void *to, const void *from, size_t bytes);
bool gp_cuda_start_download(gp_stream *stream, const void *from, size_t bytes, void **to,
                            gp_deleter *deleter);
bool gp_cuda_queue_download(gp_stream *stream, void *to, const void *from, size_t bytes);

#endif
