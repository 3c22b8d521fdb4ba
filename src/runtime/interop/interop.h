// Shares elements between the host and vectors without a copy: as plain buffers,
// or as DLPack tensors.
#ifndef GPUPRIM_RUNTIME_INTEROP_INTEROP_H
#define GPUPRIM_RUNTIME_INTEROP_INTEROP_H

#include "gpuprim.h"
#include "runtime/interop/dlpack.h"
#include "runtime/span.h"

// After a failure the buffer or tensor is still the host's.
bool gp_import_buffer(gp_context *context, gp_vector *vector, gpuprim_span buffer,
                      gp_deleter deleter);
bool gp_import_tensor(gp_context *context, gp_vector *vector, gp_tensor *tensor);

// `order` says how the host's use comes after the work that is queued on the vector.
bool gp_export_buffer(gp_span span, gpuprim_order order, gpuprim_span *buffer);
bool gp_export_tensor(gp_span span, gpuprim_order order, gp_tensor **tensor);

#endif
