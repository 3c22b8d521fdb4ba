// Creates streams, counts the references to them, and orders one after another.
#ifndef GPUPRIM_RUNTIME_STREAM_H
#define GPUPRIM_RUNTIME_STREAM_H

#include "runtime/context.h"

// The new stream has one reference.
bool gp_new_stream(gp_device *device, gp_stream **stream);
void gp_release_stream(gp_stream *stream);

// `*last` is a counted reference to the stream that last used some resource, or NULL. This makes
// `stream` wait for the work so far of that one, and puts `stream` in its place. With NULL it
// cannot fail.
bool gp_replace_stream(gp_stream **last, gp_stream *stream);
static inline bool gp_switch_stream(gp_stream **last, gp_stream *stream) {
  return *last == stream || gp_replace_stream(last, stream);
}

// Waits for the work of all the device's streams, including those that have been released.
bool gp_finish_device(gp_device *device);

#endif
