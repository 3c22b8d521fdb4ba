// Copies between the host and a GPU. These implement the functions
// of the same names in runtime/backend.h.
#ifndef GPUPRIM_BACKEND_CUDA_TRANSFER_H
#define GPUPRIM_BACKEND_CUDA_TRANSFER_H

#include "runtime/backend.h"

bool gp_cuda_upload(gp_stream *stream, void *to, const void *from, size_t bytes);
bool gp_cuda_download(gp_stream *stream, void *to, const void *from, size_t bytes);
bool gp_cuda_start_download(gp_stream *stream, const void *from, size_t bytes, void **to,
                            gp_deleter *deleter);
bool gp_cuda_queue_download(gp_stream *stream, void *to, const void *from, size_t bytes);

#endif
