// A function's bytecode leads to an entry, which for each number of arguments lists variants. A
// variant is a graph, and the steps that read what the function refers to: upvalues, globals and
// fields. It fits a function if each value that is read has the signature it was compiled for.
#include "lua/function.h"

#include <lualib.h>
#include <string.h>

#include "lua/operator.h"
#include "lua/sequence.h"
#include "lua/values.h"

// The registry's keys. Only their addresses matter.
static const char COMPILER, ENTRIES_BY_CODE, ENTRIES_BY_FUNCTION;

enum { MAX_ENTRIES = 1024, MAX_VARIANTS = 8 };

// A variant is a list: its graph, its number of captures, and then the fields of each step. The
// function is value 1, and each step reads one more.
enum { VARIANT_GRAPH = 1, VARIANT_CAPTURE_COUNT, VARIANT_STEPS };
enum { STEP_KIND, STEP_PARENT, STEP_KEY, STEP_SIGNATURE, STEP_CAPTURE, STEP_FIELDS };
enum { READ_UPVALUE = 1, READ_FIELD, READ_FIELD_BY_VALUE, READ_LENGTH };

// lua_dump writes a few bytes at a time, which is too slow through a luaL_Buffer.
typedef struct {
  char *bytes;
  size_t size, room;
} dump;

static int write_dump(lua_State *L, const void *bytes, size_t size, void *data) {
  (void)L;
  dump *to = data;
  if (size > 0 && to->size + size <= to->room) memcpy(to->bytes + to->size, bytes, size);
  to->size += size;
  return 0;
}

// Pushes the bytecode, or a C function itself.
static void push_code(lua_State *L, int function, bool strip) {
  char small[2048];
  dump code = {small, 0, sizeof small};
  lua_pushvalue(L, function);
  if (lua_dump(L, write_dump, &code, strip) != 0) return;
  if (code.size > code.room) {
    code = (dump){lua_newuserdatauv(L, code.size, 0), 0, code.size};
    lua_insert(L, -2);
    lua_dump(L, write_dump, &code, strip);
    lua_pop(L, 1);
  }
  lua_pushlstring(L, code.bytes, code.size);
  lua_remove(L, -2);
}

static void empty_cache(lua_State *L) {
  lua_newtable(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &ENTRIES_BY_CODE);
  lua_newtable(L);
  lua_createtable(L, 0, 1);
  lua_pushliteral(L, "k");
  lua_setfield(L, -2, "__mode");
  lua_setmetatable(L, -2);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &ENTRIES_BY_FUNCTION);
}

// The entries are also listed, to count them.
static void push_entry_by_code(lua_State *L, int function) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &ENTRIES_BY_CODE);
  push_code(L, function, true);
  lua_pushvalue(L, -1);
  if (lua_rawget(L, -3) == LUA_TNIL) {
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, -2);
    lua_pushvalue(L, -2);
    lua_rawset(L, -5);
    lua_pushvalue(L, -1);
    lua_rawseti(L, -4, (lua_Integer)lua_rawlen(L, -4) + 1);
  }
  lua_replace(L, -3);
  lua_pop(L, 1);
}

// Remembering a closure costs as much as a dump, and is wasted on one that is made for a single
// call. So that is done only for the functions that an operator calls.
static void push_entry(lua_State *L, int function) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &ENTRIES_BY_FUNCTION);
  lua_pushvalue(L, function);
  if (lua_rawget(L, -2) == LUA_TNIL) {
    lua_pop(L, 1);
    push_entry_by_code(L, function);
    lua_pushvalue(L, function);
    lua_pushvalue(L, -2);
    lua_rawset(L, -4);
  }
  lua_remove(L, -2);
}

// All that the compiler may rely on about a value.
static void push_signature(lua_State *L, int index) {
  int type = lua_type(L, index);
  const gp_expr *op = type == LUA_TUSERDATA ? gpl_to_operator(L, index) : NULL;
  if (lua_iscfunction(L, index)) {
    lua_pushvalue(L, index);
  } else if (type == LUA_TFUNCTION) {
    push_entry(L, index);
  } else if (op && op->kind == GP_EXPR_NAMED) {
    lua_pushstring(L, gp_expr_name(op));
  } else if (op) {
    lua_pushinteger(L, op->arity == 0 && op->result_count == 1 ? 0 : op->result_count);
  } else {
    lua_pushstring(L, type == LUA_TUSERDATA && gpl_to_sequence(L, index) ? "sequence"
                                                                         : lua_typename(L, type));
  }
}

static int integer_at(lua_State *L, int list, int position) {
  lua_rawgeti(L, list, position);
  int integer = (int)lua_tointeger(L, -1);
  lua_pop(L, 1);
  return integer;
}

// Value n is at `variant` + n on the stack.
static void push_value(lua_State *L, int variant, int step) {
  int parent = variant + integer_at(L, variant, step + STEP_PARENT);
  switch (integer_at(L, variant, step + STEP_KIND)) {
  case READ_UPVALUE:
    if (!lua_getupvalue(L, parent, integer_at(L, variant, step + STEP_KEY))) lua_pushnil(L);
    return;
  case READ_LENGTH: lua_len(L, parent); return;
  case READ_FIELD: lua_rawgeti(L, variant, step + STEP_KEY); break;
  default: lua_pushvalue(L, variant + integer_at(L, variant, step + STEP_KEY));
  }
  lua_gettable(L, parent);
}

// The value at `index` as a node, in `leaf` unless it is one already. The closure on top of the
// stack keeps it alive.
static const gp_expr *capture(lua_State *L, int index, int number, gp_expr *leaf) {
  *leaf = gp_literal_expr(gp_integer_literal(0));
  if (gpl_to_literal(L, index, &leaf->literal)) return leaf;
  lua_pushvalue(L, index);
  lua_setiuservalue(L, -2, 1 + number);
  const gp_expr *op = gpl_to_operator(L, index);
  if (op) return op;
  leaf->table = gpl_check_sequence(L, index, "v");
  leaf->device = gp_device_of_sequence(leaf->table);
  return leaf;
}

static void push_closure(lua_State *L, int variant, int end) {
  size_t slots = 1 + (size_t)integer_at(L, variant, VARIANT_CAPTURE_COUNT);
  gpl_node *closure = gpl_new_node(L, slots * (sizeof(gp_expr *) + sizeof(gp_expr)), (int)slots);
  gp_expr *leaf = (gp_expr *)(closure->operand + slots);
  lua_rawgeti(L, variant, VARIANT_GRAPH);
  const gp_expr *graph = lua_touserdata(L, -1);
  lua_setiuservalue(L, -2, 1);
  closure->expr = (gp_expr){.kind = GP_EXPR_CLOSURE,
                            .result_count = graph->result_count,
                            .operand = closure->operand,
                            .callee = graph};
  for (int step = VARIANT_STEPS, value = variant + 2; step < end; step += STEP_FIELDS, value++) {
    int number = integer_at(L, variant, step + STEP_CAPTURE);
    if (number == 0) continue;
    closure->operand[number] = capture(L, value, number, &leaf[number]);
    if (!closure->expr.device) closure->expr.device = closure->operand[number]->device;
  }
}

// Pops the variant on top of the stack. If it fits, the function is replaced by an operator.
static bool try_variant(lua_State *L, int function) {
  int variant = lua_gettop(L), end = (int)lua_rawlen(L, variant);
  bool fits = true;
  luaL_checkstack(L, end / STEP_FIELDS + LUA_MINSTACK, NULL);
  lua_pushvalue(L, function);
  for (int step = VARIANT_STEPS; fits && step < end; step += STEP_FIELDS) {
    push_value(L, variant, step);
    push_signature(L, lua_gettop(L));
    lua_rawgeti(L, variant, step + STEP_SIGNATURE);
    fits = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
  }
  if (fits) {
    push_closure(L, variant, end);
    lua_replace(L, function);
  }
  lua_settop(L, variant - 1);
  return fits;
}

// Pushes a new variant, which also goes to the front of the list at `variants`.
static void compile(lua_State *L, int function, const char *argument, int argument_count,
                    int variants) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &COMPILER);
  lua_pushvalue(L, function);
  lua_pushinteger(L, argument_count);
  lua_call(L, 2, 1);
  if (!lua_istable(L, -1)) gpl_raise_argument(L, argument, "%s", lua_tostring(L, -1));
  for (int k = MAX_VARIANTS; k > 1; k--) {
    lua_rawgeti(L, variants, k - 1);
    lua_rawseti(L, variants, k);
  }
  lua_pushvalue(L, -1);
  lua_rawseti(L, variants, 1);
}

void gpl_compile_function(lua_State *L, int index, const char *argument, int argument_count) {
  int top = lua_gettop(L), variants = top + 3;
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &ENTRIES_BY_CODE);
  if (lua_rawlen(L, -1) >= MAX_ENTRIES) empty_cache(L);
  push_entry_by_code(L, index);
  if (lua_rawgeti(L, -1, argument_count) == LUA_TNIL) {
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_rawseti(L, -3, argument_count);
  }
  bool found = false;
  for (int k = 1; !found && lua_rawgeti(L, variants, k) != LUA_TNIL; k++)
    found = try_variant(L, index);
  if (!found) {
    compile(L, index, argument, argument_count, variants);
    if (!try_variant(L, index))
      gpl_raise_argument(L, argument,
                         "what the function refers to changes from one read to the next");
  }
  lua_settop(L, top);
}

static int set_compiler(lua_State *L) {
  lua_settop(L, 1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &COMPILER);
  return 0;
}

// These three spare the compiler Lua's debug library, which a host may leave out.
static int bytecode(lua_State *L) {
  push_code(L, 1, false);
  return 1;
}

static int upvalue(lua_State *L) { return lua_getupvalue(L, 1, (int)lua_tointeger(L, 2)) != NULL; }

static int signature(lua_State *L) {
  push_signature(L, 1);
  return 1;
}

void gpl_open_functions(lua_State *L) {
  static const gpl_function functions[] = {{"set_compiler", set_compiler, 0},
                                           {"bytecode", bytecode, 0},
                                           {"upvalue", upvalue, 0},
                                           {"signature", signature, 0},
                                           {0}};
  empty_cache(L);
  gpl_set_functions(L, functions, 0);
  lua_pushcfunction(L, luaopen_math); // Lua's own, whatever has been done to the global
  lua_call(L, 0, 1);
  lua_setfield(L, -2, "math");
}
