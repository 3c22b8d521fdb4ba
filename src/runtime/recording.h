// A recording is a list of commands, and holds on the memory that they touch. A GPU's graph is
// built from the list afterwards, so no CUDA capture is open while Lua runs.
#ifndef GPUPRIM_CORE_RECORDING_H
#define GPUPRIM_CORE_RECORDING_H

#include "runtime/buffer.h"

enum { GP_SPARES = 64 };

// How a recording uses a vector.
enum { GP_HOLD_READ = 1, GP_HOLD_WRITTEN = 2, GP_HOLD_MEASURED = 4, GP_HOLD_MADE = 8 };

typedef struct {
  gp_block *block;
  size_t resizes; // the block's, at the time
  unsigned uses;
} gp_hold;

// All zeros is an empty recording.
typedef struct gp_recording {
  gp_device *device; // NULL while it has no work
  gp_stream *stream; // the last to run the graph
  void *graph;
  gp_command *commands;
  gp_hold *holds;
  size_t command_count, command_bytes, hold_count;
  int64_t launches;
} gp_recording;

// What else is needed while a recording is made.
typedef struct gp_recorder {
  gp_recording *recording;
  // Whether the running code has only interrupted what is being recorded. It may be NULL.
  bool (*is_interrupted)(void *data);
  void *data;
  gp_block *spare[GP_SPARES]; // of vectors that were both made and freed in it, the latest last
  int spare_count;
} gp_recorder;

// The recording that takes the work which is issued now, if any.
static inline gp_recording *gp_active_recording(const gp_context *context) {
  const gp_recorder *recorder = context->watchers.recorder;
  return recorder && !(recorder->is_interrupted && recorder->is_interrupted(recorder->data))
             ? recorder->recording
             : NULL;
}

// Fails with "`what` while recording".
bool gp_refuse_while_recording(const gp_context *context, const char *what);
bool gp_refuse_reading(const gp_context *context);

bool gp_record_command(gp_recording *recording, gp_device *device, gp_command command);
bool gp_record_vector(gp_recording *recording, gp_vector *vector, unsigned uses);

// The commands run one after another, so a temporary vector's memory can serve a later one.
bool gp_keep_as_spare(const gp_vector *vector, gp_block_state state);
bool gp_reuse_spare(gp_recorder *recorder, gp_vector *vector, const gp_device *device, gp_type type,
                    int64_t length);

// Makes the recording ready to replay, once it is no longer the context's.
bool gp_complete_recording(gp_recording *recording);

// While another is being recorded, it becomes part of that.
bool gp_replay(gp_recording *recording, gp_stream *stream);

void gp_free_recording(gp_recording *recording);

#endif
