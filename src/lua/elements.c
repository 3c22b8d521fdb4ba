#include "lua/elements.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/transfer.h"
#include "lua/sequence.h"
#include "lua/values.h"

// False, with no error, outside the sequence.
static bool read_element(lua_State *L, int index, int64_t position, gp_literal *element) {
  for (bool is_retry = false;; is_retry = true) {
    gp_span span = gpl_check_span(L, index, "v");
    if (position < 1 || position > span.length) return false;
    if (gp_read_element(span.vector, span.offset + position - 1, element)) return true;
    gpl_recover(L, is_retry);
  }
}

static void push_element(lua_State *L, int index, int64_t position) {
  gp_literal element;
  if (read_element(L, index, position, &element)) {
    gpl_push_literal(L, element);
  } else {
    lua_pushnil(L);
  }
}

void gpl_read_scalars(lua_State *L, int count) {
  for (int index = lua_gettop(L) - count + 1; count > 0; count--, index++) {
    const gp_sequence *sequence = gpl_to_sequence(L, index);
    if (!sequence) continue;
    push_element(L, index, 1);
    gp_free_vector(sequence->vector);
    lua_replace(L, index);
  }
}

static int get(lua_State *L) {
  if (lua_type(L, 2) == LUA_TNUMBER) {
    push_element(L, 1, lua_tointeger(L, 2)); // 0 for a fraction
    return 1;
  }
  if (lua_type(L, 2) == LUA_TUSERDATA) {
    gpl_raise(L,
              "cannot index a vector with %s; to gather, write indices:transform(gp.op.at(v, _1))",
              gpl_describe(L, 2));
  }
  lua_getfield(L, LUA_REGISTRYINDEX, GPL_METHODS);
  lua_pushvalue(L, 2);
  lua_rawget(L, -2);
  return 1;
}

static int set(lua_State *L) {
  gp_span span = gpl_check_span(L, 1, "v");
  int64_t position = gpl_check_integer(L, 2, "index");
  if (position < 1 || position > span.length) {
    gpl_raise(L,
              "index %" PRId64 " is outside 1..%" PRId64 "; append and resize make a vector longer",
              position, span.length);
  }
  gp_value value = gpl_check_element(L, 3, span.vector->type, "value", position);
  if (!gp_write_element(span.vector->stream, span.vector, span.offset + position - 1, value))
    gpl_raise_last(L);
  return 0;
}

static int next_element(lua_State *L) {
  int64_t position = (int64_t)((uint64_t)gpl_check_integer(L, 2, "index") + 1);
  lua_pushinteger(L, position);
  push_element(L, 1, position);
  return lua_isnil(L, -1) ? 1 : 2;
}

static int pairs(lua_State *L) {
  (void)gpl_check_span(L, 1, "v");
  gpl_push_function(L, &(gpl_function){"pairs", next_element, 0}, 0);
  lua_pushvalue(L, 1);
  lua_pushinteger(L, 0);
  return 3;
}

static void add_element(luaL_Buffer *text, gp_type type, gp_literal element) {
  char digits[40];
  if (type == GP_BOOL) {
    (void)snprintf(digits, sizeof digits, "%s", element.value.u8 ? "true" : "false");
  } else if (gp_is_float(type)) {
    (void)snprintf(digits, sizeof digits, "%.*g", type == GP_F32 ? 7 : 14, element.value.f64);
  } else if (type == GP_U64) {
    (void)snprintf(digits, sizeof digits, "%" PRIu64, element.value.u64);
  } else {
    (void)snprintf(digits, sizeof digits, "%" PRId64, element.value.i64);
  }
  luaL_addstring(text, digits);
}

static int to_string(lua_State *L) {
  enum { SHOWN_AT_EACH_END = 4 };
  gp_span span;
  if (!gp_resolve(gpl_check_sequence(L, 1, "v"), &span)) {
    lua_pushfstring(L, GPL_SEQUENCE " (%s)", gp_last_error()->message);
    return 1;
  }
  gp_type type = span.vector->type;
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  lua_pushfstring(L, "%s[%I] on %s {", gp_type_name(type), (lua_Integer)span.length,
                  gp_device_of(span.vector)->name);
  luaL_addvalue(&text);
  gp_literal element;
  for (int64_t position = 1; read_element(L, 1, position, &element); position++) {
    if (position > 1) luaL_addstring(&text, ", ");
    add_element(&text, type, element);
    if (position == SHOWN_AT_EACH_END && span.length - SHOWN_AT_EACH_END > position) {
      luaL_addstring(&text, ", ...");
      position = span.length - SHOWN_AT_EACH_END;
    }
  }
  luaL_addchar(&text, '}');
  luaL_pushresult(&text);
  return 1;
}

const gpl_function gpl_element_metamethods[] = {{"__index", get, 0},
                                                {"__newindex", set, 0},
                                                {"__pairs", pairs, 0},
                                                {"__tostring", to_string, 0},
                                                {0}};
