// GPU memory: the pool, copies, and kernels' scratch. Most functions are those of gp_backend.
#ifndef GPUPRIM_CUDA_MEMORY_H
#define GPUPRIM_CUDA_MEMORY_H

#include "backend/cuda/stream.h"

size_t gp_cuda_pooled_bytes(gp_device *device);
void gp_cuda_trim(gp_device *device);
bool gp_cuda_allocate(gp_stream *stream, size_t bytes, void **data);
void gp_cuda_release(gp_stream *stream, void *data, size_t bytes);
bool gp_cuda_clear(gp_stream *stream, void *to, size_t bytes);
bool gp_cuda_write_value(gp_stream *stream, void *to, gp_value value, size_t size);
bool gp_cuda_copy(gp_stream *stream, void *to, const void *from, size_t bytes);
bool gp_cuda_check_memory(gp_device *device, const void *data, size_t bytes);

// Grows the scratch if need be. Kernels leave it ready for the next launch.
bool gp_reserve_scratch(gp_stream *stream, gp_scratch *scratch, size_t bytes);
// The stream's own scratches, and its idle blocks.
void gp_release_idle_memory(gp_stream *stream);
void gp_release_scratches(gp_stream *stream, gp_scratches *scratches);

#endif
