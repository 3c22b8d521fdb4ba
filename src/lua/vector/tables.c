// Converts between tables and elements, in one pass.
//
// A table with a hole must be refused, but #t may stop at the hole, and examining every key would
// be slow. So for each element that it reads, the pass also advances `next` by one key, without
// looking at it. If no integer key is left at the end, there was no hole. Advancing is about half
// of the pass's cost. On LuaJIT it is more, so there a short table's keys are counted beforehand.
#include "lua/vector/tables.h"

#include <inttypes.h>
#include <math.h>

#include "base/integers.h"
#include "base/types.h"
#include "lua/base/values.h"
#include "lua/vector/sequence.h"
#include "runtime/recording.h"
#include "runtime/span.h"
#include "runtime/transfer.h"

// A long table passes through a buffer of this size, piece by piece. A buffer for all of it would
// cost page faults, and then a collection.
enum { PIECE_BYTES = 1 << 20 };

// The elements that are read through __index between two looks for an interrupt.
enum { PROXY_PIECE = 1 << 12 };

static int64_t piece_length(gp_type type) { return (int64_t)(PIECE_BYTES / gp_type_size(type)); }

static bool refuse_hole(lua_State *L, int index) {
  int64_t position = 1;
  for (; gpl_raw_get_at(L, index, position) != LUA_TNIL; position++) lua_pop(L, 1);
  return gp_fail("the table has a hole (nil) at index %" PRId64, position);
}

// The field `n`, as table.pack sets it, or -1.
static int64_t packed_count(lua_State *L, int index) {
  lua_pushliteral(L, "n");
  lua_rawget(L, index);
  int64_t count = gpl_is_integer(L, -1) ? gpl_to_integer(L, -1) : -1;
  lua_pop(L, 1);
  return count;
}

// The slow check, which examines every key. `packed` is the table's field `n`, or -1.
static bool check_keys(lua_State *L, int index, int64_t packed) {
  int64_t count = 0, last = 0;
  bool has_others = false;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    int64_t key = gpl_is_integer(L, -2) ? gpl_to_integer(L, -2) : -1;
    if (key == 0) return gp_fail("the table has an index 0, but a sequence starts at 1");
    count += key > 0;
    has_others |= key < 0;
    if (key > last) last = key;
  }
  if (count != last || packed > count) return refuse_hole(L, index);
  return count > 0 || !has_others || packed == 0 ||
         gp_fail("the table has keys, but no elements from index 1 on");
}

static _Noreturn void raise_for(lua_State *L, const gpl_table *table) {
  gp_name_argument(table->argument);
  gpl_raise_last(L);
}

// Whether Lua's heap is large enough to hold so many values. The length of a sparse table can be
// far greater than that, and must then not be used to size a buffer.
static bool is_plausible(lua_State *L, int64_t length) {
  enum { MOST_VALUES_PER_KIB = 128 };
  return length / MOST_VALUES_PER_KIB <= gpl_heap_kib(L);
}

static int64_t ask_length(lua_State *L, int index, const char *argument) {
  int64_t length;
  (void)luaL_callmeta(L, index, "__len");
  if (!gpl_convert_integer(L, -1, &length) || length < 0)
    gpl_raise_argument(L, argument, "its __len gave %s, which is no length", gpl_describe(L, -1));
  lua_pop(L, 1);
  return length;
}

gpl_table gpl_check_table(lua_State *L, int index, gp_type type, const char *argument) {
  gpl_table table = {index, argument, type, (int64_t)gpl_raw_length(L, index),
                     .is_proxy = gpl_get_metafield(L, index, "__len") != LUA_TNIL};
  if (table.is_proxy) {
    lua_pop(L, 1);
    table.length = ask_length(L, index, argument);
    return table;
  }
  int64_t packed = packed_count(L, index);
  bool must_check_keys =
      table.length == 0 || !is_plausible(L, table.length) || packed > table.length;
  if (must_check_keys && !check_keys(L, index, packed)) raise_for(L, &table);
  return table;
}

void gpl_check_no_holes(lua_State *L, const gpl_table *table) {
  if (!table->is_proxy && !check_keys(L, table->index, -1)) raise_for(L, table);
}

// The fast path, which needs one call of Lua's API. It returns false where gpl_to_element must
// decide. That includes numbers from 2^53 on: going through a double could round such
// an integer twice.
static inline bool convert_number(lua_State *L, int index, gp_type type, int64_t least,
                                  int64_t greatest, gp_value *value) {
  if (gp_is_float(type)) {
    double number = lua_tonumber(L, index);
    *value = type == GP_F32 ? gp_f32_value((float)number) : (gp_value){.f64 = number};
    return fabs(number) < 0x1p53;
  }
  return gpl_convert_integer(L, index, &value->i64) && type != GP_BOOL && value->i64 >= least &&
         value->i64 <= greatest;
}

// Converts `count` elements from offset `first` on into `to`, and returns how many it converted
// before one did not fit. The key on top of the stack is advanced once for each element. Unless
// it `takes_cdata`, it also stops at one of those, and so runs no Lua code.
static int64_t pack(lua_State *L, const gpl_table *table, int64_t first, int64_t count, char *to,
                    bool takes_cdata) {
  gp_type type = table->type;
  size_t size = gp_type_size(type);
  int64_t least = gp_least_value(type).i64,
          greatest = gp_greatest_value(type == GP_U64 ? GP_I64 : type).i64, packed = 0;
  int key = lua_gettop(L), element = key + 2, index = table->index;
  for (; packed < count && lua_next(L, index); packed++, to += size) {
    gp_value value;
    int kind = gpl_raw_get_at(L, index, first + packed + 1);
    if (!(kind == LUA_TNUMBER && convert_number(L, element, type, least, greatest, &value)) &&
        ((gpl_is_cdata(kind) && !takes_cdata) || !gpl_to_element(L, element, type, &value)))
      break;
    gp_store_value(to, value, size);
    lua_settop(L, key);
  }
  lua_settop(L, key);
  return packed;
}

// Finishes the traversal from the key on top of the stack, which it pops. `pack` has passed one key
// for each element, so if no integer key remains, the table has none beyond its elements.
static bool check_other_keys(lua_State *L, const gpl_table *table) {
  bool has_integer = false;
  for (; lua_next(L, table->index); lua_pop(L, 1)) has_integer |= gpl_is_integer(L, -2);
  return !has_integer || check_keys(L, table->index, -1);
}

// A hole is reported in preference to the value, since it may be the reason why the value is nil.
static _Noreturn void refuse_element(lua_State *L, const gpl_table *table, int64_t position) {
  gpl_raw_get_at(L, table->index, position);
  if (!check_keys(L, table->index, -1)) raise_for(L, table);
  gpl_raise_does_not_fit(L, -1, table->type, table->argument, position);
}

static void pack_proxy(lua_State *L, const gpl_table *table, char *to) {
  size_t size = gp_type_size(table->type);
  for (int64_t position = 1; position <= table->length; position++, to += size) {
    if (position % PROXY_PIECE == 1) gpl_poll_before_piece(L, table->preceding + position - 1);
    gpl_get_at(L, table->index, position);
    gp_store_value(to, gpl_check_element(L, -1, table->type, table->argument, position), size);
    lua_pop(L, 1);
  }
}

// Whether a quick count finds one key for each element, besides table.pack's `n`. If no element is
// then nil, there is no other key. The time limit cannot stop the count, so a long table gets none.
static bool has_key_per_element(lua_State *L, const gpl_table *table) {
  if (table->length > piece_length(table->type)) return false;
  int64_t count = gpl_count_keys_quickly(L, table->index);
  return count > 0 && (count == table->length ||
                       (count == table->length + 1 && packed_count(L, table->index) >= 0));
}

// Returns false if the type is an integer's and the number is not whole.
static inline bool convert_double(double number, gp_type type, bool is_float, gp_value *value) {
  if (is_float) {
    *value = type == GP_F32 ? gp_f32_value((float)number) : (gp_value){.f64 = number};
    return true;
  }
  value->i64 = (int64_t)number;
  return (double)value->i64 == number;
}

// As `pack`, for a whole table whose keys were counted. That is on LuaJIT, where every number is a
// double. The values are popped in batches, since each call of the API counts.
static void pack_counted(lua_State *L, const gpl_table *table, char *to) {
  enum { BATCH = 16 };
  const gp_type type = table->type;
  const size_t size = gp_type_size(type);
  const bool is_float = gp_is_float(type);
  double least = -0x1p53, greatest = 0x1p53; // gpl_to_element decides on numbers beyond these
  if (!is_float && (size < sizeof(double) || type == GP_U64))
    least = (double)gp_least_value(type).i64;
  if (!is_float && size < sizeof(double)) greatest = (double)gp_greatest_value(type).i64;
  if (type == GP_BOOL) greatest = -1;
  const int top = lua_gettop(L), index = table->index, length = (int)table->length;
  luaL_checkstack(L, BATCH + LUA_MINSTACK, NULL);
  for (int position = 1; position <= length; position++, to += size) {
    double number = gpl_raw_get_at(L, index, position) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    gp_value value;
    if (!(number >= least && number <= greatest &&
          convert_double(number, type, is_float, &value)) &&
        !gpl_to_element(L, lua_gettop(L), type, &value))
      refuse_element(L, table, position);
    gp_store_value(to, value, size);
    if (position % BATCH == 0) lua_settop(L, top);
  }
  lua_settop(L, top);
}

void gpl_pack_table_into(lua_State *L, const gpl_table *table, char *buffer) {
  if (table->is_proxy) {
    pack_proxy(L, table, buffer);
    return;
  }
  if (GPL_LUAJIT && has_key_per_element(L, table)) {
    gpl_poll_before_piece(L, table->preceding);
    pack_counted(L, table, buffer);
    return;
  }
  lua_pushnil(L);
  int64_t most = piece_length(table->type), size = (int64_t)gp_type_size(table->type);
  for (int64_t first = 0; first < table->length; first += most) {
    gpl_poll_before_piece(L, table->preceding + first);
    int64_t count = gp_lesser(most, table->length - first);
    int64_t packed = pack(L, table, first, count, buffer + first * size, true);
    if (packed < count) refuse_element(L, table, first + packed + 1);
  }
  if (!check_other_keys(L, table)) raise_for(L, table);
}

const char *gpl_pack_table(lua_State *L, const gpl_table *table) {
  char *buffer = gpl_new_buffer(L, table->type, table->length);
  gpl_pack_table_into(L, table, buffer);
  return buffer;
}

// After a failure the vector is freed, so that GPL_TRY can create it again. If the table has
// a cdata, this succeeds, and leaves that on top of the stack and the vector freed.
static bool upload_in_pieces(lua_State *L, const gpl_table *table, gp_vector *vector,
                             char *buffer) {
  int64_t most = piece_length(table->type);
  lua_pushnil(L);
  for (int64_t first = 0; first < table->length; first += most) {
    gp_span piece = {vector, first, gp_lesser(most, table->length - first), 0};
    int64_t packed = pack(L, table, first, piece.length, buffer, false);
    if (packed == piece.length && !gp_poll_interrupt(gp_interrupt_of(gp_stream_of(vector))) &&
        gp_upload(gp_stream_of(vector), piece, buffer))
      continue;
    gp_free_vector(vector);
    if (packed < piece.length) {
      if (gpl_is_cdata(gpl_raw_get_at(L, table->index, first + packed + 1))) return true;
      refuse_element(L, table, first + packed + 1);
    }
    lua_pop(L, 1);
    return false;
  }
  if (!gp_free_unless(check_other_keys(L, table), vector)) raise_for(L, table);
  return true;
}

// Pushes a new vector, and returns true, unless the table has a cdata.
static bool push_in_pieces(lua_State *L, const gpl_table *table, gp_stream *stream) {
  char *buffer = gpl_new_buffer(L, table->type, piece_length(table->type));
  gp_vector *vector = gpl_new_vector(L)->vector;
  GPL_TRY(L, gp_new_vector(vector, stream, table->type, table->length) &&
                 upload_in_pieces(L, table, vector, buffer));
  return !gpl_is_cdata(lua_type(L, -1));
}

// A recording gets the table whole, since each piece would be a step of its own.
void gpl_upload_table(lua_State *L, const gpl_table *table, gp_stream *stream) {
  if (table->is_proxy || table->length <= piece_length(table->type) ||
      gp_active_recording(stream->device->context) || !push_in_pieces(L, table, stream))
    gpl_push_vector_of(L, stream, table->type, gpl_pack_table(L, table), table->length);
}

// The pieces share one time limit, and the hooks run between them.
static bool download_piece(lua_State *L, gp_span piece, char *buffer, bool is_first) {
  gpl_state *state = gpl_state_of(L);
  gp_interrupt *interrupt = &gpl_context_in(L, state)->interrupt;
  if (is_first) {
    gpl_begin_watch(L, state);
  } else {
    gp_begin_watch(interrupt, L);
  }
  return gpl_end_watch(L, state,
                       (is_first || !gp_poll_interrupt(interrupt)) &&
                           gp_download(gp_stream_of(piece.vector), piece, buffer));
}

// A table with a metatable is filled from one whole download, since its __newindex could change the
// vector between two pieces.
void gpl_download_into_table(lua_State *L, int index, int table) {
  bool has_metatable = lua_getmetatable(L, table);
  if (has_metatable) lua_pop(L, 1);
  gp_span span = gpl_check_span(L, index, "seq");
  gp_type type = span.vector->type;
  int64_t length = span.length,
          most = has_metatable ? length : gp_lesser(length, piece_length(type));
  const size_t size = gp_type_size(type);
  char *buffer = gpl_new_buffer(L, type, most);
  int64_t done = 0;
  do { // runs for an empty vector too, since reading while recording must raise
    // A finalizer may have freed or resized it. gpl_check_span would restart the time limit.
    if (!(gp_resolve(gpl_check_sequence(L, index, "seq"), &span) || gp_blame("seq")) ||
        !gp_check_length("seq", span.length, length))
      gpl_raise_last(L);
    gp_span piece = {span.vector, span.offset + done, gp_lesser(most, length - done), 0};
    if (!download_piece(L, piece, buffer, done == 0)) gpl_raise_last(L);
    for (int64_t k = 0; k < piece.length; k++) {
      gpl_push_element(L, type, buffer + (size_t)k * size);
      if (has_metatable) {
        gpl_set_at(L, table, ++done);
      } else {
        gpl_raw_set_at(L, table, ++done);
      }
    }
  } while (done < length);
  lua_pop(L, 1);
}
