// Changes a vector's length. After a failure its length and elements are as
// they were.
#ifndef GPUPRIM_ALGORITHM_RESIZE_H
#define GPUPRIM_ALGORITHM_RESIZE_H

#include "compile/builder.h"

// New elements get `*tail`; with NULL they are left uninitialized.
bool gp_resize(gp_builder *builder, gp_stream *stream, gp_vector *vector, int64_t length,
               const gp_value *tail);

bool gp_append_value(gp_stream *stream, gp_vector *vector, gp_value value);
bool gp_append_bytes(gp_stream *stream, gp_vector *vector, const void *elements, int64_t count);
bool gp_append_span(gp_builder *builder, gp_stream *stream, gp_vector *vector, gp_span elements);

#endif
