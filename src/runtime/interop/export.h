// Keeps a vector's memory alive while the host has it as a tensor. The host may return it on any
// thread, even after the context was closed.
#ifndef GPUPRIM_RUNTIME_INTEROP_EXPORT_H
#define GPUPRIM_RUNTIME_INTEROP_EXPORT_H

#include "runtime/vector.h"

// An export must lie at the start of a block from malloc.
// That block is freed some time after gp_return_export.
typedef struct gp_export {
  gp_context *context;
  gp_shared_buffer *buffer;
  struct gp_export *next; // in the context's list of returned exports
} gp_export;

bool gp_begin_export(gp_export *export, gp_vector *vector);

// Any thread may call this. While the context is open it only adds the export to a list, which the
// context's own thread then empties with the second function.
void gp_return_export(gp_export *export);
void gp_end_returned_exports(gp_context *context);

// Closes the devices and frees the context: now, or when the last export is returned.
void gp_free_context_after_exports(gp_context *context);

#endif
