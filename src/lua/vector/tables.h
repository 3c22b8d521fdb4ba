// Elements from Lua's tables, and into them.
#ifndef GPUPRIM_LUA_VECTOR_TABLES_H
#define GPUPRIM_LUA_VECTOR_TABLES_H

#include "lua/base/binding.h"
#include "runtime/vector.h"

// A Lua sequence whose values are to become elements.
typedef struct {
  int index;
  const char *argument;
  gp_type type;
  int64_t length;
  bool is_proxy; // it has __len, so reading it may run Lua
} gpl_table;

// Most mistakes in the keys come to light only when the values are read.
gpl_table gpl_check_table(lua_State *L, int index, gp_type type, const char *argument);

// Pushes a buffer with all the elements.
const char *gpl_pack_table(lua_State *L, const gpl_table *table);

// Pushes a new vector with the elements.
void gpl_upload_table(lua_State *L, const gpl_table *table, gp_stream *stream);

// Stores the elements of the vector at `index` in the table at `table`, from 1 on.
void gpl_download_into_table(lua_State *L, int index, int table);

#endif
