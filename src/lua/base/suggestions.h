// "Did you mean" for the keys of tables. Reading a missing field gives nil, as in any table,
// unless its name is close to one that exists: then it raises.
#ifndef GPUPRIM_LUA_BASE_SUGGESTIONS_H
#define GPUPRIM_LUA_BASE_SUGGESTIONS_H

#include "base/suggest.h"
#include "lua/base/binding.h"

void gpl_consider_keys(lua_State *L, gp_suggestion *suggestion, int table);

// For the key at index 2, which `table` lacks. `other` is one more name to consider, or NULL.
void gpl_refuse_misspelt_method(lua_State *L, int table, const char *other);

// Both give the table on top of the stack a metatable that does so. `prefix` leads to the table
// from the module, as "op." does.
void gpl_suggest_methods(lua_State *L);
void gpl_suggest_fields(lua_State *L, const char *prefix);

// internal.did_you_mean
extern const gpl_function gpl_suggestion_internals[];

#endif
