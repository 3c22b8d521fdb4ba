#include "lua/tables.h"

#include <math.h>

#include "core/recording.h"
#include "core/transfer.h"
#include "lua/sequence.h"
#include "lua/values.h"

// Long tables pass through one small buffer: a whole one would cost page faults and a collection.
enum { PIECE_BYTES = 1 << 20 };

// Values are popped this many at a time.
enum { BATCH = 16 };

static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t piece_length(gp_type type) { return (int64_t)(PIECE_BYTES / gp_type_size(type)); }

static _Noreturn void raise_hole(lua_State *L, int index, const char *argument) {
  lua_Integer position = 1;
  for (; lua_rawgeti(L, index, position) != LUA_TNIL; position++) lua_pop(L, 1);
  gpl_raise_argument(L, argument, "the table has a hole (nil) at index %lld", position);
}

// Gives the length. The length operator may stop at a hole, so this looks at all the keys.
static int64_t check_keys(lua_State *L, int index, const char *argument) {
  int64_t count = 0, last = 0;
  bool has_others = false;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    lua_Integer key = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
    count += key > 0;
    has_others |= key <= 0;
    if (lua_isinteger(L, -2) && key == 0)
      gpl_raise_argument(L, argument, "the table has an index 0, but a sequence starts at 1");
    if (key > last) last = key;
  }
  if (count != last) raise_hole(L, index, argument);
  bool is_packed = lua_getfield(L, index, "n") == LUA_TNUMBER; // as by table.pack
  lua_pop(L, 1);
  if (count == 0 && has_others && !is_packed)
    gpl_raise_argument(L, argument, "the table has keys, but no elements from index 1 on");
  return count;
}

// With as many keys as its length, a table has either just those from 1 on, or a nil among them.
// Counting is much quicker than looking.
static bool has_key_count(lua_State *L, int index, int64_t length) {
  lua_pushinteger(L, length);
  if (lua_next(L, index)) { // as for table.pack's `n`, counting would most likely be in vain
    lua_pop(L, 2);
    return false;
  }
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) length--;
  return length == 0;
}

gpl_table gpl_check_table(lua_State *L, int index, gp_type type, const char *argument) {
  gpl_table table = {index, argument, type, (int64_t)lua_rawlen(L, index),
                     luaL_getmetafield(L, index, "__len") != LUA_TNIL};
  if (table.is_proxy) {
    lua_pop(L, 1);
    table.length = luaL_len(L, index);
  } else if (table.length == 0 || !has_key_count(L, index, table.length)) {
    table.length = check_keys(L, index, argument);
  }
  return table;
}

// Converts the number on top of the stack if one question to Lua settles that. An integer that
// f64 would round must not be rounded twice.
static inline bool convert_quickly(lua_State *L, gp_type type, int64_t least, int64_t greatest,
                                   gp_value *value) {
  if (gp_is_float(type)) {
    double number = lua_tonumber(L, -1);
    *value = type == GP_F32 ? (gp_value){.f32 = (float)number} : (gp_value){.f64 = number};
    return fabs(number) < 0x1p53;
  }
  int is_integer;
  value->i64 = lua_tointegerx(L, -1, &is_integer);
  return is_integer && type != GP_BOOL && value->i64 >= least && value->i64 <= greatest;
}

// Packs `count` elements from offset `first` on, or as many as fit their type. Runs no Lua, not
// even a finalizer, and needs room for a batch on the stack.
static int64_t pack(lua_State *L, const gpl_table *table, int64_t first, int64_t count, char *to) {
  gp_type type = table->type;
  size_t size = gp_type_size(type);
  int64_t least = gp_least_value(type).i64,
          greatest = gp_greatest_value(type == GP_U64 ? GP_I64 : type).i64, packed = 0;
  int top = lua_gettop(L), index = table->index;
  for (; packed < count; packed++, to += size) {
    if (packed % BATCH == 0) lua_settop(L, top);
    gp_value value;
    gp_literal literal;
    bool is_number = lua_rawgeti(L, index, first + packed + 1) == LUA_TNUMBER;
    if (!(is_number && convert_quickly(L, type, least, greatest, &value)) &&
        !(gpl_to_literal(L, -1, &literal) && gp_literal_to(literal, type, &value)))
      break;
    gp_store_value(to, value, size);
  }
  lua_settop(L, top);
  return packed;
}

// A mistake in the keys comes first, since it may be why the value is nil.
static _Noreturn void refuse_element(lua_State *L, const gpl_table *table, int64_t position) {
  lua_rawgeti(L, table->index, position);
  (void)check_keys(L, table->index, table->argument);
  gpl_raise_misfit(L, -1, table->type, table->argument, position);
}

static void pack_proxy(lua_State *L, const gpl_table *table, char *to) {
  size_t size = gp_type_size(table->type);
  for (int64_t position = 1; position <= table->length; position++, to += size) {
    lua_geti(L, table->index, position);
    gp_store_value(to, gpl_check_element(L, -1, table->type, table->argument, position), size);
    lua_pop(L, 1);
  }
}

const char *gpl_pack_table(lua_State *L, const gpl_table *table) {
  luaL_checkstack(L, BATCH + LUA_MINSTACK, NULL);
  char *buffer = gpl_new_buffer(L, table->type, table->length);
  if (table->is_proxy) {
    pack_proxy(L, table, buffer);
    return buffer;
  }
  int64_t packed = pack(L, table, 0, table->length, buffer);
  if (packed < table->length) refuse_element(L, table, packed + 1);
  return buffer;
}

// After a failure the vector is freed, for another try.
static bool upload_in_pieces(lua_State *L, const gpl_table *table, gp_vector *vector,
                             char *buffer) {
  int64_t most = piece_length(table->type);
  for (int64_t first = 0; first < table->length; first += most) {
    gp_span piece = {vector, first, smaller(most, table->length - first), 0};
    int64_t packed = pack(L, table, first, piece.length, buffer);
    if (packed == piece.length && gp_upload(vector->stream, piece, buffer)) continue;
    gp_free_vector(vector);
    if (packed < piece.length) refuse_element(L, table, first + packed + 1);
    return false;
  }
  return true;
}

// In a recording each piece would be a step.
void gpl_upload_table(lua_State *L, const gpl_table *table, gp_stream *stream) {
  if (table->is_proxy || table->length <= piece_length(table->type) ||
      gp_active_recording(stream->device->context)) {
    gpl_push_vector_of(L, stream, table->type, gpl_pack_table(L, table), table->length);
    return;
  }
  luaL_checkstack(L, BATCH + LUA_MINSTACK, NULL);
  char *buffer = gpl_new_buffer(L, table->type, piece_length(table->type));
  gp_vector *vector = gpl_new_vector(L)->vector;
  GPL_TRY(L, gp_new_vector(vector, stream, table->type, table->length) &&
                 upload_in_pieces(L, table, vector, buffer));
}

// Without a metatable, storing runs no Lua that could change the vector between two pieces.
void gpl_download_into_table(lua_State *L, int index, int table) {
  bool has_metatable = lua_getmetatable(L, table);
  if (has_metatable) lua_pop(L, 1);
  void (*store)(lua_State *, int, lua_Integer) = has_metatable ? lua_seti : lua_rawseti;
  gp_span span = gpl_check_span(L, index, "seq");
  gp_type type = span.vector->type;
  int64_t length = span.length, most = has_metatable ? length : smaller(length, piece_length(type));
  const size_t size = gp_type_size(type);
  char *buffer = gpl_new_buffer(L, type, most);
  span = gpl_check_span(L, index, "seq"); // a finalizer may have resized it
  if (!gp_check_length("seq", span.length, length)) gpl_raise_last(L);
  int64_t done = 0;
  do { // even nothing cannot be read while recording
    gp_span piece = {span.vector, span.offset + done, smaller(most, length - done), 0};
    if (!gp_download(span.vector->stream, piece, buffer)) gpl_raise_last(L);
    for (int64_t k = 0; k < piece.length; k++) {
      gpl_push_literal(L, gp_literal_from(type, buffer + (size_t)k * size));
      store(L, table, ++done);
    }
  } while (done < length);
  lua_pop(L, 1);
}
