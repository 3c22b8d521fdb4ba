// Tells Lua functions apart by their bytecode. All closures of the same code share one entry: a
// table in which lua/operator/function.c keeps what was compiled for them.
#ifndef GPUPRIM_LUA_OPERATOR_BYTECODE_H
#define GPUPRIM_LUA_OPERATOR_BYTECODE_H

#include "lua/base/binding.h"

// Both push a function's entry. Finding it takes a dump of the function, unless the closure is
// remembered. The first remembers a closure that comes twice in a row. The second remembers it at
// once, and is for one that is likely to come again.
void gpl_push_entry(lua_State *L, int function);
void gpl_push_remembered_entry(lua_State *L, int function);

// Pushes what string.dump would give.
void gpl_push_bytecode(lua_State *L, int function);

// Notes that about this much more memory is kept in some entry.
void gpl_count_cached(lua_State *L, int64_t bytes);

// The first call creates the cache, so it must come before any entry is asked for.
void gpl_forget_entries(lua_State *L);

// Forgets all entries if they keep too much, and returns whether it did.
bool gpl_bound_entries(lua_State *L);

#endif
