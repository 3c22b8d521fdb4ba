// The algorithms that treat each element on its own: transform, swap,
// fill and copy.
#ifndef GPUPRIM_ALGORITHM_MAP_H
#define GPUPRIM_ALGORITHM_MAP_H

#include "algorithm/operands.h"

typedef struct {
  gp_call call;
  gp_source source;
  gp_destination destination;
} gp_transform_request;

bool gp_transform(const gp_transform_request *request);

// Swaps `a` with the front of `b`.
bool gp_swap_ranges(const gp_call *call, gp_argument a, gp_argument b);

// `span` is on the stream's device, and may lie between its vector's length and capacity.
bool gp_fill(gp_builder *builder, gp_stream *stream, gp_span span, gp_value value);

// Copies contiguous elements from any device to the stream's, casting if need be.
bool gp_copy(gp_builder *builder, gp_stream *stream, gp_span to, gp_span from);

// As gp_upload, but the span may be strided.
bool gp_upload_strided(gp_builder *builder, gp_stream *stream, gp_span to, const void *from);

#endif
