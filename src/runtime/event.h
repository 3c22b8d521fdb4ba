// Events: points in a stream's work, which the host or another stream can wait for.
#ifndef GPUPRIM_RUNTIME_EVENT_H
#define GPUPRIM_RUNTIME_EVENT_H

#include "runtime/context.h"

// `native` is the back end's event. If it is NULL, as on the CPU, there is nothing to wait for.
typedef struct {
  gp_device *device;
  void *native;
} gp_event;

// Makes an event that is reached when the stream's work so far is done.
bool gp_record_event(gp_stream *stream, gp_event *event);

// Makes the stream's later work wait for the event. If the stream is the CPU's, that waits now.
bool gp_follow_event(gp_stream *stream, const gp_event *event);

bool gp_poll_event(const gp_event *event, bool *reached);
bool gp_wait_event(const gp_event *event);

// Releases the event, which then counts as reached.
void gp_drop_event(gp_event *event);

#endif
