// The algorithms that treat each element on its own.
#ifndef GPUPRIM_CORE_MAP_H
#define GPUPRIM_CORE_MAP_H

#include "core/request.h"

bool gp_transform(const gp_request *request);

// Swaps the first input with the front of the second.
bool gp_swap_ranges(const gp_request *request);

// `span` is on the stream's device, and may lie between its vector's length and capacity.
bool gp_fill(gp_stream *stream, gp_span span, gp_value value);

// Copies, casting if need be, from any device to a span of the same length on the stream's.
bool gp_copy(gp_stream *stream, gp_span to, gp_span from);

// Computes an operator that reads no placeholder: on the device of the vectors it reads, if any.
bool gp_evaluate(gp_context *context, const gp_expr *expr, gp_literal *result);

#endif
