// The CPU back end's memory. The functions are those of gp_backend.
#ifndef GPUPRIM_CPU_MEMORY_H
#define GPUPRIM_CPU_MEMORY_H

#include "runtime/stream.h"

bool gp_cpu_allocate(gp_stream *stream, size_t bytes, void **data);
void gp_cpu_release(gp_stream *stream, void *data, size_t bytes);
bool gp_cpu_clear(gp_stream *stream, void *to, size_t bytes);
bool gp_cpu_copy(gp_stream *stream, void *to, const void *from, size_t bytes);

#endif
