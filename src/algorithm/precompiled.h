// What the algorithms share that take no operator, such as sorts and merges. Back ends have their
// code ready, so they need no program.
#ifndef GPUPRIM_ALGORITHM_PRECOMPILED_H
#define GPUPRIM_ALGORITHM_PRECOMPILED_H

#include "common/order.h"
#include "runtime/recording.h"
#include "runtime/vector.h"

static inline gp_order gp_order_of_type(gp_type type, bool descending) {
  return gp_order_of((int)gp_type_size(type), gp_is_float(type), gp_is_signed(type), descending);
}

// These three take a span that may have no vector.
static inline void *gp_data_if_any(gp_span span) { return span.vector ? gp_span_data(span) : NULL; }

static inline bool gp_acquire_input(gp_span span, gp_stream *stream) {
  return !span.vector || gp_acquire_for_reading(span.vector, stream);
}

static inline bool gp_acquire_output(gp_span span, gp_stream *stream) {
  return !span.vector || gp_acquire_for_writing(span.vector, stream);
}

// Gives the job the workspace that the back end asks for, and issues it. Its vectors must have been
// acquired for the stream.
static inline bool gp_issue_precompiled(gp_stream *stream, gp_command command) {
  gp_workspace workspace = {0};
  if (!stream->device->backend->run_precompiled(stream, &command, &workspace)) return false;
  if (workspace.bytes == 0) {
    // Without an address, the back end would only measure again.
    static char unused;
    command.to = &unused;
    return gp_issue(stream, command);
  }
  gp_vector storage = {0};
  bool is_issued = gp_new_vector(&storage, stream, GP_U8, (int64_t)workspace.bytes) &&
                   gp_acquire_for_writing(&storage, stream);
  command.to = storage.data;
  command.bytes = workspace.bytes;
  is_issued = is_issued && gp_issue(stream, command);
  gp_free_vector(&storage);
  return is_issued;
}

#endif
