// Finds the shape and the type of nested lists, and packs their rows. A list's first element says
// whether it is nested, and the first row along each axis gives that axis its length.
#include "lua/vector/lists.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/types.h"
#include "lua/base/values.h"
#include "lua/vector/sequence.h"
#include "lua/vector/tables.h"

enum { ELEMENTS_BETWEEN_POLLS = 1 << 12, LONGEST_ARGUMENT = 16 };

// A list, and where a walk over its rows is.
typedef struct {
  const char *argument;
  gp_shape shape;
  int64_t length;
  gp_type type;
  int64_t visited;                                  // tables so far
  char *next;                                       // where the next row is packed
  char path[LONGEST_ARGUMENT + GP_SHAPE_TEXT_SIZE]; // the row's name in errors, as "elements[2]"
} nested_list;

typedef void row_visitor(lua_State *L, nested_list *list, const gpl_table *row);

static int push_item(lua_State *L, const gpl_table *table, int64_t position) {
  if (table->is_proxy) {
    gpl_get_at(L, table->index, position);
    return lua_type(L, -1);
  }
  return gpl_raw_get_at(L, table->index, position);
}

static void add_axis(lua_State *L, nested_list *list, int64_t extent) {
  if (list->shape.axes == GP_MAX_AXES) {
    gpl_raise_argument(L, list->argument,
                       "the lists are nested too deeply: a shape has at most %d axes", GP_MAX_AXES);
  }
  if (list->shape.axes > 0 && extent > GP_MAX_LENGTH / list->length)
    gpl_raise_argument(L, list->argument, "a shape has at most %" PRId64 " elements",
                       GP_MAX_LENGTH);
  list->shape.extent[list->shape.axes++] = extent;
  list->length *= extent;
}

// Follows the first elements down from the table `outer`, and returns the type that the innermost
// suggests.
static gp_type find_shape(lua_State *L, nested_list *list, gpl_table outer) {
  int top = lua_gettop(L);
  add_axis(L, list, outer.length);
  while (outer.length > 0 && push_item(L, &outer, 1) == LUA_TTABLE) {
    outer = gpl_check_table(L, lua_gettop(L), GP_NO_TYPE, list->argument);
    add_axis(L, list, outer.length);
  }
  gp_literal first = {.type = GP_F64};
  if (outer.length > 0) (void)gpl_to_literal(L, -1, &first);
  lua_settop(L, top);
  return first.type;
}

// Calls `visit` for each innermost list within `table`, whose name is the first `named` bytes of
// the path.
static void visit_rows(lua_State *L, nested_list *list, gpl_table table, int axis, size_t named,
                       row_visitor *visit) {
  table.type = list->type;
  table.preceding = list->visited++;
  if (axis + 1 == list->shape.axes) {
    visit(L, list, &table);
    return;
  }
  gpl_check_no_holes(L, &table);
  int64_t expected = list->shape.extent[axis + 1];
  for (int64_t position = 1; position <= table.length; position++, lua_pop(L, 1)) {
    gpl_poll_before_piece(L, list->visited);
    size_t added =
        (size_t)snprintf(list->path + named, sizeof list->path - named, "[%" PRId64 "]", position);
    if (push_item(L, &table, position) != LUA_TTABLE)
      gpl_raise_expected(L, -1, list->path, "a list, like the first row");
    gpl_table row = gpl_check_table(L, lua_gettop(L), list->type, list->path);
    if (row.length != expected) {
      gpl_raise_argument(L, list->path,
                         "its length is %" PRId64 ", but the first row's is %" PRId64, row.length,
                         expected);
    }
    visit_rows(L, list, row, axis + 1, named + added, visit);
  }
}

// For a list that starts with an integer. A value that is no number is refused when it is packed.
static void widen_type(lua_State *L, nested_list *list, const gpl_table *row) {
  for (int64_t position = 1; position <= row->length && list->type != GP_F64; position++) {
    if (position % ELEMENTS_BETWEEN_POLLS == 0) gpl_poll_before_piece(L, position);
    gpl_number number = gpl_read_number(L, -1, push_item(L, row, position));
    if (number.kind == GPL_FLOAT) list->type = GP_F64;
    if (number.kind == GPL_LARGE_UNSIGNED) list->type = GP_U64;
    lua_pop(L, 1);
    if (number.kind == GPL_NO_NUMBER) return;
  }
}

static void pack_row(lua_State *L, nested_list *list, const gpl_table *row) {
  gpl_pack_table_into(L, row, list->next);
  list->next += gp_bytes_of(list->type, row->length);
}

static void upload_surveyed(lua_State *L, gpl_table table, gp_stream *stream) {
  nested_list list = {.length = 1, .argument = table.argument};
  const size_t named = (size_t)snprintf(list.path, LONGEST_ARGUMENT + 1, "%s", table.argument);
  luaL_checkstack(L, GP_MAX_AXES + LUA_MINSTACK, NULL);
  gpl_poll_before_piece(L, 0);
  gp_type suggested = find_shape(L, &list, table);
  list.type = table.type == GP_NO_TYPE ? suggested : table.type;
  // Allocating comes before any walk, since a proxy or a few tables can stand for more elements
  // than memory holds. Widening keeps the size of the type.
  char *elements =
      list.shape.axes > 1 || table.is_proxy ? gpl_new_buffer(L, list.type, list.length) : NULL;
  if (table.type == GP_NO_TYPE && list.type == GP_I64)
    visit_rows(L, &list, table, 0, named, widen_type);
  if (!elements) {
    table.type = list.type;
    gpl_upload_table(L, &table, stream);
    return;
  }
  list.next = elements;
  visit_rows(L, &list, table, 0, named, pack_row);
  gpl_push_vector_of(L, stream, list.type, elements, list.length);
  gpl_give_shape(L, 1, &list.shape);
}

// A proxy with a type is taken to be flat, so that its __index runs just once for each element.
void gpl_upload_list(lua_State *L, int index, gp_type type, const char *argument,
                     gp_stream *stream) {
  gpl_table table = gpl_check_table(L, index, type, argument);
  bool has_rows = gpl_raw_get_at(L, index, 1) == LUA_TTABLE;
  lua_pop(L, 1);
  if (type == GP_NO_TYPE || has_rows) {
    upload_surveyed(L, table, stream);
  } else {
    gpl_upload_table(L, &table, stream);
  }
}
