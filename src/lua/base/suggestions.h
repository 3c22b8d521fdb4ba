// "Did you mean" for the fields of the module and the methods of its objects. Reading a missing
// field gives nil, as in any table, unless its name is close to one that exists, or is one of
// NumPy's: then it raises.
#ifndef GPUPRIM_LUA_BASE_SUGGESTIONS_H
#define GPUPRIM_LUA_BASE_SUGGESTIONS_H

#include "base/suggest.h"
#include "lua/base/binding.h"

// Offers each string key of the table as a candidate for the suggestion.
void gpl_consider_keys(lua_State *L, gp_suggestion *suggestion, int table);

// Whether a missing key may get an error. Pretty-printers and test libraries probe any value for
// short keys such as `n`, and for keys such as `__name`. Those must get nil.
bool gpl_could_be_misspelt(lua_State *L, int key);

// For a method that sequences lack. Raises if there is advice on it, or a suggestion.
void gpl_refuse_sequence_method(lua_State *L, gp_suggestion *suggestion);

// Both give the table on top of the stack a metatable that raises for misspelt keys. `prefix` is
// the path from the module to the table, such as "op.".
void gpl_suggest_methods(lua_State *L);
void gpl_suggest_fields(lua_State *L, const char *prefix);

// internal.did_you_mean
extern const gpl_function gpl_suggestion_internals[];

#endif
