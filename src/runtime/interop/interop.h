// Elements that pass between the host and vectors without a copy: as buffers, or as DLPack tensors.
#ifndef GPUPRIM_CORE_EXCHANGE_H
#define GPUPRIM_CORE_EXCHANGE_H

#include "gpuprim.h"
#include "runtime/interop/dlpack.h"
#include "runtime/vector.h"

// After a failure the buffer or tensor is still the host's.
bool gp_import_buffer(gp_context *context, gp_vector *vector, gpuprim_span buffer,
                      gp_deleter deleter);
bool gp_import_tensor(gp_context *context, gp_vector *vector, gp_tensor *tensor);

bool gp_export_buffer(gp_span span, gpuprim_order order, gpuprim_span *buffer);
bool gp_export_tensor(gp_span span, gpuprim_order order, gp_tensor **tensor);

#endif
