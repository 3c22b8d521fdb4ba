// New elements are written beyond the length first, and the length changes only
// if that succeeds.
#include "algorithm/resize.h"

#include "algorithm/map.h"
#include "runtime/element.h"
#include "runtime/transfer.h"

static gp_span tail_of(gp_vector *vector, int64_t count) {
  return (gp_span){vector, vector->length, count, 0};
}

static bool make_room_for(gp_vector *vector, gp_stream *stream, int64_t count) {
  return gp_make_room(vector, stream, vector->length + count);
}

static bool grow(gp_vector *vector, int64_t count) {
  vector->length += count;
  if (vector->buffer && count != 0) vector->buffer->resizes++;
  return true;
}

bool gp_resize(gp_builder *builder, gp_stream *stream, gp_vector *vector, int64_t length,
               const gp_value *tail) {
  int64_t count = length - vector->length;
  return gp_make_room(vector, stream, length) &&
         (count <= 0 || !tail || gp_fill(builder, stream, tail_of(vector, count), *tail)) &&
         grow(vector, count);
}

bool gp_append_value(gp_stream *stream, gp_vector *vector, gp_value value) {
  return make_room_for(vector, stream, 1) &&
         gp_write_element(stream, vector, vector->length, value) && grow(vector, 1);
}

bool gp_append_bytes(gp_stream *stream, gp_vector *vector, const void *elements, int64_t count) {
  return make_room_for(vector, stream, count) &&
         gp_upload(stream, tail_of(vector, count), elements) && grow(vector, count);
}

bool gp_append_span(gp_builder *builder, gp_stream *stream, gp_vector *vector, gp_span elements) {
  int64_t count = elements.length;
  return make_room_for(vector, stream, count) &&
         gp_copy(builder, stream, tail_of(vector, count), elements) && grow(vector, count);
}
