// Only the library's own Lua calls these, so they trust their arguments.
#include "lua/operator/inspection.h"

#include "ir/constant_folding.h"
#include "lua/base/values.h"
#include "lua/operator/bytecode.h"
#include "lua/vector/sequence.h"

// With these four the compiler does not need Lua's debug library, which a host may leave out.
static int bytecode(lua_State *L) {
  gpl_push_bytecode(L, 1);
  return 1;
}

static int upvalue(lua_State *L) { return lua_getupvalue(L, 1, (int)gpl_to_integer(L, 2)) != NULL; }

static int environment(lua_State *L) {
  gpl_push_environment(L, 1);
  return 1;
}

static int metatable(lua_State *L) {
  if (!lua_getmetatable(L, 1)) lua_pushnil(L);
  return 1;
}

// Reads from C, as lua/operator/function.c does. A metamethod that raises then blames no line of
// the compiler.
static int field(lua_State *L) {
  lua_gettable(L, 1);
  return 1;
}

static int length(lua_State *L) {
  gpl_push_length(L, 1);
  return 1;
}

// The object of a view of numbers. Their f32 copies, if any, follow them.
typedef struct {
  gp_sequence sequence;
  gp_view view;
  gp_value number[];
} numbers_object;

static bool read_entry(lua_State *L, int64_t k, int wanted_type, gp_literal *literal) {
  bool is_found = gpl_raw_get_at(L, 1, k + 1) == wanted_type && gpl_to_literal(L, -1, literal);
  lua_pop(L, 1);
  return is_found;
}

// internal.numbers(list, count, wants_booleans). Any other entry becomes 0 or false.
static int numbers(lua_State *L) {
  int64_t count = gpl_to_integer(L, 2);
  bool wants_booleans = lua_toboolean(L, 3);
  int wanted_type = wants_booleans ? LUA_TBOOLEAN : LUA_TNUMBER;
  gp_type type = wants_booleans ? GP_BOOL : GP_I64;
  gp_literal literal;
  for (int64_t k = 0; type == GP_I64 && k < count; k++) {
    if (read_entry(L, k, wanted_type, &literal)) type = literal.type;
  }
  size_t bytes = (size_t)count * (sizeof(gp_value) + sizeof(float));
  numbers_object *made =
      gpl_new_object(L, gpl_state_of(L), GPL_CLASS_VIEW, sizeof *made + bytes, 0);
  float *as_f32 = type == GP_F64 ? (float *)(made->number + count) : NULL;
  for (int64_t k = 0; k < count; k++) {
    if (!read_entry(L, k, wanted_type, &literal)) continue;
    gp_value value = gp_compute_cast(literal.value, literal.type, type);
    gp_store_value((char *)made->number + gp_bytes_of(type, k), value, gp_type_size(type));
    if (as_f32) as_f32[k] = gp_compute_cast(value, GP_F64, GP_F32).f32;
  }
  made->view = (gp_view){
      GP_VIEW_NUMBERS, .length = count, .numbers = {type, made->number}, .as_f32 = {GP_F32, as_f32},
      .part_count = 1, .size = 1};
  made->sequence.view = &made->view;
  return 1;
}

const gpl_function gpl_inspection_internals[] = {{"bytecode", bytecode, 0},
                                                 {"upvalue", upvalue, 0},
                                                 {"environment", environment, 0},
                                                 {"metatable", metatable, 0},
                                                 {"open_library", gpl_open_library, 0},
                                                 {"field", field, 0},
                                                 {"length", length, 0},
                                                 {"numbers", numbers, 0},
                                                 {0}};
