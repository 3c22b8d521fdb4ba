#include "core/stream.h"

#include <stdlib.h>

#include "core/error.h"

bool gp_new_stream(gp_device *device, gp_stream **created) {
  gp_stream *stream = malloc(sizeof *stream), *head = device->main_stream;
  if (!stream) return gp_fail_host_memory();
  *stream = (gp_stream){.device = device, .references = 1};
  if (!device->backend->is_host && !device->backend->open_stream(stream)) {
    free(stream);
    return false;
  }
  if (head) {
    stream->previous = head;
    stream->next = head->next;
    if (head->next) head->next->previous = stream;
    head->next = stream;
  }
  *created = stream;
  return true;
}

typedef struct gp_parting {
  struct gp_parting *next;
  gp_event event;
  gp_lender lender;
} parting;

// A device that fails runs nothing more.
static bool is_busy(gp_stream *stream) {
  const gp_backend *backend = stream->device->backend;
  bool is_idle;
  return !backend->is_host && backend->poll_stream(stream, &is_idle) && !is_idle;
}

static bool add_parting(gp_stream *stream, gp_lender lender) {
  gp_context *context = stream->device->context;
  parting *added = malloc(sizeof *added);
  if (added) *added = (parting){.lender = lender};
  if (!added || !gp_mark(stream, &added->event)) {
    free(added);
    return false;
  }
  *(context->first_parting ? &context->last_parting->next : &context->first_parting) = added;
  context->last_parting = added;
  return true;
}

void gp_part_with(gp_stream *stream, gp_lender lender) {
  if (is_busy(stream)) {
    if (add_parting(stream, lender)) return;
    (void)stream->device->backend->finish(stream);
  }
  if (lender.release) lender.release(lender.owner);
}

static void end_first_parting(gp_context *context) {
  parting first = *context->first_parting;
  free(context->first_parting);
  context->first_parting = first.next;
  gp_drop_event(&first.event);
  if (first.lender.release) first.lender.release(first.lender.owner);
}

void gp_poll_partings(gp_context *context) {
  bool reached;
  while (context->first_parting &&
         (!gp_poll_event(&context->first_parting->event, &reached) || reached))
    end_first_parting(context);
}

void gp_finish_partings(gp_context *context) {
  while (context->first_parting) {
    (void)gp_wait_event(&context->first_parting->event);
    end_first_parting(context);
  }
}

void gp_release_stream(gp_stream *stream) {
  if (--stream->references > 0) return;
  const gp_backend *backend = stream->device->backend;
  if (!backend->is_host) {
    // Its queued work goes on, and waiting for the device must still cover that.
    gp_part_with(stream, (gp_lender){0});
    backend->close_stream(stream);
  }
  if (stream->previous) stream->previous->next = stream->next;
  if (stream->next) stream->next->previous = stream->previous;
  free(stream);
}

bool gp_hand_over(gp_stream **holder, gp_stream *stream) {
  gp_stream *earlier = *holder;
  if (earlier == stream) return true;
  const gp_backend *backend = stream->device->backend;
  if (earlier && !backend->is_host && !backend->follow_stream(stream, earlier)) return false;
  stream->references++;
  *holder = stream;
  if (earlier) gp_release_stream(earlier);
  return true;
}

bool gp_finish_stream(gp_stream *stream) {
  const gp_backend *backend = stream->device->backend;
  return backend->is_host ||
         (backend->finish(stream) && gp_check_faults(stream->device, stream->device->serial));
}

bool gp_finish_device(gp_device *device) {
  if (device->backend->is_host) return true;
  for (gp_stream *stream = device->main_stream; stream; stream = stream->next) {
    if (!device->backend->finish(stream)) return false;
  }
  for (const parting *at = device->context->first_parting; at; at = at->next) {
    if (at->event.device == device && !gp_wait_event(&at->event)) return false;
  }
  return true;
}

bool gp_mark(gp_stream *stream, gp_event *event) {
  *event = (gp_event){stream->device, NULL};
  return stream->device->backend->is_host || stream->device->backend->mark(stream, &event->native);
}

bool gp_follow_event(gp_stream *stream, const gp_event *event) {
  if (!event->native) return true;
  const gp_backend *backend = event->device->backend;
  if (backend == stream->device->backend) return backend->follow_event(stream, event->native);
  return backend->wait_event(event->device, event->native);
}

bool gp_poll_event(const gp_event *event, bool *reached) {
  *reached = true;
  return !event->native ||
         event->device->backend->poll_event(event->device, event->native, reached);
}

bool gp_wait_event(const gp_event *event) {
  return !event->native || event->device->backend->wait_event(event->device, event->native);
}

void gp_drop_event(gp_event *event) {
  if (event->native) event->device->backend->drop_event(event->device, event->native);
  event->native = NULL;
}
