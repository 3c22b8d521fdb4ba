// Allocates, copies and frees the host's buffers: with the C library on the CPU, and with the CUDA
// runtime on a GPU.
#include "device.h"

#include <stdlib.h>
#include <string.h>

#ifndef CPU_ONLY
#include <cuda_runtime_api.h>

static const char *cause_of(cudaError_t status) {
  return status == cudaSuccess ? NULL : cudaGetErrorString(status);
}
#endif

// The CPU makes no call of CUDA's, so it needs no driver.
const char *open_device(device *opened, const char *name) {
  *opened = (device){0};
  if (strcmp(name, "cpu") == 0) return NULL;
#ifdef CPU_ONLY
  return "this program was built without CUDA";
#else
  cudaError_t status = cudaSetDevice((int)strtol(name + strlen("cuda:"), NULL, 10));
  if (status != cudaSuccess) return cause_of(status);
  return cause_of(cudaStreamCreateWithFlags(&opened->stream, cudaStreamNonBlocking));
#endif
}

static const char *allocate(const device *home, size_t bytes, void **data) {
  if (!home->stream) *data = calloc(1, bytes);
#ifndef CPU_ONLY
  if (home->stream) {
    cudaError_t status = cudaMalloc(data, bytes);
    if (status != cudaSuccess) return cause_of(status);
    status = cudaMemsetAsync(*data, 0, bytes, home->stream); // gpuprim's work queues behind it
    if (status != cudaSuccess) cudaFree(*data);
    return cause_of(status);
  }
#endif
  return *data ? NULL : "out of memory";
}

const char *allocate_zeros(device *home, size_t bytes, buffer *allocated) {
  *allocated = (buffer){home, NULL};
  const char *failure = allocate(home, bytes, &allocated->data);
  if (!failure) home->allocations++;
  return failure;
}

const char *download(const device *home, void *to, const void *from, size_t bytes) {
  if (!home->stream) memcpy(to, from, bytes);
#ifndef CPU_ONLY
  if (home->stream) {
    cudaError_t status = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, home->stream);
    return cause_of(status == cudaSuccess ? cudaStreamSynchronize(home->stream) : status);
  }
#endif
  return NULL;
}

void release_buffer(void *released) {
  const buffer *own = released;
  if (!own->home->stream) free(own->data);
#ifndef CPU_ONLY
  if (own->home->stream) cudaFree(own->data);
#endif
  own->home->releases++;
}

void close_device(device *closed) {
#ifndef CPU_ONLY
  if (closed->stream) cudaStreamDestroy(closed->stream);
#endif
  closed->stream = NULL;
}

size_t gpu_bytes_in_use(const device *home) {
  size_t unused = 0, total = 0;
  if (!home->stream) return 0;
#ifndef CPU_ONLY
  cudaMemGetInfo(&unused, &total);
#endif
  return total - unused;
}
