// The __index functions that turn a misspelt name into an error with a suggestion.
#include "lua/base/suggestions.h"

#include <string.h>

#include "base/advice.h"

void gpl_consider_keys(lua_State *L, gp_suggestion *suggestion, int table) {
  table = gpl_absolute_index(L, table);
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    if (lua_type(L, -2) == LUA_TSTRING) gp_consider_name(suggestion, lua_tostring(L, -2));
  }
}

bool gpl_could_be_misspelt(lua_State *L, int key) {
  if (lua_type(L, key) != LUA_TSTRING) return false;
  const char *word = lua_tostring(L, key);
  return strlen(word) == gpl_raw_length(L, key) && strlen(word) >= 3 && word[0] != '_';
}

static void refuse_if_close(lua_State *L, gp_suggestion *suggestion, const char *prefix,
                            const char *kind) {
  if (!*suggestion->best) return;
  const char *name = lua_pushfstring(L, "%s%s", prefix, suggestion->word);
  gpl_raise_as(L, name, lua_pushfstring(L, "no such %s%s", kind, gp_did_you_mean(suggestion)));
}

// Argument 2 is a key that the table at 1 lacks.
static void refuse_misspelt(lua_State *L, const char *prefix, const char *kind) {
  gp_suggestion suggestion = {.word = lua_tostring(L, 2)};
  gpl_consider_keys(L, &suggestion, 1);
  refuse_if_close(L, &suggestion, prefix, kind);
}

static void refuse_with_advice(lua_State *L, const char *word, const char *kind) {
  const char *advice = gp_advice_on(word);
  if (advice) gpl_raise_as(L, word, lua_pushfstring(L, "no such %s; %s", kind, advice));
}

void gpl_refuse_sequence_method(lua_State *L, gp_suggestion *suggestion) {
  refuse_with_advice(L, suggestion->word, "method");
  refuse_if_close(L, suggestion, "", "method");
}

static int missing_method(lua_State *L) {
  if (lua_istable(L, 1) && gpl_could_be_misspelt(L, 2)) refuse_misspelt(L, "", "method");
  return 0;
}

// gp.sqrt is gp.op.sqrt, and gp.arcsin gp.op.asin.
static void refuse_operation(lua_State *L) {
  lua_pushliteral(L, "op");
  if (gpl_raw_get(L, 1) != LUA_TTABLE) return;
  gp_suggestion suggestion = {.word = lua_tostring(L, 2), .is_elsewhere = true};
  gpl_consider_keys(L, &suggestion, -1);
  if (*suggestion.best)
    gpl_raise_as(L, suggestion.word,
                 lua_pushfstring(L, "no such name; did you mean 'gp.op.%s'?", suggestion.best));
}

// This function is registered with the table's prefix as its name.
static int missing_field(lua_State *L) {
  if (!lua_istable(L, 1) || !gpl_could_be_misspelt(L, 2)) return 0;
  const char *prefix = gpl_running(L)->name;
  lua_settop(L, 2);
  if (!*prefix) refuse_with_advice(L, lua_tostring(L, 2), "name");
  refuse_operation(L);
  refuse_misspelt(L, prefix, "name");
  return 0;
}

static void set_index(lua_State *L, const gpl_function *missing) {
  lua_createtable(L, 0, 1);
  gpl_push_function(L, missing, 0);
  lua_setfield(L, -2, "__index");
  lua_setmetatable(L, -2);
}

void gpl_suggest_methods(lua_State *L) { set_index(L, &(gpl_function){"", missing_method, 0}); }

void gpl_suggest_fields(lua_State *L, const char *prefix) {
  set_index(L, &(gpl_function){prefix, missing_field, 0});
}

static int did_you_mean(lua_State *L) {
  gp_suggestion suggestion = {.word = lua_type(L, 1) == LUA_TSTRING ? lua_tostring(L, 1) : ""};
  luaL_checktype(L, 2, LUA_TTABLE);
  for (int k = 1; gpl_raw_get_at(L, 2, k) == LUA_TSTRING; k++, lua_pop(L, 1))
    gp_consider_name(&suggestion, lua_tostring(L, -1));
  lua_pushstring(L, gp_did_you_mean(&suggestion));
  return 1;
}

const gpl_function gpl_suggestion_internals[] = {{"did_you_mean", did_you_mean, 0}, {0}};
