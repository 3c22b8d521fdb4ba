// Moves bytes to, from and between contiguous spans, without converting them.
#ifndef GPUPRIM_RUNTIME_TRANSFER_H
#define GPUPRIM_RUNTIME_TRANSFER_H

#include "runtime/span.h"

bool gp_upload(gp_stream *stream, gp_span to, const void *from);

// Waits, and reports any fault of the launches that wrote the elements.
bool gp_download(gp_stream *stream, gp_span from, void *to);

// Likewise, for a span on the CPU that the caller then reads where it is.
bool gp_ready_for_host(gp_span span);

// Makes a new vector on the CPU with the elements, and never waits. It must not be read before the
// stream has come this far.
bool gp_start_download(gp_stream *stream, gp_vector *copy, gp_span from);

// From the stream's GPU to a span of that type and length on the CPU. It never waits; the CPU's
// next use of `to` does.
bool gp_queue_download(gp_stream *stream, gp_span to, gp_span from);

// Both are on the stream's device, of one type and length, and do not overlap.
bool gp_copy_bytes(gp_stream *stream, gp_span to, gp_span from);

// The same, but `from` may be on any device.
bool gp_copy_from_any_device(gp_stream *stream, gp_span to, gp_span from);

// Makes a new vector on the stream's device from elements on any device.
bool gp_clone(gp_stream *stream, gp_vector *clone, gp_span from);

bool gp_clear(gp_stream *stream, gp_span span);

#endif
