// The CPU back end's memory. These implement the functions of the same names in runtime/backend.h.
#ifndef GPUPRIM_BACKEND_CPU_MEMORY_H
#define GPUPRIM_BACKEND_CPU_MEMORY_H

#include "runtime/backend.h"

bool gp_cpu_allocate(gp_stream *stream, size_t bytes, void **data);
void gp_cpu_release(gp_stream *stream, void *data, size_t bytes);
bool gp_cpu_clear(gp_stream *stream, void *to, size_t bytes);
bool gp_cpu_write_value(gp_stream *stream, void *to, gp_value value, size_t size);
bool gp_cpu_copy(gp_stream *stream, void *to, const void *from, size_t bytes);

#endif
