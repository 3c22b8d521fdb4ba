// The host's own memory and stream, on the CPU or through the CUDA runtime.
#ifndef DEVICE_H
#define DEVICE_H

#include <stddef.h>

typedef struct {
  struct CUstream_st *stream; // NULL on the CPU
  int allocations, releases;
} device;

typedef struct {
  device *home;
  void *data;
} buffer;

// These give NULL, or the cause of a failure.
const char *open_device(device *opened, const char *name);
const char *allocate_zeros(device *home, size_t bytes, buffer *allocated);
const char *download(const device *home, void *to, const void *from, size_t bytes);

void release_buffer(void *released);
void close_device(device *closed);

// The GPU memory that all processes use together. It is 0 on the CPU.
size_t gpu_bytes_in_use(const device *home);

#endif
