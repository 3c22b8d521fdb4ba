#include "runtime/stream.h"

#include <stdlib.h>

#include "base/error.h"
#include "runtime/deferred_release.h"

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

void gp_release_stream(gp_stream *stream) {
  if (--stream->references > 0) return;
  const gp_backend *backend = stream->device->backend;
  if (!backend->is_host) {
    // Its queued work goes on, and waiting for the device must still cover that.
    gp_part_with(stream, (gp_deleter){0});
    backend->close_stream(stream);
  }
  if (stream->previous) stream->previous->next = stream->next;
  if (stream->next) stream->next->previous = stream->previous;
  free(stream);
}

bool gp_replace_stream(gp_stream **holder, gp_stream *stream) {
  gp_stream *earlier = *holder;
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
  return gp_wait_for_partings(device);
}

bool gp_record_event(gp_stream *stream, gp_event *event) {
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
