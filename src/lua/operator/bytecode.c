// Finds a function's cache entry through two tables in the registry. One is keyed by the hash of
// the function's dump. The other is keyed weakly by the closure itself, and saves the dump.
#include "lua/operator/bytecode.h"

#include <string.h>

#include "base/hash.h"

// The registry's keys. Only their addresses matter.
static char BY_HASH, BY_FUNCTION;

enum { MAX_CACHED_BYTES = 32 << 20, BYTES_PER_ENTRY = 256 };

// Where BY_HASH has the count of bytes.
enum { CACHED_BYTES = 1 };

// An entry's own keys, which are negative so that its user may have those from 0 on.
enum {
  CODE = -1,         // the dump
  C_FUNCTION = -2,   // keeps a C function alive, so that no other can get its address
  LAST_ADDRESS = -3, // of the closure that last led here
};

// Collects a dump. lua_dump writes a few bytes at a time, which is too slow through a luaL_Buffer.
// `size` goes on counting when the bytes no longer fit in `room`.
typedef struct {
  char *bytes;
  size_t size, room;
  int function; // its index on the stack
  bool is_key;  // only for telling functions apart, so a long chunk name may be cut
  char small[2048];
} dump;

// A chunk that is loaded from a string has all of that as its name. Messages show only this much,
// of its start or its end, with room for the header that LuaJIT writes in one piece with the name.
enum { NAME_END = 80 };

static bool has_name(lua_State *L, const void *piece, const dump *to) {
  return GPL_LUAJIT ? to->size == 0 : piece == gpl_chunk_name(L, to->function);
}

static int write_dump(lua_State *L, const void *bytes, size_t size, void *data) {
  dump *to = data;
  if (size > 2 * (size_t)NAME_END && to->is_key && has_name(L, bytes, to)) {
    (void)write_dump(L, bytes, NAME_END, to);
    return write_dump(L, (const char *)bytes + size - NAME_END, NAME_END, to);
  }
  if (size == 1 && to->size < to->room) {
    to->bytes[to->size] = *(const char *)bytes;
  } else if (size > 0 && to->size + size <= to->room) {
    memcpy(to->bytes + to->size, bytes, size);
  }
  to->size += size;
  return 0;
}

// Dumps a function into `code`; for a C function, its address serves. Pushes one value, which owns
// the bytes if they did not fit in `small`, and must stay on the stack while they are used. The
// dump has the lines and names, since a graph keeps those for the messages of its faults.
static void push_dump(lua_State *L, int function, bool is_key, dump *code) {
  code->function = gpl_absolute_index(L, function);
  code->is_key = is_key;
  code->bytes = code->small;
  code->size = 0;
  code->room = sizeof code->small;
  lua_pushvalue(L, function);
  if (!gpl_dump(L, write_dump, code)) {
    const void *address = lua_topointer(L, function);
    (void)write_dump(L, &address, sizeof address, code);
  } else if (code->size > code->room) {
    code->bytes = gpl_new_userdata(L, code->size, 0);
    code->room = code->size;
    code->size = 0;
    lua_insert(L, -2);
    gpl_dump(L, write_dump, code);
    lua_pop(L, 1);
  }
}

void gpl_push_bytecode(lua_State *L, int function) {
  dump code;
  push_dump(L, function, false, &code);
  lua_pushlstring(L, code.bytes, code.size);
  lua_remove(L, -2);
}

static bool has_code(lua_State *L, int entry, const dump *code) {
  size_t size;
  gpl_raw_get_at(L, entry, CODE);
  const char *bytes = lua_tolstring(L, -1, &size);
  lua_pop(L, 1);
  return size == code->size && memcmp(bytes, code->bytes, size) == 0;
}

static int64_t cached_bytes(lua_State *L, int by_hash) {
  gpl_raw_get_at(L, by_hash, CACHED_BYTES);
  int64_t bytes = gpl_to_integer(L, -1);
  lua_pop(L, 1);
  return bytes;
}

void gpl_count_cached(lua_State *L, int64_t bytes) {
  gpl_get_registered(L, &BY_HASH);
  lua_pushinteger(L, cached_bytes(L, -1) + bytes);
  gpl_raw_set_at(L, -2, CACHED_BYTES);
  lua_pop(L, 1);
}

// Entries are stored under their hashes, made negative, and a new one replaces any with the same
// hash. A key has 53 bits, so that it is exact on LuaJIT.
static void push_dumped_entry(lua_State *L, int function) {
  dump code;
  push_dump(L, function, true, &code);
  int64_t key = ~(int64_t)(gp_hash(code.bytes, code.size) >> 11);
  gpl_get_registered(L, &BY_HASH);
  if (gpl_raw_get_at(L, -1, key) == LUA_TNIL || !has_code(L, -1, &code)) {
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushlstring(L, code.bytes, code.size);
    gpl_raw_set_at(L, -2, CODE);
    if (lua_iscfunction(L, function)) {
      lua_pushvalue(L, function);
      gpl_raw_set_at(L, -2, C_FUNCTION);
    }
    lua_pushvalue(L, -1);
    gpl_raw_set_at(L, -3, key);
    gpl_count_cached(L, BYTES_PER_ENTRY + (int64_t)code.size);
  }
  lua_replace(L, -3);
  lua_pop(L, 1);
}

// Pushes nothing if the function is not remembered.
static bool recall_entry(lua_State *L, int function) {
  gpl_get_registered(L, &BY_FUNCTION);
  lua_pushvalue(L, function);
  bool is_known = gpl_raw_get(L, -2) != LUA_TNIL;
  lua_copy(L, -1, -2);
  lua_pop(L, is_known ? 1 : 2);
  return is_known;
}

// The entry is on top of the stack.
static void remember_entry(lua_State *L, int function) {
  gpl_get_registered(L, &BY_FUNCTION);
  lua_pushvalue(L, function);
  lua_pushvalue(L, -3);
  lua_rawset(L, -3);
  lua_pop(L, 1);
}

void gpl_push_remembered_entry(lua_State *L, int function) {
  if (recall_entry(L, function)) return;
  push_dumped_entry(L, function);
  remember_entry(L, function);
}

// Remembering closures that are made for one call would only slow the collector. A new closure at
// an old one's address is remembered by mistake, which does no harm.
void gpl_push_entry(lua_State *L, int function) {
  if (recall_entry(L, function)) return;
  push_dumped_entry(L, function);
  lua_Integer address = (lua_Integer)(uintptr_t)lua_topointer(L, function);
  gpl_raw_get_at(L, -1, LAST_ADDRESS);
  bool is_repeated = lua_tointeger(L, -1) == address;
  lua_pop(L, 1);
  lua_pushinteger(L, address);
  gpl_raw_set_at(L, -2, LAST_ADDRESS);
  if (is_repeated) remember_entry(L, function);
}

void gpl_forget_entries(lua_State *L) {
  lua_newtable(L);
  lua_createtable(L, 0, 1);
  lua_pushliteral(L, "k");
  lua_setfield(L, -2, "__mode");
  lua_setmetatable(L, -2);
  gpl_set_registered(L, &BY_FUNCTION);
  lua_newtable(L);
  gpl_set_registered(L, &BY_HASH);
}

bool gpl_bound_entries(lua_State *L) {
  gpl_get_registered(L, &BY_HASH);
  bool is_full = cached_bytes(L, -1) > MAX_CACHED_BYTES;
  lua_pop(L, 1);
  if (is_full) gpl_forget_entries(L);
  return is_full;
}
