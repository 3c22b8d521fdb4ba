// Streams, and the events in them.
#ifndef GPUPRIM_CORE_STREAM_H
#define GPUPRIM_CORE_STREAM_H

#include "runtime/context.h"

// Held by its Lua object and by each vector that it was the last to touch.
struct gp_stream {
  gp_device *device;
  size_t references;
  gp_stream *previous, *next;
  void *native;
};

// Without `native` there is nothing to wait for.
typedef struct {
  gp_device *device;
  void *native;
} gp_event;

bool gp_new_stream(gp_device *device, gp_stream **stream);
void gp_release_stream(gp_stream *stream);

// Makes `stream` wait for the work so far of `*holder`, and takes its place.
bool gp_replace_stream(gp_stream **holder, gp_stream *stream);
static inline bool gp_switch_stream(gp_stream **holder, gp_stream *stream) {
  return *holder == stream || gp_replace_stream(holder, stream);
}

// Waits for the stream's work, and reports any fault.
bool gp_finish_stream(gp_stream *stream);

// Waits for the work of all the device's streams.
bool gp_finish_device(gp_device *device);

bool gp_record_event(gp_stream *stream, gp_event *event);
bool gp_follow_event(gp_stream *stream, const gp_event *event);
bool gp_poll_event(const gp_event *event, bool *reached);
bool gp_wait_event(const gp_event *event);
void gp_drop_event(gp_event *event);

#endif
