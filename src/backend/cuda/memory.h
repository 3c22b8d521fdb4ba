// Allocates, fills and copies device memory, in the order of a stream's work.
#ifndef GPUPRIM_BACKEND_CUDA_MEMORY_H
#define GPUPRIM_BACKEND_CUDA_MEMORY_H

#include "runtime/backend.h"

// These implement the functions of the same names in runtime/backend.h.
size_t gp_cuda_pooled_bytes(gp_device *device);
bool gp_cuda_allocate(gp_stream *stream, size_t bytes, void **data);
void gp_cuda_release(gp_stream *stream, void *data, size_t bytes);
bool gp_cuda_clear(gp_stream *stream, void *to, size_t bytes);
bool gp_cuda_write_value(gp_stream *stream, void *to, gp_value value, size_t size);
bool gp_cuda_copy(gp_stream *stream, void *to, const void *from, size_t bytes);
bool gp_cuda_check_memory(gp_device *device, const void *data, size_t bytes);

// Fills `count` words of 32 bits.
bool gp_set_words(gp_stream *stream, void *to, unsigned word, size_t count);

// Gives the stream's cached allocations, if it has any, back to the GPU's pool.
void gp_empty_allocation_cache(gp_stream *stream);

#endif
