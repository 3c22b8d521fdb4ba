// A function's bytecode leads to an entry, which for each number of arguments lists variants. A
// variant is a graph, and the steps that read what the function refers to: upvalues, globals and
// fields. It fits a function if each value that is read has the signature it was compiled for.
#include "lua/operator/function.h"

#include <lualib.h>

#include "lua/base/values.h"
#include "lua/operator/bytecode.h"
#include "lua/operator/operator.h"
#include "lua/vector/sequence.h"

static char COMPILER; // its address is the registry's key

enum { MAX_VARIANTS = 8 };

// The compiler gives a list: the graph, the number of captures, and then the fields of each step.
// The function is value 1, and each step reads one more.
enum { LIST_GRAPH = 1, LIST_CAPTURE_COUNT, LIST_STEPS };
enum { STEP_KIND, STEP_PARENT, STEP_KEY, STEP_SIGNATURE, STEP_CAPTURE, STEP_FIELDS };
enum { READ_UPVALUE = 1, READ_FIELD, READ_FIELD_BY_VALUE, READ_LENGTH };

typedef struct {
  int kind, parent, key, capture;
  int type; // Lua's, which is the whole signature of all but functions and userdata
} step;

// The list's numbers, where they are quicker to read.
enum { VARIANT_LIST = 1, VARIANT_CLOSURE }; // its user values; a closure without captures is kept
typedef struct {
  const gp_expr *graph;
  int capture_count, step_count;
  step step[];
} variant;

static int field_of(int step_number, int field) {
  return LIST_STEPS + step_number * STEP_FIELDS + field;
}

// All that the compiler may rely on about a value.
static void push_signature(lua_State *L, int index) {
  int type = lua_type(L, index);
  const gp_expr *op = type == LUA_TUSERDATA ? gpl_to_operator(L, index) : NULL;
  if (lua_iscfunction(L, index)) {
    lua_pushvalue(L, index);
  } else if (type == LUA_TFUNCTION) {
    gpl_push_remembered_entry(L, index);
  } else if (op && op->kind == GP_EXPR_NAMED) {
    lua_pushstring(L, gp_expr_name(op));
  } else if (op) {
    lua_pushinteger(L, op->arity == 0 && op->result_count == 1 ? 0 : op->result_count);
  } else {
    lua_pushstring(L, type == LUA_TUSERDATA && gpl_to_sequence(L, index) ? "sequence"
                                                                         : lua_typename(L, type));
  }
}

// Value n is at `list` + n on the stack.
static void push_value(lua_State *L, int list, const step *read, int step_number) {
  int parent = list + read->parent;
  switch (read->kind) {
  case READ_UPVALUE:
    if (!lua_getupvalue(L, parent, read->key)) lua_pushnil(L);
    return;
  case READ_LENGTH: lua_len(L, parent); return;
  case READ_FIELD: lua_rawgeti(L, list, field_of(step_number, STEP_KEY)); break;
  default: lua_pushvalue(L, list + read->key);
  }
  lua_gettable(L, parent);
}

// Of the value on top of the stack.
static bool has_signature(lua_State *L, int list, step *read, int step_number) {
  int type = lua_type(L, -1);
  if (type == read->type && type != LUA_TFUNCTION && type != LUA_TUSERDATA) return true;
  push_signature(L, lua_gettop(L));
  lua_rawgeti(L, list, field_of(step_number, STEP_SIGNATURE));
  bool fits = lua_rawequal(L, -1, -2);
  lua_pop(L, 2);
  if (fits) read->type = type;
  return fits;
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

static void push_new_closure(lua_State *L, int list, const variant *own) {
  size_t slots = 1 + (size_t)own->capture_count;
  gpl_node *closure =
      gpl_new_node(L, slots * sizeof(gp_expr *) + (slots - 1) * sizeof(gp_expr), (int)slots);
  gp_expr *leaf = (gp_expr *)(closure->operand + slots);
  lua_pushvalue(L, list);
  lua_setiuservalue(L, -2, 1);
  closure->expr = (gp_expr){.kind = GP_EXPR_CLOSURE,
                            .result_count = own->graph->result_count,
                            .operand = closure->operand,
                            .callee = own->graph};
  for (int k = 0; k < own->step_count; k++) {
    int number = own->step[k].capture;
    if (number == 0) continue;
    closure->operand[number] = capture(L, list + 2 + k, number, &leaf[number - 1]);
    if (!closure->expr.device) closure->expr.device = closure->operand[number]->device;
  }
}

// The variant is just below its list.
static void push_closure(lua_State *L, int list, const variant *own) {
  if (own->capture_count > 0) {
    push_new_closure(L, list, own);
  } else if (lua_getiuservalue(L, list - 1, VARIANT_CLOSURE) == LUA_TNIL) {
    push_new_closure(L, list, own);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, list - 1, VARIANT_CLOSURE);
  }
}

// Pops the variant on top of the stack. If it fits, the function is replaced by an operator.
static bool try_variant(lua_State *L, int function) {
  variant *own = lua_touserdata(L, -1);
  int list = lua_gettop(L) + 1;
  bool fits = true;
  luaL_checkstack(L, own->step_count + LUA_MINSTACK, NULL);
  lua_getiuservalue(L, -1, VARIANT_LIST);
  lua_pushvalue(L, function);
  for (int k = 0; fits && k < own->step_count; k++) {
    push_value(L, list, &own->step[k], k);
    fits = has_signature(L, list, &own->step[k], k);
  }
  if (fits) {
    push_closure(L, list, own);
    lua_replace(L, function);
  }
  lua_settop(L, list - 2);
  return fits;
}

static int integer_at(lua_State *L, int list, int position) {
  lua_rawgeti(L, list, position);
  int integer = (int)lua_tointeger(L, -1);
  lua_pop(L, 1);
  return integer;
}

// Replaces the compiler's list, on top of the stack, by a variant.
static void make_variant(lua_State *L) {
  int list = lua_gettop(L), count = ((int)lua_rawlen(L, list) + 1 - LIST_STEPS) / STEP_FIELDS;
  variant *made =
      lua_newuserdatauv(L, sizeof *made + (size_t)count * sizeof(step), VARIANT_CLOSURE);
  lua_rawgeti(L, list, LIST_GRAPH);
  *made = (variant){lua_touserdata(L, -1), integer_at(L, list, LIST_CAPTURE_COUNT), count};
  lua_pop(L, 1);
  for (int k = 0; k < count; k++) {
    made->step[k] = (step){integer_at(L, list, field_of(k, STEP_KIND)),
                           integer_at(L, list, field_of(k, STEP_PARENT)),
                           integer_at(L, list, field_of(k, STEP_KEY)),
                           integer_at(L, list, field_of(k, STEP_CAPTURE)), LUA_TNONE};
  }
  lua_insert(L, list);
  lua_setiuservalue(L, list, VARIANT_LIST);
}

// Pushes a new variant, which also goes to the front of the list at `variants`.
static void compile(lua_State *L, int function, const char *argument, int argument_count,
                    int variants) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &COMPILER);
  lua_pushvalue(L, function);
  lua_pushinteger(L, argument_count);
  lua_call(L, 2, 1);
  if (!lua_istable(L, -1)) gpl_raise_argument(L, argument, "%s", lua_tostring(L, -1));
  make_variant(L);
  for (int k = MAX_VARIANTS; k > 1; k--) {
    lua_rawgeti(L, variants, k - 1);
    lua_rawseti(L, variants, k);
  }
  lua_pushvalue(L, -1);
  lua_rawseti(L, variants, 1);
}

void gpl_compile_function(lua_State *L, int index, const char *argument, int argument_count) {
  int top = lua_gettop(L), variants = top + 2;
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  gpl_push_entry(L, index);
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
    gpl_bound_entries(L);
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
  gpl_push_bytecode(L, 1);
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

  gpl_bound_entries(L);
  gpl_set_functions(L, functions, 0);
  lua_pushcfunction(L, luaopen_math); // Lua's own, whatever has been done to the global
  lua_call(L, 0, 1);
  lua_setfield(L, -2, "math");
  luaL_getsubtable(L, LUA_REGISTRYINDEX, "gpuprim.modules");
  lua_setfield(L, -2, "modules");
}
