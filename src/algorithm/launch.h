// Runs the program that a builder holds.
#ifndef GPUPRIM_CORE_LAUNCH_H
#define GPUPRIM_CORE_LAUNCH_H

#include "compile/builder.h"

// builder->output must be set. Where an output would overwrite an input too early, the smaller
// side goes through a copy.
bool gp_launch(gp_builder *builder, gp_stream *stream, int64_t length, const char *caller);

#endif
