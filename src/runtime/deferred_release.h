// A parting calls a deleter once a stream's work so far is done, without waiting for that now.
#ifndef GPUPRIM_CORE_PARTING_H
#define GPUPRIM_CORE_PARTING_H

#include "runtime/stream.h"

void gp_part_with(gp_stream *stream, gp_deleter deleter);

// These call the lenders: those that are due, or after waiting all.
void gp_poll_partings(gp_context *context);
void gp_finish_partings(gp_context *context);

// This calls none, so it is safe in the middle of other work.
bool gp_wait_for_partings(const gp_device *device);

#endif
