// reshape, shape, flat, transposed and indices. A reshaped sequence is a slice of all its elements,
// with a shape beside it, so everything that takes a slice takes a shape.
#include "lua/vector/shape.h"

#include <inttypes.h>
#include <string.h>

#include "lua/base/options.h"
#include "lua/vector/sequence.h"
#include "lua/vector/view.h"

static void push_with_shape(lua_State *L, int index, int64_t offset, int64_t length,
                            gp_shape shape) {
  gpl_push_slice(L, index, offset, length);
  gpl_to_sequence(L, -1)->shape = shape;
}

void gpl_push_row(lua_State *L, int index, int64_t position) {
  (void)gpl_measure(L, index, "v");
  gp_shape row = gpl_to_sequence(L, index)->shape;
  if (position < 1 || position > row.extent[0]) {
    lua_pushnil(L);
    return;
  }
  int64_t length = gp_stride_of(&row, 0);
  memmove(row.extent, row.extent + 1, --row.axes * sizeof *row.extent);
  push_with_shape(L, index, (position - 1) * length, length,
                  row.axes > 1 || row.border != GP_BORDER_FAULTS ? row : (gp_shape){0});
}

// Reads the lengths from argument `first` on, and gives the number of elements.
static int64_t read_extents(lua_State *L, int first, gp_shape *shape) {
  static const char *const names[GP_MAX_AXES] = {"rows", "columns", "third length",
                                                 "fourth length"};
  int64_t product = 1; // of the lengths but 0, since a stride must not overflow either
  bool is_empty = false;
  for (*shape = (gp_shape){0};; shape->axes++) {
    int index = first + shape->axes;
    if (shape->axes >= 2 && (lua_isnoneornil(L, index) || lua_istable(L, index))) break;
    if (shape->axes == GP_MAX_AXES) gpl_raise(L, "a shape has at most %d axes", GP_MAX_AXES);
    int64_t extent = shape->extent[shape->axes] = gpl_check_length(L, index, names[shape->axes]);
    if (extent > GP_MAX_LENGTH / product)
      gpl_raise(L, "a shape has at most %" PRId64 " elements", GP_MAX_LENGTH);
    product *= extent > 0 ? extent : 1;
    is_empty |= extent == 0;
  }
  return is_empty ? 0 : product;
}

static void read_border(lua_State *L, int index, gp_shape *shape) {
  const char *name = lua_type(L, index) == LUA_TSTRING ? gpl_check_name(L, index, "border") : "";
  gp_literal number;
  if (strcmp(name, "clamp") == 0 || strcmp(name, "wrap") == 0) {
    shape->border = *name == 'c' ? GP_BORDER_CLAMPS : GP_BORDER_WRAPS;
    return;
  }
  if (!gpl_to_literal(L, index, &number))
    gpl_raise_expected(L, index, "border", "'clamp', 'wrap' or a number");
  gp_type type[GP_MAX_ARGUMENTS];
  for (int k = gpl_find_types(L, 1, "seq", type) - 1; k >= 0; k--)
    (void)gpl_check_element(L, index, type[k], "border", 0);
  shape->border = GP_BORDER_NUMBER;
  shape->border_type = (uint8_t)number.type;
  shape->border_value = number.value;
}

// NumPy also takes the lengths as one tuple, and works out a length of -1.
static void refuse_numpy_forms(lua_State *L) {
  if (lua_istable(L, 2)) {
    gpl_raise_argument(L, "rows",
                       "expected a 64-bit integer, got a table; write the lengths without "
                       "braces, as in v:reshape(2, 3)");
  }
  if (lua_gettop(L) == 2)
    gpl_raise_argument(L, "columns", "a shape has at least two axes; m:flat() has one");
  for (int index = 2; index <= lua_gettop(L); index++) {
    if (gpl_is_number(L, index) && gpl_to_integer(L, index) == -1)
      gpl_raise(L, "a size cannot be negative, and -1 is not worked out; give each length");
  }
}

static int reshape(lua_State *L) {
  int64_t length = gpl_measure(L, 1, "seq");
  gp_shape shape;
  refuse_numpy_forms(L);
  int64_t wanted = read_extents(L, 2, &shape);
  gpl_options options = {0};
  gpl_read_options(L, 2 + shape.axes, GPL_ALLOW(GPL_BORDER), &options);
  if (options.index[GPL_BORDER]) read_border(L, options.index[GPL_BORDER], &shape);
  char extents[GP_SHAPE_TEXT_SIZE];
  if (wanted != length) {
    gpl_raise_argument(L, "seq",
                       "wrong length: the shape %s has %" PRId64 " elements, not %" PRId64,
                       gp_format_shape(&shape, extents), wanted, length);
  }
  push_with_shape(L, 1, 0, length, shape);
  return 1;
}

static int get_shape(lua_State *L) {
  int64_t length = gpl_measure(L, 1, "seq");
  gpl_check_argument_count(L, 1);
  const gp_sequence *sequence = gpl_to_sequence(L, 1);
  int axes = gp_is_shaped(sequence) ? sequence->shape.axes : 1;
  for (int axis = 0; axis < axes; axis++)
    lua_pushinteger(L, axes > 1 ? sequence->shape.extent[axis] : length);
  return axes;
}

static int flat(lua_State *L) {
  int64_t length = gpl_measure(L, 1, "seq");
  gpl_check_argument_count(L, 1);
  if (gpl_to_sequence(L, 1)->shape.axes > 0) gpl_push_slice(L, 1, 0, length);
  return 1;
}

// From 0.
static int check_axis(lua_State *L, int index, const char *argument, int axes) {
  int64_t axis = gpl_check_integer(L, index, argument);
  if (axis < 1 || axis > axes)
    gpl_raise_argument(L, argument, "the shape has the axes 1 to %d, not %" PRId64, axes, axis);
  return (int)axis - 1;
}

int gpl_check_axis_option(lua_State *L, int index, const gp_sequence *sequence) {
  int axes = gp_is_shaped(sequence) ? sequence->shape.axes : 1;
  int64_t axis = gpl_check_integer(L, index, "axis");
  if (axis >= -axes && axis <= axes && axis != 0) return (int)(axis < 0 ? axes + axis : axis - 1);
  if (axes == 1)
    gpl_raise_argument(L, "axis",
                       "the sequence has only the axis 1, not %" PRId64 "; reshape gives it more",
                       axis);
  gpl_raise_argument(L, "axis",
                     "the shape has the axes 1 to %d, or -%d to -1 from the end, not %" PRId64,
                     axes, axes, axis);
}

// internal.axis(seq, axis)
static int find_axis(lua_State *L) {
  lua_pushinteger(L, gpl_check_axis_option(L, 2, gpl_check_sequence(L, 1, "seq")) + 1);
  return 1;
}

static int transposed(lua_State *L) {
  (void)gpl_measure(L, 1, "seq");
  gpl_check_argument_count(L, 3);
  gp_shape source = gpl_to_sequence(L, 1)->shape;
  if (source.axes < 2) gpl_raise_argument(L, "seq", "it has no shape; reshape gives it one");
  gp_view view = {GP_VIEW_TRANSPOSED, 1, .swapped = {source.axes - 2, source.axes - 1}};
  if (lua_gettop(L) > 1) {
    view.swapped[0] = check_axis(L, 2, "a", source.axes);
    view.swapped[1] = check_axis(L, 3, "b", source.axes);
  }
  view.shape = gp_swap_axes(&view, &source);
  gpl_push_view(L, view, 1, 0);
  return 1;
}

static int indices(lua_State *L) {
  gp_view view = {.kind = GP_VIEW_INDICES};
  view.length = read_extents(L, 1, &view.shape);
  view.device = gpl_read_view_device(L, 1 + view.shape.axes);
  gpl_push_view(L, view, 0, 0);
  return 1;
}

const gpl_function gpl_shape_internals[] = {{"axis", find_axis, 0}, {0}};

const gpl_function gpl_shape_constructors[] = {{"indices", indices, 0}, {0}};

const gpl_function gpl_shape_methods[] = {{"reshape", reshape, 0},
                                          {"shape", get_shape, 0},
                                          {"flat", flat, 0},
                                          {"transposed", transposed, 0},
                                          {0}};
