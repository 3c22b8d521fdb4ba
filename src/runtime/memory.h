// Allocates device memory for vectors, and keeps the total within the context's limit.
#ifndef GPUPRIM_RUNTIME_MEMORY_H
#define GPUPRIM_RUNTIME_MEMORY_H

#include "runtime/context.h"

// Fails if that many more bytes in use would pass the limit.
bool gp_check_memory_limit(const gp_context *context, size_t bytes);

// Both take effect in the stream's order. For no elements the address is NULL.
bool gp_allocate(gp_stream *stream, gp_type type, int64_t count, void **data);
void gp_deallocate(gp_stream *stream, void *data, size_t bytes);

#endif
