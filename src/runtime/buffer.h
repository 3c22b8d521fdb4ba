// A shared buffer keeps a vector's memory alive for its other users: recordings, exported tensors,
// and downloads that are under way. It also stands for memory that the host owns. A vector that has
// its memory to itself needs none.
#ifndef GPUPRIM_RUNTIME_BUFFER_H
#define GPUPRIM_RUNTIME_BUFFER_H

#include "runtime/event.h"
#include "runtime/read_cache.h"

// What a vector knows of the work on its memory, which all later work must keep up to date.
typedef struct {
  // The last stream to touch the memory. The memory is released in that stream's order, so queued
  // work needs no reference to the vector.
  gp_stream *stream;
  int64_t written_by; // the device's `serial` at the last write; later faults cannot affect it
  gp_read_cache *read_cache;
} gp_access_state;

// To be called for each write that is queued.
static inline void gp_note_write(gp_access_state *access) {
  access->written_by = access->stream->device->serial;
  if (access->read_cache) gp_drop_read_cache(&access->read_cache);
}

// How the vector let go of the buffer. If it was only collected, the buffer stays intact and
// recordings go on using it. After a free or a resize they refuse to run.
typedef enum { GP_INTACT, GP_FREED, GP_RESIZED } gp_buffer_state;

typedef struct {
  gp_access_state *owner; // that of the vector; NULL once the vector has let go
  gp_stream *stream;      // from then on, the last to touch the memory; NULL once that is released
  gp_buffer_state state;
  void *data;
  size_t bytes;
  size_t resizes; // how often the vector's length has changed without moving the memory

  size_t recordings, exports, downloads; // how many of each still use it
  size_t reference_index;                // where the latest recording to use it lists it

  gp_event download_event; // marks the end of the last download into it, until that is waited for
  int64_t download_serial; // the greatest `written_by` of the vectors that were downloaded

  bool is_foreign; // the memory goes back through `deleter`, and not to the back end
  bool is_in_use;  // its bytes count towards the memory limit
  gp_deleter deleter;
} gp_shared_buffer;

// The vector lets go. The memory is released now, or when its last other user is done.
void gp_disown_buffer(gp_shared_buffer *buffer, gp_buffer_state state);

// To be called after `recordings` or `exports` has fallen.
void gp_release_buffer_if_unused(gp_shared_buffer *buffer);

// Notes that a download into the buffer, which is on the CPU, has just been queued
// on a GPU's stream.
void gp_note_download(gp_shared_buffer *buffer, gp_stream *stream, int64_t serial);

// These take NULL for a vector without a buffer. The CPU must await downloads before it touches the
// memory, which also reports the faults of the launches that the data came from.
static inline bool gp_has_pending_download(const gp_shared_buffer *buffer) {
  return buffer && buffer->download_event.device;
}
bool gp_finish_download(gp_shared_buffer *buffer);
static inline bool gp_await_downloads(gp_shared_buffer *buffer) {
  return !gp_has_pending_download(buffer) || gp_finish_download(buffer);
}

// Where the last stream to touch the memory is kept, for gp_switch_stream.
static inline gp_stream **gp_last_stream_of(gp_shared_buffer *buffer) {
  return buffer->owner ? &buffer->owner->stream : &buffer->stream;
}

#endif
