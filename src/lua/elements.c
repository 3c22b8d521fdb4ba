#include "lua/elements.h"

#include <inttypes.h>

#include "core/evaluation.h"
#include "core/reading.h"
#include "core/recording.h"
#include "core/transfer.h"
#include "lua/sequence.h"
#include "lua/target.h"
#include "lua/values.h"

// Gives the number of parts, or 0 outside the sequence.
static int read_element(lua_State *L, const gp_sequence *sequence, int64_t position,
                        gp_literal *part) {
  for (int failures = 1;; failures++) {
    int64_t length;
    if (!gp_measure(sequence, &length)) length = gpl_length_of(L, sequence, "v");
    if (position < 1 || position > length) return 0;
    if (gp_evaluate_element(gpl_context(L), sequence, position - 1, part))
      return gp_part_count(sequence);
    gpl_recover(L, failures);
  }
}

// A zip's element is a list.
static void fetch_element(lua_State *L, const gp_sequence *sequence, int64_t position) {
  gp_literal part[GP_MAX_ARGUMENTS];
  int count = read_element(L, sequence, position, part);
  if (count == 0) lua_pushnil(L);
  if (count == 1) gpl_push_literal(L, part[0]);
  if (count <= 1) return;
  lua_createtable(L, count, 0);
  for (int k = 0; k < count; k++) {
    gpl_push_literal(L, part[k]);
    lua_rawseti(L, -2, k + 1);
  }
}

static inline void push_element(lua_State *L, const gp_sequence *sequence, int64_t position) {
  const void *bytes = position > 0 ? gp_element_at_hand(sequence, position - 1) : NULL;
  if (bytes) {
    gpl_push_literal(L, gp_literal_from(sequence->vector->type, bytes));
  } else {
    fetch_element(L, sequence, position);
  }
}

void gpl_read_scalars(lua_State *L, int count) {
  for (int index = lua_gettop(L) - count + 1; count > 0; count--, index++) {
    const gp_sequence *sequence = gpl_to_sequence(L, index);
    if (!sequence) continue;
    push_element(L, sequence, 1);
    gp_free_vector(sequence->vector);
    lua_replace(L, index);
  }
}

static int get(lua_State *L) {
  int type = lua_type(L, 2);
  if (type == LUA_TNUMBER) {
    push_element(L, gpl_check_sequence(L, 1, "v"), lua_tointeger(L, 2)); // 0 for a fraction
    return 1;
  }
  if (type == LUA_TUSERDATA) {
    gpl_raise(L,
              "cannot index a vector with %s; write v:gather(indices), or gp.op.at(v, i) in a "
              "composition",
              gpl_describe(L, 2));
  }
  lua_pushvalue(L, 2);
  lua_rawget(L, GPL_OWN_UPVALUE);
  return 1;
}

static int set(lua_State *L) {
  gpl_target target;
  gp_value value[GP_MAX_ARGUMENTS];
  gpl_check_target(L, 1, "v", &target);
  int64_t position = gpl_check_integer(L, 2, "index");
  if (position < 1 || position > target.length) {
    gpl_raise(L,
              "index %" PRId64 " is outside 1..%" PRId64 "; append and resize make a vector longer",
              position, target.length);
  }
  gpl_check_parts(L, 3, &target, "value", position, value);
  for (int k = 0; k < target.count; k++) {
    gp_span span = target.span[k];
    if (span.vector && !gp_write_element(span.vector->stream, span.vector,
                                         span.offset + (position - 1) * gp_step_of(span), value[k]))
      gpl_raise_last(L);
  }
  return 0;
}

static int next_element(lua_State *L) {
  int64_t position = (int64_t)((uint64_t)gpl_check_integer(L, 2, "index") + 1);
  lua_pushinteger(L, position);
  push_element(L, gpl_check_sequence(L, 1, "v"), position);
  return lua_isnil(L, -1) ? 1 : 2;
}

static int pairs(lua_State *L) {
  (void)gpl_measure(L, 1, "v");
  gpl_push_function(L, &(gpl_function){"pairs", next_element, 0}, 0);
  lua_pushvalue(L, 1);
  lua_pushinteger(L, 0);
  return 3;
}

// The values of one element, or with `part` NULL their types.
static void add_tuple(luaL_Buffer *text, int count, const gp_type *type, const gp_literal *part) {
  char digits[GP_ELEMENT_TEXT_SIZE];
  for (int k = 0; k < count; k++) {
    if (count > 1) luaL_addstring(text, k == 0 ? "(" : ", ");
    if (part) gp_format_element(type[k], part[k], digits);
    luaL_addstring(text, part ? digits : gp_type_name(type[k]));
  }
  if (count > 1) luaL_addchar(text, ')');
}

static void add_elements(luaL_Buffer *text, const gp_sequence *sequence, int64_t length, int count,
                         const gp_type *type) {
  enum { SHOWN_AT_EACH_END = 4 };
  gp_literal part[GP_MAX_ARGUMENTS];
  luaL_addstring(text, " {");
  for (int64_t position = 1; read_element(text->L, sequence, position, part); position++) {
    if (position > 1) luaL_addstring(text, ", ");
    add_tuple(text, count, type, part);
    if (position == SHOWN_AT_EACH_END && length - SHOWN_AT_EACH_END > position) {
      luaL_addstring(text, ", ...");
      position = length - SHOWN_AT_EACH_END;
    }
  }
  luaL_addchar(text, '}');
}

static int to_string(lua_State *L) {
  const gp_sequence *sequence = gpl_check_sequence(L, 1, "v");
  gp_type type[GP_MAX_ARGUMENTS];
  int64_t length;
  if (!gp_measure(sequence, &length) || !gp_find_types(gpl_context(L), sequence, type)) {
    lua_pushfstring(L, GPL_SEQUENCE " (%s)", gp_last_error()->message);
    return 1;
  }
  const gp_device *device = gp_device_of_sequence(sequence);
  int count = gp_part_count(sequence);
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  add_tuple(&text, count, type, NULL);
  lua_pushfstring(L, "[%I]%s%s%s", (lua_Integer)length, sequence->view ? " view" : "",
                  device ? " on " : "", device ? device->name : "");
  luaL_addvalue(&text);
  if (!gp_active_recording(gpl_context(L))) add_elements(&text, sequence, length, count, type);
  luaL_pushresult(&text);
  return 1;
}

void gpl_open_elements(lua_State *L) {
  static const gpl_function metamethods[] = {
      {"__newindex", set, 0}, {"__pairs", pairs, 0}, {"__tostring", to_string, 0}, {0}};
  gpl_set_functions(L, metamethods, 0);
  luaL_getsubtable(L, LUA_REGISTRYINDEX, GPL_METHODS);
  gpl_push_closure(L, &(gpl_function){"__index", get, 0});
  lua_setfield(L, -2, "__index");
}
