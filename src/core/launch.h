// Runs the program that a builder holds.
#ifndef GPUPRIM_CORE_LAUNCH_H
#define GPUPRIM_CORE_LAUNCH_H

#include "core/builder.h"

// builder->output must be set. Inputs that an output would overwrite too early are copied first.
bool gp_launch(gp_builder *builder, gp_stream *stream, int64_t length, const char *caller);

#endif
