// What concerns a context as a whole: opening and closing it, waiting for it, and freeing memory.
#ifndef GPUPRIM_RUNTIME_LIFECYCLE_H
#define GPUPRIM_RUNTIME_LIFECYCLE_H

#include "runtime/context.h"

bool gp_open_context(gp_context **context, const gp_backend *cpu, const gp_backend *gpu);

// Waits for all work. The context's vectors, streams, events and recordings must have been
// released. If tensors are still exported, its devices stay open until the last
// of those is deleted.
void gp_close_context(gp_context *context);

// Waits for all work, and reports any fault.
bool gp_synchronize(gp_context *context);

// Releases the memory of deleted tensors, and runs the deferred releases that are due.
// It never waits.
void gp_run_due_releases(gp_context *context);
static inline void gp_poll_releases(gp_context *context) {
  if (context->returned_exports || context->first_deferred) gp_run_due_releases(context);
}

// Freed memory that the devices keep for reuse. Trimming waits for all work, and gives that back.
size_t gp_pooled_bytes(gp_context *context);
bool gp_trim(gp_context *context);

#endif
