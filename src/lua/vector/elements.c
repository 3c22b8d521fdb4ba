// Indexes sequences. Loops over v[i] must be fast, so an element is read straight from the host's
// memory, or from a cached page of a GPU vector, where that is possible. Otherwise it is
// downloaded, or for a view computed. A key that chooses many elements goes to indexing.lua.
#include "lua/vector/elements.h"

#include <inttypes.h>

#include "algorithm/evaluation.h"
#include "base/types.h"
#include "compile/view.h"
#include "lua/base/suggestions.h"
#include "lua/base/values.h"
#include "lua/operator/operator.h"
#include "lua/vector/sequence.h"
#include "lua/vector/shape.h"
#include "lua/vector/target.h"
#include "runtime/element.h"
#include "runtime/span.h"

int gpl_read_element(lua_State *L, const gp_sequence *sequence, int64_t position,
                     gp_literal *part) {
  gpl_state *state = gpl_state_of(L);
  for (int failures = 1;; failures++) {
    int64_t length;
    if (!gp_measure(sequence, &length)) length = gpl_length_of(L, sequence, "v");
    if (position < 1 || position > length) return 0;
    if (GPL_WATCH(L, state, gp_evaluate_element(state->builder, sequence, position - 1, part)))
      return gp_part_count(sequence);
    gpl_recover(L, failures);
  }
}

// The slow path. It pushes nil outside the sequence, and a list for an element of a zip.
static void fetch_element(lua_State *L, const gp_sequence *sequence, int64_t position) {
  gp_literal part[GP_MAX_ARGUMENTS];
  int count = gpl_read_element(L, sequence, position, part);
  if (count == 0) lua_pushnil(L);
  if (count == 1) gpl_push_literal(L, part[0]);
  if (count <= 1) return;
  lua_createtable(L, count, 0);
  for (int k = 0; k < count; k++) {
    gpl_push_literal(L, part[k]);
    gpl_raw_set_at(L, -2, k + 1);
  }
}

static inline void push_element(lua_State *L, const gp_sequence *sequence, int64_t position) {
  const void *bytes = position > 0 ? gp_peek_sequence(sequence, position - 1) : NULL;
  if (bytes) {
    gpl_push_element(L, sequence->vector->type, bytes);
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

// The library's Lua for v[key] and v[key] = value, where the key is a sequence or a list. Their
// addresses are the registry's keys.
static char READ_MANY, WRITE_MANY;

static int set_indexing(lua_State *L) {
  lua_settop(L, 2);
  gpl_set_registered(L, &WRITE_MANY);
  gpl_set_registered(L, &READ_MANY);
  return 0;
}

// For a key whose Lua type is `type`, which is a table or a userdata.
static int index_many(lua_State *L, int type, char *function) {
  if (type == LUA_TUSERDATA && !gpl_to_sequence(L, 2)) {
    gpl_raise(L,
              "cannot index a vector with %s; write a mask, as in v[v:gt(0)], or gp.op.at(v, i) in "
              "a composition",
              gpl_describe(L, 2));
  }
  gpl_get_registered(L, function);
  return gpl_call_library(L, gpl_state_of(L), gpl_running(L)->name);
}

static int get_method(lua_State *L) {
  lua_pushvalue(L, 2);
  lua_gettable(L, GPL_OWN_UPVALUE);
  if (!lua_isnil(L, -1) || !gpl_could_be_misspelt(L, 2)) return 1;
  gp_suggestion suggestion = {.word = lua_tostring(L, 2)};
  gp_consider_name(&suggestion, "#v");
  gpl_consider_keys(L, &suggestion, GPL_OWN_UPVALUE);
  gpl_consider_operator_names(L, &suggestion);
  gpl_refuse_sequence_method(L, &suggestion);
  return 1;
}

// __index, for elements and methods alike. Its own upvalue is the table of methods.
static int get(lua_State *L) {
  int type = lua_type(L, 2);
  if (gpl_is_number_of_type(L, 2, type)) {
    int64_t position = gpl_to_integer(L, 2); // v[1.5] is nil, like v[0]
    const gp_sequence *sequence = gpl_check_sequence(L, 1, "v");
    if (gp_is_shaped(sequence))
      gpl_push_row(L, 1, position);
    else
      push_element(L, sequence, position);
    return 1;
  }
  return type == LUA_TUSERDATA || type == LUA_TTABLE ? index_many(L, type, &READ_MANY)
                                                     : get_method(L);
}

static _Noreturn void refuse_index(lua_State *L) {
  if (lua_isboolean(L, 2)) {
    gpl_raise_argument(L, "index",
                       "expected a 64-bit integer, got %s; == and ~= compare whole "
                       "vectors, so for a mask write v:eq(x) or v:ne(x)",
                       gpl_describe(L, 2));
  }
  gpl_raise_expected(L, 2, "index", "a 64-bit integer");
}

static int set(lua_State *L) {
  gpl_state *state = gpl_state_of(L);
  gpl_target target;
  gp_value value[GP_MAX_ARGUMENTS];
  int type = lua_type(L, 2);
  if (type == LUA_TUSERDATA || type == LUA_TTABLE) return index_many(L, type, &WRITE_MANY);
  int64_t position;
  if (!gpl_is_number_of_type(L, 2, type) || !gpl_convert_integer(L, 2, &position)) refuse_index(L);
  if (gp_is_shaped(gpl_check_sequence(L, 1, "v")))
    gpl_raise(L, "a row cannot be assigned to; write m[y][x] = value, m[y]:fill(value) or "
                 "gp.copy(elements, m[y])");
  gpl_check_target(L, 1, "v", &target);
  if (position < 1 || position > target.length) {
    gpl_raise(L,
              "index %" PRId64 " is outside 1..%" PRId64 "; append and resize make a vector longer",
              position, target.length);
  }
  gpl_check_target_value(L, 3, &target, "value", position, value);
  // Reading a cdata may have run finalizers.
  if (GPL_LUAJIT && lua_type(L, 3) != LUA_TNUMBER && !gpl_refresh_target(&target))
    gpl_raise_last(L);
  for (int k = 0; k < target.count; k++) {
    gp_span span = target.span[k];
    int64_t index = span.offset + (position - 1) * gp_step_of(span);
    if (span.vector &&
        !GPL_WATCH(L, state,
                   gp_write_element(gp_stream_of(span.vector), span.vector, index, value[k])))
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

// The mode of `elements` as __pairs.
enum { AS_PAIRS = 1 };

static int elements(lua_State *L) {
  (void)gpl_measure(L, 1, "v");
  gpl_check_argument_count(L, 1);
  gpl_push_unchecked_function(
      L, &(gpl_function){gpl_mode(L) == AS_PAIRS ? "pairs" : "elements", next_element, 0});
  lua_pushvalue(L, 1);
  lua_pushinteger(L, 0);
  return 3;
}

const gpl_function gpl_element_methods[] = {{"elements", elements, 0}, {0}};

const gpl_function gpl_element_internals[] = {{"set_indexing", set_indexing, 0}, {0}};

void gpl_open_elements(lua_State *L) {
  static const gpl_function metamethods[] = {
      {"__newindex", set, 0}, {"__pairs", elements, AS_PAIRS}, {0}};
  gpl_set_functions(L, metamethods, 0);
  gpl_push_registry_table(L, GPL_METHODS);
  gpl_push_closure(L, &(gpl_function){"__index", get, 0});
  lua_setfield(L, -2, "__index");
}
