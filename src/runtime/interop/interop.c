// Checks what the host hands in, and translates between DLPack's descriptions and the library's.
#include "runtime/interop/interop.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "runtime/devices.h"
#include "runtime/interop/export.h"
#include "runtime/recording.h"

static bool find_type(const char *name, gp_type *type) {
  *type = gp_type_named(name);
  return *type != GP_NO_TYPE || gp_fail("unknown type '%.40s'", name);
}

static bool check_buffer(gp_device *device, gpuprim_span buffer, gp_type type) {
  if (buffer.length < 0 || buffer.length > GP_MAX_LENGTH)
    return gp_fail("a buffer cannot have %" PRId64 " elements", buffer.length);
  if (buffer.length == 0) return true;
  if (!buffer.data) return gp_fail("the buffer's address is NULL");
  if ((uintptr_t)buffer.data % gp_type_size(type) != 0)
    return gp_fail("the buffer's address is not a multiple of the size of %s", buffer.type);
  return gp_is_cpu(device) ||
         device->backend->gpu->check_memory(device, buffer.data, gp_bytes_of(type, buffer.length));
}

bool gp_import_buffer(gp_context *context, gp_vector *vector, gpuprim_span buffer,
                      gp_deleter deleter) {
  gp_type type;
  gp_device *device;
  return find_type(buffer.type ? buffer.type : "", &type) &&
         gp_open_device(context, buffer.device ? buffer.device : "", &device) &&
         check_buffer(device, buffer, type) &&
         gp_wrap(vector, device->main_stream, type, buffer.length > 0 ? buffer.data : NULL,
                 buffer.length, deleter);
}

static uint8_t code_of(gp_type type) {
  return type == GP_BOOL      ? GP_DL_BOOL
         : gp_is_float(type)  ? GP_DL_FLOAT
         : gp_is_signed(type) ? GP_DL_INT
                              : GP_DL_UINT;
}

static bool name_type(const gp_tensor *tensor, const char **name) {
  for (gp_type type = 0; type < GP_TYPE_COUNT && tensor->lanes == 1; type++) {
    *name = gp_type_name(type);
    if (tensor->code == code_of(type) && tensor->bits == 8 * gp_type_size(type)) return true;
  }
  return gp_fail("no vector has the tensor's type (code %d, %d bits, %d lanes)", tensor->code,
                 tensor->bits, tensor->lanes);
}

static bool name_device(const gp_context *context, const gp_tensor *tensor,
                        char name[GP_DEVICE_NAME_SIZE]) {
  int kind = tensor->device_kind;
  bool is_on_gpu = kind == GP_DL_CUDA || kind == GP_DL_CUDA_MANAGED;
  gp_device_name(is_on_gpu ? context->gpu_backend : context->cpu_backend, tensor->device_number,
                 name);
  return is_on_gpu || kind == GP_DL_CPU || kind == GP_DL_CUDA_HOST ||
         gp_fail("the tensor is on a kind of device (%d) that is neither the CPU nor CUDA", kind);
}

// The stride of a dimension of 1, and all strides of an empty tensor, mean nothing.
static bool flatten(const gp_tensor *tensor, int64_t *length) {
  if (tensor->dimensions < 0 || (tensor->dimensions > 0 && !tensor->shape))
    return gp_fail("the tensor has no shape");
  bool has_gaps = false;
  *length = 1;
  for (int k = tensor->dimensions - 1; k >= 0; k--) {
    int64_t extent = tensor->shape[k];
    has_gaps |= tensor->strides && extent != 1 && tensor->strides[k] != *length;
    if (extent < 0 || __builtin_mul_overflow(*length, extent, length))
      return gp_fail("the tensor's shape is negative or too large");
  }
  return !has_gaps || *length == 0 ||
         gp_fail("the tensor is not contiguous in row-major order; copy it first");
}

static void delete_tensor(void *tensor) { ((gp_tensor *)tensor)->deleter(tensor); }

bool gp_import_tensor(gp_context *context, gp_vector *vector, gp_tensor *tensor) {
  if (!tensor) return gp_fail("the tensor is NULL");
  if (tensor->major != GP_DL_MAJOR)
    return gp_fail("the tensor is of DLPack version %" PRIu32 ", not 1", tensor->major);
  if (tensor->flags & GP_DL_READ_ONLY)
    return gp_fail("the tensor is read-only, and every vector can be written to");
  char device[GP_DEVICE_NAME_SIZE];
  gpuprim_span buffer = {tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL,
                         .device = device};
  return name_type(tensor, &buffer.type) && name_device(context, tensor, device) &&
         flatten(tensor, &buffer.length) &&
         gp_import_buffer(context, vector, buffer,
                          (gp_deleter){tensor->deleter ? delete_tensor : NULL, tensor});
}

// If the host has given a stream, the vector switches to that, so that gpuprim's later work on it
// follows the host's. It counts as written, since the host may write.
static bool order_host(gp_vector *vector, gpuprim_order order) {
  gp_device *device = gp_device_of(vector);
  if (!gp_refuse_while_recording(device->context, "the host cannot use a vector")) return false;
  if (order != GPUPRIM_WAIT && order != GPUPRIM_ON_STREAM) return gp_fail("unknown order");
  if (order == GPUPRIM_WAIT && !gp_synchronize_stream(gp_stream_of(vector))) return false;
  if (order == GPUPRIM_ON_STREAM && !gp_is_cpu(device) && !device->has_host_stream)
    return gp_fail("GPUPRIM_ON_STREAM needs a stream from gpuprim_setstream");
  return gp_check_usable(device) &&
         gp_acquire_for_writing(vector, device->has_host_stream ? device->main_stream
                                                                : gp_stream_of(vector));
}

bool gp_export_buffer(gp_span span, gpuprim_order order, gpuprim_span *buffer) {
  if (!order_host(span.vector, order)) return false;
  *buffer = (gpuprim_span){gp_span_data(span), span.length, gp_type_name(span.vector->type),
                           gp_device_of(span.vector)->name};
  return true;
}

typedef struct {
  gp_export export;
  gp_tensor tensor;
  int64_t length, stride;
} exported_tensor;

static void return_tensor(gp_tensor *tensor) { gp_return_export(tensor->manager); }

bool gp_export_tensor(gp_span span, gpuprim_order order, gp_tensor **tensor) {
  if (!order_host(span.vector, order)) return false;
  exported_tensor *exported = malloc(sizeof *exported);
  if (!exported || !gp_begin_export(&exported->export, span.vector)) {
    free(exported);
    return gp_fail_host_memory();
  }
  const gp_device *device = gp_device_of(span.vector);
  exported->length = span.length;
  exported->stride = 1;
  exported->tensor = (gp_tensor){.major = GP_DL_MAJOR,
                                 .manager = &exported->export,
                                 .deleter = return_tensor,
                                 .data = span.length > 0 ? gp_span_data(span) : NULL,
                                 .device_kind = gp_is_cpu(device) ? GP_DL_CPU : GP_DL_CUDA,
                                 .device_number = device->ordinal,
                                 .dimensions = 1,
                                 .code = code_of(span.vector->type),
                                 .bits = (uint8_t)(8 * gp_type_size(span.vector->type)),
                                 .lanes = 1,
                                 .shape = &exported->length,
                                 .strides = &exported->stride};
  *tensor = &exported->tensor;
  return true;
}
