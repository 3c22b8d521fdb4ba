// The algorithms that treat each element on its own.
#ifndef GPUPRIM_CORE_MAP_H
#define GPUPRIM_CORE_MAP_H

#include "algorithm/operands.h"

bool gp_transform(const gp_request *request);

// Swaps the first input with the front of the second.
bool gp_swap_ranges(const gp_request *request);

// `span` is on the stream's device, and may lie between its vector's length and capacity.
bool gp_fill(gp_stream *stream, gp_span span, gp_value value);

// Copies neighbouring elements on any device, casting if need be, to as many on the stream's.
bool gp_copy(gp_stream *stream, gp_span to, gp_span from);

// As gp_upload, also to a strided span.
bool gp_upload_strided(gp_stream *stream, gp_span to, const void *from);

#endif
