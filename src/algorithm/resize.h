// Changes of a vector's length. After a failure its length and elements are as they were.
#ifndef GPUPRIM_CORE_RESIZE_H
#define GPUPRIM_CORE_RESIZE_H

#include "runtime/vector.h"

// New elements get `*tail`; with NULL they are left as they are.
bool gp_resize(gp_vector *vector, gp_stream *stream, int64_t length, const gp_value *tail);

bool gp_append_value(gp_vector *vector, gp_stream *stream, gp_value value);
bool gp_append_bytes(gp_vector *vector, gp_stream *stream, const void *elements, int64_t count);
bool gp_append_span(gp_vector *vector, gp_stream *stream, gp_span elements);

#endif
