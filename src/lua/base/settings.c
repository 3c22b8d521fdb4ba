// Reads gp.configure's table as any other table of options, and keeps its values in the context.
// gp.set_passes is here too.
#include "lua/base/settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "lua/base/options.h"
#include "lua/base/values.h"

void gpl_read_default_settings(lua_State *L, gp_context *context) {
  const char *check = getenv("GPUPRIM_CHECK");
  if (check && *check && strcmp(check, "0") != 0 && strcmp(check, "1") != 0)
    gpl_raise_as(L, "open", "GPUPRIM_CHECK must be 0 or 1");
  context->defaults.check = check && *check == '1';
}

static int configure(lua_State *L) {
  gpl_options options = {0};
  gpl_read_options(L, 1, GPL_OPERATOR_OPTIONS, &options);
  gp_operator_options *defaults = &gpl_context(L)->defaults;
  lua_createtable(L, 0, 3);
  lua_pushboolean(L, defaults->check);
  lua_setfield(L, -2, "check");
  lua_pushstring(L, defaults->prefers_f32 ? "f32" : "f64");
  lua_setfield(L, -2, "float");
  lua_pushboolean(L, defaults->fast);
  lua_setfield(L, -2, "fast");
  gpl_apply_operator_options(L, &options, defaults);
  return 1;
}

#define PASS_NAME(id, name) name,
static const char *const pass_names[GP_PASS_COUNT] = {GP_PASSES(PASS_NAME)};

static int check_pass(lua_State *L, int index) {
  gp_suggestion suggestion = {.word = gpl_check_name(L, index, "passes")};
  for (int pass = 0; pass < GP_PASS_COUNT; pass++) {
    if (strcmp(suggestion.word, pass_names[pass]) == 0) return pass;
    gp_consider_name(&suggestion, pass_names[pass]);
  }
#define LISTED(id, name) " " name
  gpl_raise_argument(L, "passes", "unknown pass '%.40s' (the passes are%s)%s", suggestion.word,
                     GP_PASSES(LISTED), gp_did_you_mean(&suggestion));
}

static int set_passes(lua_State *L) {
  gpl_check_argument_count(L, 1);
  lua_settop(L, 1);
  if (!lua_isnil(L, 1) && !lua_istable(L, 1))
    gpl_raise_expected(L, 1, "passes", "a list of names, or nil");
  unsigned omitted = lua_isnil(L, 1) ? 0 : GP_ALL_PASSES;
  for (lua_pushnil(L); lua_istable(L, 1) && lua_next(L, 1); lua_pop(L, 1))
    omitted &= ~(1U << check_pass(L, lua_gettop(L)));
  gpl_builder(L)->optimised.omitted_passes = omitted;
  return 0;
}

const gpl_function gpl_settings_functions[] = {
    {"configure", configure, 0}, {"set_passes", set_passes, 0}, {0}};
