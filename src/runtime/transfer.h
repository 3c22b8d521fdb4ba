// Moves bytes to, from and between vectors, without converting them.
#ifndef GPUPRIM_CORE_TRANSFER_H
#define GPUPRIM_CORE_TRANSFER_H

#include "runtime/vector.h"

bool gp_upload(gp_stream *stream, gp_span to, const void *from);

// Waits, and reports any fault.
bool gp_download(gp_stream *stream, gp_span from, void *to);

// Likewise, for a span on the CPU that the caller then reads where it is.
bool gp_ready_for_host(gp_span span);

// Makes a vector on the CPU, which must not be read before the stream has come this far. It never
// waits.
bool gp_start_download(gp_stream *stream, gp_vector *landing, gp_span from);

// From the stream's GPU to as many neighbouring elements of that type on the CPU. It never waits;
// the CPU's next use of `to` does.
bool gp_queue_download(gp_stream *stream, gp_span to, gp_span from);

// Both are on the stream's device, of one type and length, and do not overlap.
bool gp_copy_bytes(gp_stream *stream, gp_span to, gp_span from);

// The same, but `from` may be on any device.
bool gp_copy_from_any_device(gp_stream *stream, gp_span to, gp_span from);

// Makes a new vector on the stream's device from elements on any device.
bool gp_clone(gp_stream *stream, gp_vector *clone, gp_span from);

bool gp_clear(gp_stream *stream, gp_span span);

// Where the host can read an element (index from 0) without waiting or downloading. NULL if it
// cannot, and wherever reading would fail or the sequence is a view.
const void *gp_peek_element(const gp_sequence *sequence, int64_t index);

// Indices are from 0, and inside the vector.
bool gp_read_element(gp_vector *vector, int64_t index, gp_literal *element);
bool gp_write_element(gp_stream *stream, gp_vector *vector, int64_t index, gp_value value);

#endif
