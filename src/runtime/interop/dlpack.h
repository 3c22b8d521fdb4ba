// DLPack's binary interface, major version 1, as far as vectors need it. It is declared here since
// distributions carry older headers; tools/check_dlpack.c compares it with the real one.
#ifndef GPUPRIM_RUNTIME_INTEROP_DLPACK_H
#define GPUPRIM_RUNTIME_INTEROP_DLPACK_H

#include <stdint.h>

enum { GP_DL_MAJOR = 1, GP_DL_READ_ONLY = 1 };
enum { GP_DL_CPU = 1, GP_DL_CUDA = 2, GP_DL_CUDA_HOST = 3, GP_DL_CUDA_MANAGED = 13 };
enum { GP_DL_INT = 0, GP_DL_UINT = 1, GP_DL_FLOAT = 2, GP_DL_BOOL = 6 };

// A DLManagedTensorVersioned, with its inner structures spelt out.
typedef struct gp_tensor {
  uint32_t major, minor;
  void *manager;
  void (*deleter)(struct gp_tensor *self);
  uint64_t flags;
  void *data;
  int32_t device_kind, device_number, dimensions;
  uint8_t code, bits;
  uint16_t lanes;
  int64_t *shape, *strides; // in elements; without strides it is row-major
  uint64_t byte_offset;
} gp_tensor;

#endif
