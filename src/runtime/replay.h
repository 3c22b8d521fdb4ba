// Runs a recording: on a GPU as one graph, and on the CPU command by command. The graph is built
// from the finished list of commands, so no CUDA capture is open while Lua runs.
#ifndef GPUPRIM_RUNTIME_REPLAY_H
#define GPUPRIM_RUNTIME_REPLAY_H

#include "runtime/recording.h"

// Makes a recording ready to replay. It must no longer be the context's active one.
bool gp_complete_recording(gp_recording *recording);

// While another recording is active, this one becomes part of that.
bool gp_replay(gp_recording *recording, gp_stream *stream);

#endif
