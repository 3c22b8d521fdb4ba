#include "runtime/deferred_release.h"

#include <stdlib.h>

typedef struct gp_parting {
  struct gp_parting *next;
  gp_event event;
  gp_deleter deleter;
} parting;

// A device that fails runs nothing more.
static bool is_busy(gp_stream *stream) {
  const gp_backend *backend = stream->device->backend;
  bool is_idle;
  return !backend->is_host && backend->poll_stream(stream, &is_idle) && !is_idle;
}

static void put_last(gp_context *context, parting *added) {
  added->next = NULL;
  *(context->first_parting ? &context->last_parting->next : &context->first_parting) = added;
  context->last_parting = added;
}

static bool add_parting(gp_stream *stream, gp_deleter deleter) {
  gp_context *context = stream->device->context;
  parting *added = malloc(sizeof *added);
  if (added) *added = (parting){.deleter = deleter};
  if (!added || !gp_record_event(stream, &added->event)) {
    free(added);
    return false;
  }
  put_last(context, added);
  return true;
}

void gp_part_with(gp_stream *stream, gp_deleter deleter) {
  if (is_busy(stream)) {
    if (add_parting(stream, deleter)) return;
    (void)stream->device->backend->finish(stream);
  }
  if (deleter.release) deleter.release(deleter.owner);
}

static void end_first_parting(gp_context *context) {
  parting first = *context->first_parting;
  free(context->first_parting);
  context->first_parting = first.next;
  gp_drop_event(&first.event);
  if (first.deleter.release) first.deleter.release(first.deleter.owner);
}

// The first that is not due goes to the back, so that one slow stream does not hold up the others.
void gp_poll_partings(gp_context *context) {
  bool reached;
  while (context->first_parting &&
         (!gp_poll_event(&context->first_parting->event, &reached) || reached))
    end_first_parting(context);
  parting *waiting = context->first_parting;
  if (!waiting) return;
  context->first_parting = waiting->next;
  put_last(context, waiting);
}

void gp_finish_partings(gp_context *context) {
  while (context->first_parting) {
    (void)gp_wait_event(&context->first_parting->event);
    end_first_parting(context);
  }
}

bool gp_wait_for_partings(const gp_device *device) {
  for (const parting *at = device->context->first_parting; at; at = at->next) {
    if (at->event.device == device && !gp_wait_event(&at->event)) return false;
  }
  return true;
}
