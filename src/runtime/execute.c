// Calls the back end's function for each kind of command, and counts the launches.
#include "runtime/execute.h"

#include "runtime/faults.h"
#include "runtime/wait.h"

static bool dispatch(gp_stream *stream, const gp_command *command) {
  const gp_backend *backend = stream->device->backend;
  gp_workspace workspace = {command->to, command->bytes};
  switch (command->kind) {
  case GP_CLEAR: return backend->clear(stream, command->to, command->bytes);
  case GP_WRITE_VALUE:
    return backend->write_value(stream, command->to, command->value, command->bytes);
  case GP_COPY: return backend->copy(stream, command->to, command->from, command->bytes);
  case GP_RUN: return backend->run(stream, command->job);
  default: return backend->run_precompiled(stream, command, &workspace);
  }
}

// A precompiled job takes several kernels, a value may be written in two halves, and a kernel that
// can be stopped has a flag cleared.
static bool prepare_queue(gp_stream *stream, const gp_command *command) {
  enum { PRECOMPILED_ENTRIES = 24 };
  if (command->kind == GP_RUN && gp_can_be_stopped(command->job))
    return gp_recover_from_interrupt(stream->device) && gp_make_room_in_queue(stream, 2);
  if (gp_is_precompiled(command)) return gp_make_room_in_queue(stream, PRECOMPILED_ENTRIES);
  return gp_make_room_in_queue(stream, command->kind == GP_WRITE_VALUE ? 2 : 1);
}

bool gp_execute(gp_stream *stream, const gp_command *command) {
  gp_device *device = stream->device;
  if ((!gp_is_cpu(device) && !prepare_queue(stream, command)) || !dispatch(stream, command))
    return false;
  device->context->stats.launches += gp_is_launch(command);
  return true;
}
