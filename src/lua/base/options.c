// Reads a table of options in one pass over its keys, ignoring any metatable, and words the errors.
#include "lua/base/options.h"

#include <string.h>

#include "base/limits.h"
#include "base/suggest.h"
#include "lua/base/values.h"

// clang-format off
#define NAME(text) {text, sizeof(text) - 1}
static const struct {
  const char *text;
  size_t size;
} names[GPL_OPTION_COUNT] = {
    [GPL_OUT] = NAME("out"),
    [GPL_COUNT] = NAME("count"),
    [GPL_INIT] = NAME("init"),
    [GPL_TYPE] = NAME("type"),
    [GPL_AXIS] = NAME("axis"),
    [GPL_KEYS] = NAME("keys"),
    [GPL_STARTS] = NAME("starts"),
    [GPL_REVERSE] = NAME("reverse"),
    [GPL_DESCENDING] = NAME("descending"),
    [GPL_LEAST] = NAME("least"),
    [GPL_BY] = NAME("by"),
    [GPL_SAMPLE] = NAME("sample"),
    [GPL_WEIGHTS] = NAME("weights"),
    [GPL_MASK] = NAME("mask"),
    [GPL_OP] = NAME("op"),
    [GPL_UNIQUE] = NAME("unique"),
    [GPL_ASSUME_ASSOCIATIVE] = NAME("assume_associative"),
    [GPL_KIND] = NAME("kind"),
    [GPL_BORDER] = NAME("border"),
    [GPL_WIDTH] = NAME("width"),
    [GPL_HEIGHT] = NAME("height"),
    [GPL_MAX_ITERATIONS] = NAME("max_iterations"),
    [GPL_MAX_TURNS] = NAME("max_turns"),
    [GPL_CHECK] = NAME("check"),
    [GPL_FLOAT_TYPE] = NAME("float"),
    [GPL_FAST] = NAME("fast"),
    [GPL_DEVICE] = NAME("device"),
    [GPL_STREAM] = NAME("stream"),
    [GPL_AFTER] = NAME("after"),
    [GPL_ARCH] = NAME("arch"),
    [GPL_OWNER] = NAME("owner"),
};
// clang-format on
_Static_assert(GPL_OPTION_COUNT < 32, "a set of options is an unsigned");

// The options that are true or false.
static const unsigned FLAGS = GPL_ALLOW(GPL_REVERSE) | GPL_ALLOW(GPL_DESCENDING) |
                              GPL_ALLOW(GPL_LEAST) | GPL_ALLOW(GPL_SAMPLE) | GPL_ALLOW(GPL_UNIQUE) |
                              GPL_ALLOW(GPL_ASSUME_ASSOCIATIVE) | GPL_ALLOW(GPL_CHECK) |
                              GPL_ALLOW(GPL_FAST);

// The key and the value of each option stay on the stack. The rest is room for whatever the calling
// function goes on to push, so that it need not check the stack again.
enum { STACK_SLOTS = 2 * GPL_OPTION_COUNT + 3 * GP_MAX_ARGUMENTS + LUA_MINSTACK };

static _Noreturn void raise_unknown_option(lua_State *L, int key, unsigned allowed) {
  gp_suggestion suggestion = {.word = lua_type(L, key) == LUA_TSTRING ? lua_tostring(L, key)
                                                                      : gpl_describe(L, key)};
  const char *list = "";
  for (int k = 0; k < GPL_OPTION_COUNT; k++) {
    if (!(allowed & GPL_ALLOW(k))) continue;
    gp_consider_name(&suggestion, names[k].text);
    list = lua_pushfstring(L, "%s%s%s", list, *list ? ", " : "", names[k].text);
  }
  gpl_raise(L, "unknown option '%.*s' (the options are %s)%s", GP_LONGEST_NAME, suggestion.word,
            list, gp_did_you_mean(&suggestion));
}

static int find_option(lua_State *L, int key, unsigned allowed) {
  size_t size = 0;
  const char *name = lua_type(L, key) == LUA_TSTRING ? lua_tolstring(L, key, &size) : "";
  for (unsigned rest = allowed; rest; rest &= rest - 1) {
    int k = __builtin_ctz(rest);
    if (size == names[k].size && memcmp(name, names[k].text, size) == 0) return k;
  }
  raise_unknown_option(L, key, allowed);
}

static void check_float(lua_State *L, int index) {
  size_t size = 0;
  const char *name = lua_type(L, index) == LUA_TSTRING ? lua_tolstring(L, index, &size) : "";
  if (strlen(name) != size || !gp_is_float(gp_type_named(name)))
    gpl_raise_expected(L, index, "float", "'f32' or 'f64'");
}

// The table at `index` must be on top of the stack.
static inline void read_table(lua_State *L, int index, unsigned allowed, gpl_options *options) {
  if (allowed & GPL_ALLOW(GPL_MAX_ITERATIONS)) allowed |= GPL_ALLOW(GPL_MAX_TURNS);
  lua_pushnil(L);
  for (int key = index + 1; lua_next(L, index); key += 2) {
    int option = find_option(L, key, allowed);
    if (FLAGS & GPL_ALLOW(option) && !lua_isboolean(L, key + 1))
      gpl_raise_expected(L, key + 1, names[option].text, "true or false");
    if (option == GPL_FLOAT_TYPE) check_float(L, key + 1);
    options->index[option] = (int16_t)(key + 1);
    lua_pushvalue(L, key);
  }
}

// Returns 0 if the option was not given. Unless it is NULL, `expected` replaces the error's
// description of a good value.
static inline int64_t check_max_iterations(lua_State *L, const gpl_options *options,
                                           const char *expected) {
  gpl_option option = options->index[GPL_MAX_TURNS] ? GPL_MAX_TURNS : GPL_MAX_ITERATIONS;
  int index = options->index[option];
  if (!index) return 0;
  if (option == GPL_MAX_TURNS && options->index[GPL_MAX_ITERATIONS])
    gpl_raise_argument(L, "max_turns", "this is an older name of max_iterations; give only one");
  int64_t limit;
  bool is_integer = gpl_is_number(L, index) && gpl_convert_integer(L, index, &limit);
  if (is_integer && limit >= 1) return limit;
  if (!expected) expected = is_integer ? "at least 1" : "a 64-bit integer";
  gpl_raise_expected(L, index, names[option].text, expected);
}

static _Noreturn void raise_not_a_table(lua_State *L, const char *description, const char *advice) {
  gpl_raise_argument(L, "options", "expected a table, got %s%s", description, advice);
}

// In place of the options, Thrust takes an initial value, a second input or an output.
static const char *advice_for(lua_State *L, int index, unsigned allowed) {
  if (gpl_is_number(L, index) && allowed & GPL_ALLOW(GPL_INIT))
    return "; an initial value is { init = x }";
  if (gpl_to_object(L, gpl_state_of(L), index, GPL_CLASS_SEQUENCE) && allowed & GPL_ALLOW(GPL_OUT))
    return "; two inputs are gp.zip(a, b), and an output is { out = v }";
  return "";
}

void gpl_read_options(lua_State *L, int index, unsigned allowed, gpl_options *options) {
  if (lua_gettop(L) != index) {
    gpl_check_argument_count(L, index);
    lua_settop(L, index);
  }
  luaL_checkstack(L, STACK_SLOTS, NULL);
  int type = lua_type(L, index);
  if (type == LUA_TNIL) return;
  if (type != LUA_TTABLE)
    raise_not_a_table(L, gpl_describe(L, index), advice_for(L, index, allowed));
  read_table(L, index, allowed, options);
  options->max_iterations = check_max_iterations(L, options, NULL);
}

// The arguments of internal.read_options.
enum { ALLOWED = 1, GIVEN, DESCRIPTION };

// In place of the options, NumPy takes an axis. And max(a, b) may be meant element by element.
static const char *numpy_advice(lua_State *L, unsigned allowed) {
  if (strcmp(gpl_name(L), "min") == 0)
    return "; the lesser of each pair is a:minimum(b), and an axis is { axis = k }";
  if (strcmp(gpl_name(L), "max") == 0)
    return "; the greater of each pair is a:maximum(b), and an axis is { axis = k }";
  return gpl_is_number(L, GIVEN) && allowed & GPL_ALLOW(GPL_AXIS) ? "; an axis is { axis = k }"
                                                                  : "";
}

static _Noreturn void refuse_given(lua_State *L, unsigned allowed) {
  int type = lua_type(L, GIVEN);
  if (allowed & GPL_ALLOW(GPL_BY) && (type == LUA_TFUNCTION || type == LUA_TSTRING)) {
    gpl_raise_argument(L, "options", "expected a table; to compute keys, write { by = op }");
  }
  const char *description = lua_tostring(L, DESCRIPTION), *advice = numpy_advice(L, allowed);
  raise_not_a_table(L, description ? description : gpl_describe(L, GIVEN), advice);
}

// Returns a copy of the options, in which max_turns has become max_iterations.
static int read_options_for_lua(lua_State *L) {
  if (lua_isnoneornil(L, GIVEN)) {
    lua_newtable(L);
    return 1;
  }
  unsigned allowed = (unsigned)gpl_to_integer(L, ALLOWED);
  if (!lua_istable(L, GIVEN)) refuse_given(L, allowed);
  lua_settop(L, GIVEN);
  luaL_checkstack(L, STACK_SLOTS, NULL);
  gpl_options options = {0};
  read_table(L, GIVEN, allowed, &options);
  (void)check_max_iterations(L, &options, "an integer of at least 1");
  if (options.index[GPL_MAX_TURNS]) {
    lua_pushstring(L, names[GPL_MAX_ITERATIONS].text);
    lua_replace(L, options.index[GPL_MAX_TURNS] - 1); // its key
  }
  int count = (lua_gettop(L) - GIVEN) / 2;
  lua_createtable(L, 0, count);
  lua_replace(L, GIVEN);
  for (; count > 0; count--) lua_rawset(L, GIVEN); // each pops a key and a value
  return 1;
}

static int check_argument_count(lua_State *L) {
  gpl_check_argument_count(L, 1 + (int)gpl_to_integer(L, 1));
  return 0;
}

void gpl_open_options(lua_State *L) {
  static const gpl_function functions[] = {{"read_options", read_options_for_lua, 0},
                                           {"check_argument_count", check_argument_count, 0},
                                           {0}};
  gpl_set_functions(L, functions, 0);
  lua_createtable(L, 0, GPL_OPTION_COUNT);
  for (int k = 0; k < GPL_OPTION_COUNT; k++) {
    lua_pushinteger(L, GPL_ALLOW(k));
    lua_setfield(L, -2, names[k].text);
  }
  lua_setfield(L, -2, "options");
}
