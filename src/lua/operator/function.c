// The cache of compiled Lua functions. A function's bytecode leads to a cache entry, which has a
// tree of variants for each number of arguments, and again for for_each. A variant is an expression
// graph, with the reads of upvalues, globals and fields that the compiler made for it. Each call
// repeats those reads, and uses the variant if every value has the signature that it had then. At
// the first that has not, the read and the new signature choose the next variant to try. So however
// many variants there are, a call makes each read about once.
#include "lua/operator/function.h"

#include "base/types.h"
#include "compile/expression.h"
#include "compile/view.h"
#include "lua/base/failure.h"
#include "lua/base/values.h"
#include "lua/operator/bytecode.h"
#include "lua/operator/node.h"
#include "lua/vector/sequence.h"

static char COMPILER; // its address is the registry's key

// About how much of Lua's heap these take. A small variant counts as a larger one, so that a stream
// of small functions, each used once, keeps only a few MiB.
enum { BYTES_PER_READ = 52, BYTES_PER_NODE = 384, LEAST_VARIANT_BYTES = 8192 };

typedef enum {
  READ_UPVALUE,
  READ_ENVIRONMENT,
  READ_FIELD,
  READ_FIELD_BY_SLOT,
  READ_LENGTH,
  READ_DERIVED, // what a function of the compiler's gives for one slot or two
  READ_FACT,    // the same, and the value is its own signature
} read_kind;

// A gpuprim.Read of lua/gpuprim/compiler/captures.lua. Slots number the values: the function is in
// slot 1, and each read fills the next.
typedef struct {
  read_kind kind;
  int parent;  // the slot of the function or table that is read
  int key;     // the upvalue's number, the slot that holds the field's key, or a second slot
  int capture; // the value's number in the graph, or 0 if the graph does not refer to it
  int type;    // the Lua type that last fitted, if that is the whole signature
  bool may_be_float;
} recorded_read;

typedef struct {
  const gp_expr *graph;
  int argument_count, capture_count, read_count;
  int shared_reads; // how many of the first are those of its parent in the tree, and fit here too
  recorded_read read[];
} variant;

// A variant's user values: a list of the Lua values that it needs; its children in the tree, by the
// slot and then the signature; and its operator, which is made only once if it has no captures.
enum { VARIANT_LIST = 1, VARIANT_BRANCHES, VARIANT_CLOSURE };

// That list holds the graph, and then the key and the signature of each read.
enum { LIST_GRAPH = 1, LIST_READS };
enum { KEPT_KEY, KEPT_SIGNATURE, KEPT_PER_READ };

static int kept_at(int read_number, int field) {
  return LIST_READS + read_number * KEPT_PER_READ + field;
}

// The signature of a value that is neither a function nor an operator. That of a zip or a shape has
// the numbers of its axes and parts.
static void push_type_name(lua_State *L, int index, int type) {
  const char *name = gpl_name_of_cdata_integer(L, index, type);
  const gp_sequence *sequence = type == LUA_TUSERDATA ? gpl_to_sequence(L, index) : NULL;
  if (sequence && (gp_is_shaped(sequence) || gp_part_count(sequence) > 1))
    lua_pushfstring(L, "sequence %d %d", gp_is_shaped(sequence) ? sequence->shape.axes : 1,
                    gp_part_count(sequence));
  else
    lua_pushstring(L, name ? name : sequence ? "sequence" : lua_typename(L, type));
}

// A value's signature is all that the compiler may assume about it: a C function itself, a Lua
// function's cache entry, an operation's name, a composition's number of results (0 if it is one
// value without placeholders), or else the name of its type.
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
    push_type_name(L, index, type);
  }
}

static void push_signature_for(lua_State *L, int index, const recorded_read *read) {
  (read->kind == READ_FACT ? lua_pushvalue : push_signature)(L, index);
}

// Repeats a read. The variant's list is at `list` on the stack, and slot n at `list` + n.
static void push_value(lua_State *L, int list, const recorded_read *read, int number) {
  int parent = list + read->parent;
  switch (read->kind) {
  case READ_UPVALUE:
    if (!lua_getupvalue(L, parent, read->key)) lua_pushnil(L);
    return;
  case READ_ENVIRONMENT: gpl_push_environment(L, parent); return;
  case READ_LENGTH: gpl_push_length(L, parent); return;
  case READ_DERIVED:
  case READ_FACT:
    gpl_raw_get_at(L, list, kept_at(number, KEPT_KEY));
    lua_pushvalue(L, parent);
    lua_pushvalue(L, list + read->key);
    lua_call(L, 2, 1);
    return;
  case READ_FIELD: gpl_raw_get_at(L, list, kept_at(number, KEPT_KEY)); break;
  default: lua_pushvalue(L, list + read->key);
  }
  lua_gettable(L, parent);
}

// Whether the value on top of the stack has the signature that the compiler saw.
static bool has_signature(lua_State *L, int list, recorded_read *read, int number) {
  int type = lua_type(L, -1);
  if (type == read->type) return true;
  push_signature_for(L, lua_gettop(L), read);
  gpl_raw_get_at(L, list, kept_at(number, KEPT_SIGNATURE));
  bool fits = lua_rawequal(L, -1, -2);
  lua_pop(L, 2);
  _Static_assert(LUA_TTABLE < LUA_TFUNCTION && LUA_TFUNCTION < LUA_TUSERDATA, "plain types first");
  if (fits && type < LUA_TFUNCTION && read->kind != READ_FACT) read->type = type;
  return fits;
}

// Returns the value at `index` as a node, which is built in `leaf` unless the value is an operator.
// The closure on top of the stack is made to keep the value alive.
static const gp_expr *capture(lua_State *L, int index, int number, gp_expr *leaf) {
  *leaf = gp_literal_expr(gp_integer_literal(0));
  if (gpl_to_literal(L, index, &leaf->literal)) return leaf;
  lua_pushvalue(L, index);
  gpl_set_user_value(L, -2, 1 + number);
  const gp_expr *op = gpl_to_operator(L, index);
  if (op) return op;
  if (lua_type(L, index) == LUA_TSTRING) { // the message of an error or assert
    leaf->text = lua_tostring(L, index);
    return leaf;
  }
  leaf->table = gpl_check_sequence(L, index, "v");
  leaf->device = gp_device_of_sequence(leaf->table);
  return leaf;
}

// Numbers and booleans are copied into the node, so nothing need keep them alive.
static bool copies_all_captures(const variant *own) {
  bool is_all_copied = true;
  for (const recorded_read *read = own->read; read < own->read + own->read_count; read++)
    is_all_copied &= !read->capture || read->type == LUA_TNUMBER || read->type == LUA_TBOOLEAN;
  return is_all_copied;
}

// Pushes a node that keeps the variant's list alive, and can keep each captured value that needs
// it.
static gpl_node *push_keeping_node(lua_State *L, int list, const variant *own, size_t extra) {
  if (GPL_HAS_ENVIRONMENTS && copies_all_captures(own)) {
    gpl_node *node = gpl_new_node(L, extra, 0);
    gpl_keep_as_environment(L, list);
    return node;
  }
  gpl_node *node = gpl_new_node(L, extra, 1 + own->capture_count);
  lua_pushvalue(L, list);
  gpl_set_user_value(L, -2, 1);
  return node;
}

// Pushes an operator that pairs the variant's graph with the captured values in the slots.
static void push_new_closure(lua_State *L, int list, const variant *own) {
  size_t slots = 1 + (size_t)own->capture_count;
  gpl_node *closure =
      push_keeping_node(L, list, own, slots * sizeof(gp_expr *) + (slots - 1) * sizeof(gp_expr));
  gp_expr *leaf = (gp_expr *)(closure->operand + slots);
  closure->expr = (gp_expr){.kind = GP_EXPR_CLOSURE,
                            .result_count = own->graph->result_count,
                            .operand = closure->operand,
                            .callee = own->graph};
  for (int k = 0; k < own->read_count; k++) {
    int number = own->read[k].capture;
    if (number == 0) continue;
    closure->operand[number] = capture(L, list + 2 + k, number, &leaf[number - 1]);
    if (own->read[k].may_be_float) leaf[number - 1].arity = own->argument_count;
    if (!closure->expr.device) closure->expr.device = closure->operand[number]->device;
  }
}

// The variant's userdata must be just below its list on the stack.
static void push_closure(lua_State *L, int list, const variant *own) {
  if (own->capture_count > 0) {
    push_new_closure(L, list, own);
  } else if (gpl_get_user_value(L, list - 1, VARIANT_CLOSURE) == LUA_TNIL) {
    push_new_closure(L, list, own);
    lua_pushvalue(L, -1);
    gpl_set_user_value(L, list - 1, VARIANT_CLOSURE);
  }
}

// Repeats a variant's reads from `first` on, with the slots before that one filled. Returns whether
// all fit. Otherwise the value on top of the stack is the first that does not.
static bool repeat_reads(lua_State *L, int list, variant *own, int first) {
  luaL_checkstack(L, own->read_count - first + LUA_MINSTACK, NULL);
  for (int k = first; k < own->read_count; k++) {
    push_value(L, list, &own->read[k], k);
    if (!has_signature(L, list, &own->read[k], k)) return false;
  }
  return true;
}

// Pushes the list and the first slot of the variant on top of the stack, and repeats its reads.
static bool try_variant(lua_State *L, int list, int function) {
  variant *own = lua_touserdata(L, -1);
  gpl_get_user_value(L, -1, VARIANT_LIST);
  lua_pushvalue(L, function);
  return repeat_reads(L, list, own, 0);
}

// After a read that did not fit: pushes the table of the variants that branch off there, and the
// key of the one to try next.
static void push_branch(lua_State *L, int list) {
  int misfit = lua_gettop(L), slot = misfit - list;
  if (gpl_get_user_value(L, list - 1, VARIANT_BRANCHES) == LUA_TNIL) {
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    gpl_set_user_value(L, list - 1, VARIANT_BRANCHES);
  }
  if (gpl_raw_get_at(L, -1, slot) == LUA_TNIL) {
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    gpl_raw_set_at(L, -3, slot);
  }
  lua_remove(L, -2);
  const variant *own = lua_touserdata(L, list - 1);
  push_signature_for(L, misfit, &own->read[slot - 2]);
}

// Goes down the tree from a variant that did not fit, and returns whether another does. If none
// does, it leaves on top of the stack the table and the key under which a new one belongs.
static bool try_branches(lua_State *L, int list) {
  for (;;) {
    push_branch(L, list);
    lua_pushvalue(L, -1);
    if (gpl_raw_get(L, -3) == LUA_TNIL) break;
    variant *next = lua_touserdata(L, -1);
    gpl_get_user_value(L, -1, VARIANT_LIST);
    lua_replace(L, list);
    lua_replace(L, list - 1);
    lua_settop(L, list + 1 + next->shared_reads);
    if (repeat_reads(L, list, next, next->shared_reads)) return true;
  }
  lua_pop(L, 1);
  return false;
}

// What a function is compiled for.
typedef struct {
  const char *argument; // its name in errors
  int argument_count;
  bool may_write;
} use;

// Looks a function up, and returns whether a variant fits. That is then just below `list` on the
// stack, followed by its list and its slots. Otherwise the last variant that was tried is there, or
// nil, and the top of the stack is as try_branches leaves it.
static bool find_variant(lua_State *L, int list, int function, use how) {
  int tree = how.argument_count + (how.may_write ? GP_MAX_ARGUMENTS + 1 : 0);
  gpl_push_entry(L, function);
  if (gpl_raw_get_at(L, -1, tree) != LUA_TNIL)
    return try_variant(L, list, function) || try_branches(L, list);
  lua_pushvalue(L, -2);
  lua_pushinteger(L, tree);
  return false;
}

// A field of the table on top of the stack, or 0 if it is no integer.
static int integer_field(lua_State *L, const char *name) {
  lua_getfield(L, -1, name);
  int integer = (int)gpl_to_integer(L, -1);
  lua_pop(L, 1);
  return integer;
}

// Pops a gpuprim.Read, and stores its key and signature in the variant's list.
static recorded_read pop_read(lua_State *L, int list, int number) {
  static const char *const kinds[] = {
      [READ_UPVALUE] = "upvalue", [READ_ENVIRONMENT] = "environment",
      [READ_FIELD] = "field",     [READ_FIELD_BY_SLOT] = "field_by_slot",
      [READ_LENGTH] = "length",   [READ_DERIVED] = "derived",
      [READ_FACT] = "fact",       NULL};
  recorded_read read = {.parent = integer_field(L, "parent"),
                        .key = integer_field(L, "key"),
                        .capture = integer_field(L, "capture"),
                        .type = LUA_TNONE};
  lua_getfield(L, -1, "key");
  gpl_raw_set_at(L, list, kept_at(number, KEPT_KEY));
  lua_getfield(L, -1, "signature");
  gpl_raw_set_at(L, list, kept_at(number, KEPT_SIGNATURE));
  lua_getfield(L, -1, "kind");
  read.kind = (read_kind)luaL_checkoption(L, -1, NULL, kinds);
  lua_getfield(L, -2, "may_be_float");
  read.may_be_float = lua_toboolean(L, -1);
  lua_pop(L, 2);
  if (read.kind >= READ_DERIVED) read.key = integer_field(L, "other");
  lua_pop(L, 1);
  return read;
}

// Replaces the compiler's result, a gpuprim.Compiled on top of the stack, by a variant.
static void make_variant(lua_State *L, int argument_count) {
  int compiled = lua_gettop(L), reads = compiled + 1, list = compiled + 3;
  int capture_count = integer_field(L, "capture_count");
  int node_count = integer_field(L, "node_count");
  lua_getfield(L, compiled, "reads");
  int count = (int)gpl_raw_length(L, reads);
  int bytes = count * BYTES_PER_READ + node_count * BYTES_PER_NODE;
  gpl_count_cached(L, bytes > LEAST_VARIANT_BYTES ? bytes : LEAST_VARIANT_BYTES);
  variant *made =
      gpl_new_userdata(L, sizeof *made + (size_t)count * sizeof(recorded_read), VARIANT_CLOSURE);
  lua_createtable(L, LIST_GRAPH + count * KEPT_PER_READ, 0);
  lua_getfield(L, compiled, "graph");
  *made = (variant){lua_touserdata(L, -1), argument_count, capture_count, count, 0};
  gpl_raw_set_at(L, list, LIST_GRAPH);
  for (int k = 0; k < count; k++) {
    gpl_raw_get_at(L, reads, k + 1);
    made->read[k] = pop_read(L, list, k);
  }
  gpl_set_user_value(L, -2, VARIANT_LIST);
  lua_replace(L, compiled);
  lua_settop(L, compiled);
}

// Pushes a new variant.
static void compile(lua_State *L, int function, use how) {
  gpl_get_registered(L, &COMPILER);
  lua_pushvalue(L, function);
  lua_pushinteger(L, how.argument_count);
  lua_pushboolean(L, how.may_write);
  if (lua_pcall(L, 3, 1, 0) != LUA_OK) {
    gpl_unwrap_failure(L);
    gpl_raise_argument(L, how.argument, "%s", lua_tostring(L, -1));
  }
  make_variant(L, how.argument_count);
}

static bool keep_the_same(lua_State *L, int list, int other_list, int position) {
  gpl_raw_get_at(L, list, position);
  gpl_raw_get_at(L, other_list, position);
  bool is_same = lua_rawequal(L, -1, -2);
  lua_pop(L, 2);
  return is_same;
}

// How many first reads, up to `most`, the variant on top of the stack has in common with its parent
// in the tree. That is nearly always all before the branch, but a later read can widen a loop's
// variable, and so change what the compiler reads earlier in the loop.
static int count_shared_reads(lua_State *L, int parent_list, int most) {
  const variant *own = lua_touserdata(L, -1), *parent = lua_touserdata(L, parent_list - 1);
  gpl_get_user_value(L, -1, VARIANT_LIST);
  int list = lua_gettop(L), k = 0;
  while (k < most && k < own->read_count && own->read[k].kind == parent->read[k].kind &&
         own->read[k].parent == parent->read[k].parent && own->read[k].key == parent->read[k].key &&
         keep_the_same(L, list, parent_list, kept_at(k, KEPT_KEY)) &&
         keep_the_same(L, list, parent_list, kept_at(k, KEPT_SIGNATURE)))
    k++;
  lua_pop(L, 1);
  return k;
}

// After find_variant has failed: compiles a variant, adds it to the tree, and leaves the stack as
// if it had been found.
static void add_variant(lua_State *L, int list, int function, use how) {
  int reads_that_fit = lua_gettop(L) - list - 4; // all but the function, the misfit and the place
  compile(L, function, how);
  variant *made = lua_touserdata(L, -1);
  if (!lua_isnil(L, list - 1)) made->shared_reads = count_shared_reads(L, list, reads_that_fit);
  lua_copy(L, -1, list - 1);
  lua_rawset(L, -3);
  lua_settop(L, list - 1);
  if (!try_variant(L, list, function))
    gpl_raise_argument(L, how.argument,
                       "what the function refers to changes from one read to the next");
}

void gpl_compile_function(lua_State *L, int index, const char *argument, int argument_count,
                          bool may_write) {
  use how = {argument, argument_count, may_write};
  int top = lua_gettop(L), list = top + 3;
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  bool is_found = find_variant(L, list, index, how);
  if (!is_found && gpl_bound_entries(L)) {
    lua_settop(L, top);
    is_found = find_variant(L, list, index, how);
  }
  if (!is_found) add_variant(L, list, index, how);
  push_closure(L, list, lua_touserdata(L, list - 1));
  lua_replace(L, index);
  lua_settop(L, top);
}

static int set_compiler(lua_State *L) {
  lua_settop(L, 1);
  gpl_set_registered(L, &COMPILER);
  return 0;
}

static int signature(lua_State *L) {
  push_signature(L, 1);
  return 1;
}

void gpl_open_functions(lua_State *L) {
  static const gpl_function functions[] = {
      {"set_compiler", set_compiler, 0}, {"signature", signature, 0}, {0}};

  gpl_forget_entries(L); // or they would keep alive every module that was opened before
  gpl_set_functions(L, functions, 0);
  gpl_push_registry_table(L, "gpuprim.intrinsic_names");
  lua_setfield(L, -2, "intrinsic_names");
}
