// The __tostring of sequences. It also works on a freed vector, and while recording, when elements
// cannot be read.
#include "lua/vector/printing.h"

#include "base/types.h"
#include "compile/expansion.h"
#include "compile/view.h"
#include "lua/base/prompt.h"
#include "lua/base/values.h"
#include "lua/vector/elements.h"
#include "lua/vector/sequence.h"
#include "runtime/recording.h"

// What is known of a sequence without reading an element.
typedef struct {
  int64_t length;
  gp_shape shape; // without one, its one axis is the length
  int count;      // of its parts
  gp_type type[GP_MAX_ARGUMENTS];
} summary;

static bool summarize(lua_State *L, const gp_sequence *sequence, summary *found) {
  found->count = gp_part_count(sequence);
  if (!gp_measure(sequence, &found->length)) return false;
  found->shape =
      gp_is_shaped(sequence) ? sequence->shape : (gp_shape){.axes = 1, .extent = {found->length}};
  return gp_find_types(gpl_builder(L), sequence, found->type);
}

// Adds the parts of one element, or their types if `part` is NULL.
static void add_tuple(luaL_Buffer *text, const summary *of, const gp_literal *part) {
  char digits[GP_ELEMENT_TEXT_SIZE];
  for (int k = 0; k < of->count; k++) {
    if (of->count > 1) luaL_addstring(text, k == 0 ? "(" : ", ");
    if (part) gp_format_element(of->type[k], part[k], digits);
    luaL_addstring(text, part ? digits : gp_type_name(of->type[k]));
  }
  if (of->count > 1) luaL_addchar(text, ')');
}

static void add_type_and_length(luaL_Buffer *text, const summary *of) {
  add_tuple(text, of, NULL);
  char extents[GP_SHAPE_TEXT_SIZE];
  luaL_addchar(text, '[');
  luaL_addstring(text, gp_format_shape(&of->shape, extents));
  luaL_addchar(text, ']');
}

void gpl_add_type_and_length(luaL_Buffer *text, const gp_sequence *sequence) {
  summary found;
  if (summarize(text->L, sequence, &found)) {
    add_type_and_length(text, &found);
  } else {
    luaL_addstring(text, "a vector that is gone");
  }
}

static void start_line(luaL_Buffer *text, int depth) {
  luaL_addchar(text, '\n');
  for (int k = 0; k < depth; k++) luaL_addstring(text, "  ");
}

// Adds what lies along an axis, from the element after `first` on. Each row has a line of its own.
static void add_elements(luaL_Buffer *text, const gp_sequence *sequence, const summary *of,
                         int axis, int64_t first) {
  int inner_axes = of->shape.axes - 1 - axis, shown_at_each_end = inner_axes > 1 ? 2 : 4;
  int64_t extent = of->shape.extent[axis], stride = gp_stride_of(&of->shape, axis);
  gp_literal part[GP_MAX_ARGUMENTS];
  luaL_addchar(text, '{');
  for (int64_t k = 0; k < extent; k++) {
    if (k > 0) luaL_addstring(text, inner_axes ? "," : ", ");
    if (inner_axes) start_line(text, axis + 1);
    if (k == shown_at_each_end && k < extent - shown_at_each_end) {
      luaL_addstring(text, "...");
      k = extent - shown_at_each_end - 1;
    } else if (inner_axes) {
      add_elements(text, sequence, of, axis + 1, first + k * stride);
    } else if (gpl_read_element(text->L, sequence, first + k + 1, part)) {
      add_tuple(text, of, part);
    }
  }
  if (inner_axes && extent > 0) start_line(text, axis);
  luaL_addchar(text, '}');
}

static int describe(lua_State *L) {
  const gp_sequence *sequence = gpl_check_sequence(L, 1, "v");
  summary found;
  if (sequence->view && sequence->view->kind == GP_VIEW_DISCARD) {
    lua_pushliteral(L, "gp.discard");
    return 1;
  }
  if (!summarize(L, sequence, &found)) {
    lua_pushfstring(L, GPL_SEQUENCE " (%s)", gp_last_error()->message);
    return 1;
  }
  const gp_device *device = gp_device_of_sequence(sequence);
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  add_type_and_length(&text, &found);
  lua_pushfstring(L, "%s%s%s", sequence->view ? " view" : "", device ? " on " : "",
                  device ? device->name : "");
  luaL_addvalue(&text);
  if (!gp_active_recording(gpl_context(L))) {
    luaL_addchar(&text, ' ');
    add_elements(&text, sequence, &found, 0, 0);
  }
  luaL_pushresult(&text);
  return 1;
}

static int to_string(lua_State *L) { return gpl_to_string_at_prompt(L, describe); }

const gpl_function gpl_printing_metamethods[] = {{"__tostring", to_string, 0}, {0}};
