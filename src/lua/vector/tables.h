// Copies elements from Lua tables into vectors, and back.
#ifndef GPUPRIM_LUA_VECTOR_TABLES_H
#define GPUPRIM_LUA_VECTOR_TABLES_H

#include "lua/base/binding.h"
#include "runtime/vector.h"

// A Lua table whose values, from key 1 on, are to become elements.
typedef struct {
  int index; // on the stack
  const char *argument;
  gp_type type;
  int64_t length;
  bool is_proxy;     // it has __len, so it is read through its metamethods, which may run any Lua
  int64_t preceding; // how many tables the call has read before it. They share one time limit
} gpl_table;

// Finds the length of the table at `index`.
// Most holes are only detected later, when the values are read.
gpl_table gpl_check_table(lua_State *L, int index, gp_type type, const char *argument);

// Examines every key, for a table that is not packed.
void gpl_check_no_holes(lua_State *L, const gpl_table *table);

// Converts the elements to their type, and stores them in `buffer`.
void gpl_pack_table_into(lua_State *L, const gpl_table *table, char *buffer);

// Pushes a buffer that holds all the elements, converted to their type, and returns it.
const char *gpl_pack_table(lua_State *L, const gpl_table *table);

// Pushes a new vector with the elements.
void gpl_upload_table(lua_State *L, const gpl_table *table, gp_stream *stream);

// Stores the elements of the vector at `index` in the table at `table`, from 1 on.
void gpl_download_into_table(lua_State *L, int index, int table);

#endif
