// Creates and releases the objects of vectors, slices and views, and has the methods slice, free,
// type and device.
#include "lua/vector/sequence.h"

#include <inttypes.h>

#include "base/types.h"
#include "compile/expansion.h"
#include "lua/base/values.h"
#include "runtime/devices.h"
#include "runtime/span.h"
#include "runtime/transfer.h"
#include "runtime/vector.h"

// The object of a vector. That of a slice is a gp_sequence alone, with the vector's object as its
// user value.
typedef struct {
  gp_sequence sequence;
  gp_vector own;
  bool has_table_for_slices; // see gpl_share_owner
} vector_object;

// The object of a view. Its user values are its sources, and then its operator.
typedef struct {
  gp_sequence sequence;
  gp_view view;
  const gp_sequence *source[];
} view_object;

gp_sequence *gpl_new_vector(lua_State *L) {
  gpl_pace_collector(L);
  vector_object *made = gpl_new_object(L, gpl_state_of(L), GPL_CLASS_SEQUENCE, sizeof *made, 0);
  made->sequence.vector = &made->own;
  return &made->sequence;
}

void gpl_push_vector_of(lua_State *L, gp_stream *stream, gp_type type, const void *elements,
                        int64_t count) {
  gp_vector *vector = gpl_new_vector(L)->vector;
  GPL_TRY(L, gp_new_vector(vector, stream, type, count) &&
                 gp_free_unless(gp_upload(stream, gp_whole(vector), elements), vector));
}

void gpl_push_view(lua_State *L, gp_view view, int first, int op) {
  int count = view.source_count;
  view_object *made =
      gpl_new_object(L, gpl_state_of(L), GPL_CLASS_VIEW,
                     sizeof *made + (size_t)count * sizeof(gp_sequence *), count + (op != 0));
  for (int k = 0; k < count; k++) made->source[k] = gpl_check_sequence(L, first + k, "seq");
  gpl_set_user_values(L, first, count, op);
  made->view = view;
  made->view.source = made->source;
  GPL_TRY(L, gp_complete_view(&made->view));
  made->sequence.view = &made->view;
  made->sequence.shape = made->view.shape;
}

int64_t gpl_length_of(lua_State *L, const gp_sequence *sequence, const char *argument) {
  int64_t length;
  GPL_TRY(L, gp_measure(sequence, &length) || gp_blame(argument));
  if (length == GP_ANY_LENGTH)
    gpl_raise_argument(L, argument, "gp.discard has no elements; it only serves in 'out'");
  return length;
}

int64_t gpl_measure(lua_State *L, int index, const char *argument) {
  return gpl_length_of(L, gpl_check_sequence(L, index, argument), argument);
}

const gp_sequence *gpl_check_input(lua_State *L, int index, const char *argument) {
  const gp_sequence *sequence = gpl_check_sequence(L, index, argument);
  (void)gpl_length_of(L, sequence, argument);
  return sequence;
}

void gpl_check_one_part(lua_State *L, int index, const char *argument) {
  int count = gp_part_count(gpl_check_sequence(L, index, argument));
  if (count != 1)
    gpl_raise_argument(L, argument, "expected single values, got tuples of %d", count);
}

int gpl_find_types(lua_State *L, int index, const char *argument, gp_type *type) {
  const gp_sequence *sequence = gpl_check_input(L, index, argument);
  GPL_TRY(L, gp_find_types(gpl_builder(L), sequence, type) || gp_blame(argument));
  return gp_part_count(sequence);
}

gp_span gpl_check_span(lua_State *L, int index, const char *argument) {
  const gp_sequence *sequence = gpl_check_sequence(L, index, argument);
  gp_span span;
  GPL_TRY(L, gp_resolve(sequence, &span) || gp_blame(argument));
  return span;
}

// `source` is the index of the vector's object, unless the slice has no vector, as when freed.
static void push_stored_slice(lua_State *L, int source, gp_sequence slice) {
  bool shares = GPL_HAS_ENVIRONMENTS && slice.vector;
  gp_sequence *made = gpl_new_object(L, gpl_state_of(L), GPL_CLASS_VIEW, sizeof *made, !shares);
  *made = slice;
  if (shares) {
    vector_object *owner = lua_touserdata(L, source);
    gpl_share_owner(L, source, &owner->has_table_for_slices);
  } else {
    gpl_set_user_values(L, source, 1, 0);
  }
}

// A slice of a slice refers directly to the underlying sequence, so repeated slicing
// builds no chain.
void gpl_push_slice(lua_State *L, int index, int64_t offset, int64_t length) {
  const gp_sequence *whole = gpl_check_sequence(L, index, "v");
  if (whole->is_slice || (whole->view && whole->view->kind == GP_VIEW_WINDOW)) {
    offset += whole->view ? whole->view->offset : whole->offset;
    gpl_get_user_value(L, index, 1);
  } else {
    lua_pushvalue(L, index);
  }
  int source = lua_gettop(L);
  if (whole->view) {
    gpl_push_view(
        L, (gp_view){.kind = GP_VIEW_WINDOW, .source_count = 1, .offset = offset, .length = length},
        source, 0);
  } else {
    push_stored_slice(L, source, (gp_sequence){whole->vector, true, offset, .length = length});
  }
  lua_remove(L, source);
}

void gpl_check_same_shape(lua_State *L) {
  gp_shape common = {0};
  for (int index = 1; index <= 2; index++) {
    const gp_sequence *sequence = gpl_to_sequence(L, index);
    if (sequence && !gp_join_shapes(&common, sequence)) gpl_raise_last(L);
  }
}

void gpl_give_shape(lua_State *L, int count, const gp_shape *shape) {
  for (int k = 1; shape->axes > 1 && k <= count; k++)
    ((gp_sequence *)lua_touserdata(L, -k))->shape = *shape;
}

static int slice(lua_State *L) {
  int64_t length = gpl_measure(L, 1, "v");
  gpl_check_argument_count(L, 3);
  int64_t i = gpl_check_integer(L, 2, "i"),
          j = lua_isnoneornil(L, 3) ? length : gpl_check_integer(L, 3, "j");
  int64_t first = i < 0 ? length + 1 + i : i, last = j < 0 ? length + 1 + j : j;
  if (first < 1 || last > length || last < first - 1) {
    gpl_raise(L, "the range %" PRId64 "..%" PRId64 " is outside 1..%" PRId64 " or runs backwards",
              i, j, length);
  }
  gpl_push_slice(L, 1, first - 1, last - first + 1);
  return 1;
}

// The mode of `release` as __gc. A recording that uses a vector goes on working when the vector is
// collected, but not when it is freed.
enum { IS_COLLECTED = 1 };

// free, __close and __gc. A slice or a view only lets go of its sources.
static int release(lua_State *L) {
  if (gpl_postpone_finalizer(L)) return 0;
  gp_sequence *sequence = gpl_check_sequence(L, 1, "v");
  if (sequence->view && sequence->view->kind == GP_VIEW_DISCARD)
    return 0; // gp.discard stays usable
  if (sequence->vector && !sequence->is_slice) {
    (gpl_mode(L) == IS_COLLECTED ? gp_drop_vector : gp_free_vector)(sequence->vector);
  } else {
    *sequence = (gp_sequence){0};
  }
  return 0;
}

static int length(lua_State *L) {
  const gp_sequence *sequence = gpl_check_sequence(L, 1, "v");
  int64_t elements = gpl_length_of(L, sequence, "v");
  lua_pushinteger(L, gp_is_shaped(sequence) ? sequence->shape.extent[0] : elements);
  return 1;
}

static int types(lua_State *L) {
  gp_type type[GP_MAX_ARGUMENTS];
  int count = gpl_find_types(L, 1, "v", type);
  luaL_checkstack(L, count, NULL);
  for (int k = 0; k < count; k++) lua_pushstring(L, gp_type_name(type[k]));
  return count;
}

static int device(lua_State *L) {
  gp_device *own = gp_device_of_sequence(gpl_check_input(L, 1, "v"));
  GPL_TRY(L, own || gp_default_device(gpl_context(L), &own));
  lua_pushstring(L, own->name);
  return 1;
}

// A finalizer would cost a call, and keep the view's sources and operator for one more collection.
// LuaJIT compares two objects only if their metamethods are the same closure, so these are copied.
void gpl_open_view_class(lua_State *L) {
  int vectors = lua_gettop(L), views = vectors + 1;
  gpl_new_class(L, GPL_CLASS_VIEW, GPL_SEQUENCE, (const gpl_function[]){{0}});
  for (lua_pushnil(L); lua_next(L, vectors); lua_settop(L, views + 1)) {
    const char *name = lua_tostring(L, -2);
    if (strcmp(name, "__gc") != 0) lua_setfield(L, views, name);
  }
  lua_pop(L, 1);
}

const gpl_function gpl_sequence_methods[] = {
    {"slice", slice, 0}, {"free", release, 0}, {"type", types, 0}, {"device", device, 0}, {0}};

const gpl_function gpl_sequence_metamethods[] = {
    {"__len", length, 0}, {"__gc", release, IS_COLLECTED}, {"__close", release, 0}, {0}};
