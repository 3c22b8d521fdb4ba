// Passes returned exports to the thread that may release their memory.
// One lock serves all contexts.
#include "runtime/interop/export.h"

#include <pthread.h>
#include <stdlib.h>

#include "runtime/deferred_release.h"
#include "runtime/devices.h"
#include "runtime/stream.h"

// Never held while memory is released, since a deleter may return another export.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void drop_lock(void) { pthread_mutex_unlock(&lock); }

// The lock is held across a fork. Otherwise the child could find it held by a thread that exists
// only in the parent.
__attribute__((constructor)) static void guard_forks(void) {
  pthread_atfork(take_lock, drop_lock, drop_lock);
}

bool gp_begin_export(gp_export *export, gp_vector *vector) {
  if (!gp_share(vector)) return false;
  *export = (gp_export){gp_device_of(vector)->context, vector->buffer, NULL};
  export->buffer->exports++;
  export->context->export_count++;
  return true;
}

// The host's work on the tensor may still be queued on the main stream.
static void end_export(gp_export *export) {
  gp_shared_buffer *buffer = export->buffer;
  gp_stream **stream = gp_last_stream_of(buffer);
  gp_device *device = (*stream)->device;
  if (device->has_host_stream) (void)gp_switch_stream(stream, device->main_stream);
  buffer->exports--;
  export->context->export_count--;
  gp_release_buffer_if_unused(buffer);
  free(export);
}

void gp_end_returned_exports(gp_context *context) {
  take_lock();
  gp_export *export = context->returned_exports;
  context->returned_exports = NULL;
  drop_lock();
  for (gp_export *next; export; export = next) {
    next = export->next;
    end_export(export);
  }
}

// A closed context has no thread of its own, so whichever returns an export ends it, one at a time.
// Called with the lock, which it drops.
static void drain(gp_context *context) {
  context->is_draining = true;
  while (context->returned_exports) {
    drop_lock();
    gp_end_returned_exports(context);
    gp_finish_deferred(context);
    take_lock();
  }
  context->is_draining = false;
  bool is_needed = context->export_count > 0;
  drop_lock();
  if (is_needed) return;
  gp_close_devices(context);
  free(context);
}

void gp_return_export(gp_export *export) {
  gp_context *context = export->context;
  take_lock();
  export->next = context->returned_exports;
  context->returned_exports = export;
  if (context->is_closed && !context->is_draining) {
    drain(context);
  } else {
    drop_lock();
  }
}

void gp_free_context_after_exports(gp_context *context) {
  take_lock();
  context->is_closed = true;
  drain(context);
}
