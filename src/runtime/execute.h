// Hands a command to its device's back end.
#ifndef GPUPRIM_RUNTIME_EXECUTE_H
#define GPUPRIM_RUNTIME_EXECUTE_H

#include "runtime/context.h"

// It runs even while a recording is being made; gp_issue is the one that records. On the CPU the
// work is done on return, and a fault in it is reported at once.
bool gp_execute(gp_stream *stream, const gp_command *command);

#endif
