// The constructors of vectors, and the methods resize, reserve, shrink_to_fit, capacity and append.
#include "lua/vector/storage.h"

#include "algorithm/map.h"
#include "algorithm/resize.h"
#include "base/types.h"
#include "compile/view.h"
#include "lua/algorithm/call.h"
#include "lua/algorithm/copy.h"
#include "lua/base/options.h"
#include "lua/base/values.h"
#include "lua/vector/lists.h"
#include "lua/vector/sequence.h"
#include "lua/vector/tables.h"
#include "runtime/interop/npy.h"
#include "runtime/lifecycle.h"
#include "runtime/span.h"
#include "runtime/vector.h"

#define UNINITIALIZED "gpuprim.uninitialized"

static int name_uninitialized(lua_State *L) {
  lua_pushliteral(L, "gp.uninitialized");
  return 1;
}

void gpl_push_uninitialized(lua_State *L) {
  gpl_new_class(L, GPL_CLASS_UNINITIALIZED, UNINITIALIZED,
                (const gpl_function[]){{"__tostring", name_uninitialized, 0}, {0}});
  lua_pop(L, 1);
  gpl_new_object(L, gpl_find_state(L), GPL_CLASS_UNINITIALIZED, 1, 0);
}

// The index of the options, which follow an optional value at `index` or take its place.
static int options_after_value(lua_State *L, int index) {
  return lua_istable(L, index) ? index : index + 1;
}

// Reads the optional value for new elements into `value`, and returns that, or NULL to leave them
// uninitialized. By default they are zero, unless the vector was created uninitialized.
static const gp_value *check_fill_value(lua_State *L, int index, gp_type type,
                                        bool is_uninitialized, gp_value *value) {
  *value = (gp_value){0};
  if (lua_isnil(L, index) || lua_istable(L, index)) return is_uninitialized ? NULL : value;
  if (gpl_to_object(L, gpl_state_of(L), index, GPL_CLASS_UNINITIALIZED)) return NULL;
  *value = gpl_check_element(L, index, type, "value", 0);
  return value;
}

static int from_list(lua_State *L, int index, gp_type type) {
  gpl_call call = gpl_begin_device_call(L, index + 1);
  gpl_upload_list(L, index, type, "elements", call.stream);
  return gpl_return(L, &call, 1, NULL);
}

static int new_vector(lua_State *L) {
  if (lua_istable(L, 1) && lua_type(L, 2) == LUA_TSTRING)
    gpl_raise(L, "the type comes first, as in gp.vector('f32', { 1, 2 })");
  if (lua_istable(L, 1)) return from_list(L, 1, GP_NO_TYPE);
  if (lua_type(L, 1) != LUA_TSTRING) gpl_raise_expected(L, 1, "type", "a type's name or a list");
  gp_type type = gpl_check_type(L, 1, "type");
  if (lua_istable(L, 2)) return from_list(L, 2, type);
  if (!gpl_is_number(L, 2)) gpl_raise_expected(L, 2, "n", "a length or a table of elements");
  int64_t length = gpl_check_length(L, 2, "n");
  gpl_call call = gpl_begin_device_call(L, options_after_value(L, 3));
  gp_value value;
  const gp_value *fill = check_fill_value(L, 3, type, false, &value);
  gp_vector *vector = gpl_new_vector(L)->vector;
  GPL_TRY(L, fill ? gp_new_vector(vector, call.stream, type, length) &&
                        gp_free_unless(gp_fill(call.builder, call.stream, gp_whole(vector), *fill),
                                       vector)
                  : gp_new_persistent_vector(vector, call.stream, type, length));
  vector->uninitialized = !fill;
  return gpl_return(L, &call, 1, NULL);
}

// Pushes a buffer with the array's elements as a vector has them.
static const char *push_converted(lua_State *L, const gp_npy_array *array) {
  enum { PIECE = 1 << 20 };
  char *elements = gpl_new_buffer(L, array->type, array->length);
  for (int64_t first = 0; first < array->length; first += PIECE) {
    gpl_poll_before_piece(L, first);
    gp_convert_npy(array, first, array->length - first < PIECE ? array->length - first : PIECE,
                   elements);
  }
  return elements;
}

static void push_array(lua_State *L, gp_stream *stream, const gp_npy_array *array) {
  const char *elements =
      gp_npy_needs_conversion(array) ? push_converted(L, array) : array->elements;
  gpl_push_vector_of(L, stream, array->type, elements, array->length);
  gp_shape shape = {.axes = (uint8_t)array->axes};
  memcpy(shape.extent, array->extent, sizeof shape.extent);
  gpl_give_shape(L, 1, &shape);
}

static int from_bytes(lua_State *L) {
  gp_type type = gpl_check_type(L, 1, "type");
  if (lua_type(L, 2) != LUA_TSTRING) gpl_raise_expected(L, 2, "bytes", "a string");
  size_t size;
  const char *bytes = lua_tolstring(L, 2, &size);
  if (size % gp_type_size(type) != 0) {
    gpl_raise_argument(L, "bytes", "wrong length: %zu is not a multiple of %zu, the size of %s",
                       size, gp_type_size(type), gp_type_name(type));
  }
  gpl_call call = gpl_begin_device_call(L, 3);
  int64_t length = (int64_t)(size / gp_type_size(type));
  push_array(L, call.stream, &(gp_npy_array){type, .length = length, .elements = bytes});
  return gpl_return(L, &call, 1, NULL);
}

static int from_npy(lua_State *L) {
  if (lua_type(L, 1) != LUA_TSTRING)
    gpl_raise_expected(L, 1, "s", "a string, as file:read('*a') gives");
  size_t size;
  const char *file = lua_tolstring(L, 1, &size);
  gp_npy_array array;
  GPL_TRY(L, gp_read_npy(file, size, &array) || gp_blame("s"));
  gpl_call call = gpl_begin_device_call(L, 2);
  push_array(L, call.stream, &array);
  return gpl_return(L, &call, 1, NULL);
}

// Argument 1, which must be a vector and no slice. Callers repeat this check inside GPL_TRY, since
// a finalizer may have freed the vector between attempts.
static gp_vector *check_whole(lua_State *L) {
  const gp_sequence *sequence = gpl_check_sequence(L, 1, "v");
  if (sequence->is_slice) gpl_raise_argument(L, "v", "expected a whole vector, got a slice");
  if (gp_is_shaped(sequence))
    gpl_raise_argument(L, "v", "its shape fixes its length; v:flat():clone() has none");
  gp_span span;
  GPL_TRY(L, gp_resolve(sequence, &span) || gp_blame("v"));
  return span.vector;
}

static gp_vector *check_resizable(lua_State *L) {
  gp_vector *vector = check_whole(L);
  gp_poll_releases(gp_device_of(vector)->context);
  if (!gp_check_resizable(vector)) gpl_raise_last(L);
  return vector;
}

static int return_self(lua_State *L) {
  lua_settop(L, 1);
  return 1;
}

static int resize(lua_State *L) {
  const gp_vector *vector = check_whole(L);
  int64_t length = gpl_check_length(L, 2, "n");
  gpl_call call = gpl_begin_call(L, 1, "v", options_after_value(L, 3), 0);
  gp_value value;
  const gp_value *fill = check_fill_value(L, 3, vector->type, vector->uninitialized, &value);
  gpl_pace_collector(L);
  GPL_TRY(L, gp_resize(gpl_builder(L), call.stream, check_resizable(L), length, fill));
  return return_self(L);
}

static bool grow_to(gp_vector *vector, gp_stream *stream, int64_t capacity) {
  return capacity <= vector->capacity || gp_set_capacity(vector, stream, capacity);
}

static int reserve(lua_State *L) {
  gpl_call call = gpl_begin_call(L, 1, "v", 3, 0);
  int64_t capacity = gpl_check_length(L, 2, "n");
  gpl_pace_collector(L);
  GPL_TRY(L, grow_to(check_resizable(L), call.stream, capacity));
  return return_self(L);
}

static int shrink_to_fit(lua_State *L) {
  gpl_call call = gpl_begin_call(L, 1, "v", 2, 0);
  GPL_TRY(L, gp_set_capacity(check_resizable(L), call.stream, check_whole(L)->length));
  return return_self(L);
}

static int capacity(lua_State *L) {
  lua_pushinteger(L, check_whole(L)->capacity);
  return 1;
}

static void append_value(lua_State *L, gp_vector *vector, gp_stream *stream) {
  gp_value value = gpl_check_element(L, 2, vector->type, "value", 0);
  if (vector->length < vector->capacity) { // the fast path, which allocates nothing
    gpl_state *state = gpl_state_of(L);
    if (GPL_WATCH(L, state, gp_append_value(stream, vector, value))) return;
    gpl_recover(L, 1);
  }
  gpl_pace_collector(L);
  GPL_TRY(L, gp_append_value(stream, check_resizable(L), value));
}

static void append_table(lua_State *L, gp_type type, gp_stream *stream) {
  gpl_pace_collector(L);
  gpl_table table = gpl_check_table(L, 2, type, "value");
  const char *elements = gpl_pack_table(L, &table);
  GPL_TRY(L, gp_append_bytes(stream, check_resizable(L), elements, table.length));
}

static void append_sequence(lua_State *L, gp_stream *stream) {
  int64_t length;
  gpl_pace_collector(L);
  gpl_check_one_part(L, 2, "value");
  GPL_TRY(L, gp_measure_on(stream->device, gpl_to_sequence(L, 2), "value", &length));
  (void)gpl_push_materialized(L, 2, "value", stream);
  GPL_TRY(L, gp_append_span(gpl_builder(L), stream, check_resizable(L),
                            gpl_check_span(L, -1, "value")));
}

static int append(lua_State *L) {
  gp_vector *vector = check_resizable(L);
  gpl_call call = gpl_read_call_options(L, 3, GPL_ALLOW(GPL_STREAM));
  gpl_choose_stream(L, &call, gp_device_of(vector));
  int type = lua_type(L, 2);
  if (type == LUA_TTABLE) {
    append_table(L, vector->type, call.stream);
  } else if (type == LUA_TUSERDATA && gpl_to_sequence(L, 2)) {
    append_sequence(L, call.stream);
  } else {
    append_value(L, vector, call.stream);
  }
  lua_pushvalue(L, 1);
  return 1;
}

const gpl_function gpl_constructors[] = {
    {"vector", new_vector, 0}, {"frombytes", from_bytes, 0}, {"fromnpy", from_npy, 0}, {0}};

const gpl_function gpl_storage_methods[] = {
    {"resize", resize, 0},     {"reserve", reserve, 0}, {"shrink_to_fit", shrink_to_fit, 0},
    {"capacity", capacity, 0}, {"append", append, 0},   {0},
};
