// Builds expression nodes for the compiler of Lua functions and for the binary searches, and
// answers the compiler's questions about operations. Only the library's own Lua calls these, so
// they trust their arguments.
#include "lua/operator/graph.h"

#include <string.h>

#include "ir/program.h"
#include "lua/operator/node.h"

// The user values of a node, which keep alive what it points to.
enum { KEPT_OPERANDS = 1, KEPT_CALLEE, KEPT_PLACE, KEPT_TEXT };

// Pushes a node like `expr`, whose operands are in the list at `operands`. Numbers and booleans in
// that list are replaced by nodes.
static void push_node(lua_State *L, gp_expr expr, int operands) {
  int count = (int)gpl_raw_length(L, operands);
  gpl_node *made = gpl_new_node(L, (size_t)count * sizeof(gp_expr *), KEPT_TEXT);
  made->expr = expr;
  made->expr.operand = made->operand;
  made->expr.operand_count = count;
  for (int k = 0; k < count; k++) {
    gpl_raw_get_at(L, operands, k + 1);
    made->operand[k] = gpl_check_operand(L, lua_gettop(L), "operand");
    gpl_raw_set_at(L, operands, k + 1);
  }
  lua_pushvalue(L, operands);
  gpl_set_user_value(L, -2, KEPT_OPERANDS);
}

// Makes the node on top of the stack keep a field of the table at `origin`, and gives its string.
static const char *keep_string(lua_State *L, int origin, const char *field, int user_value) {
  lua_getfield(L, origin, field);
  const char *text = lua_tostring(L, -1);
  gpl_set_user_value(L, -2, user_value);
  return text;
}

static bool flag_of(lua_State *L, int origin, const char *field) {
  lua_getfield(L, origin, field);
  bool flag = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return flag;
}

static gp_op write_named(const char *combiner) {
  for (gp_op op = GP_OP_ATOMIC_ADD; combiner && op <= GP_OP_ATOMIC_BXOR; op++) {
    if (strcmp(combiner, gp_operations[gp_combiner_of(op)].name) == 0) return op;
  }
  return GP_OP_STORE;
}

// What only the operations on sequences and lists have.
static void set_subject(lua_State *L, int origin, gp_expr *expr) {
  if (gpl_get_field(L, origin, "subject") != LUA_TNIL) expr->capture = (int)gpl_to_integer(L, -1);
  lua_getfield(L, origin, "variety");
  const char *variety = lua_tostring(L, -1);
  if (expr->op == GP_OP_WRITE) expr->combiner = write_named(variety);
  if (expr->op == GP_OP_NEW_LIST) expr->cast_to = variety ? gp_type_named(variety) : GP_NO_TYPE;
  lua_pop(L, 2);
  expr->is_ordered = flag_of(L, origin, "is_ordered");
  expr->is_optional = flag_of(L, origin, "is_optional");
}

// Gives the node on top of the stack what the gpuprim.Origin at `origin` says, unless that is nil.
static void set_origin(lua_State *L, int origin) {
  if (lua_isnil(L, origin)) return;
  gp_expr *expr = lua_touserdata(L, -1);
  expr->place = keep_string(L, origin, "place", KEPT_PLACE);
  expr->text = keep_string(L, origin, "text", KEPT_TEXT);
  lua_getfield(L, origin, "line");
  expr->line = (int)gpl_to_integer(L, -1);
  lua_pop(L, 1);
  expr->is_checked = flag_of(L, origin, "is_checked");
  expr->is_cdata = flag_of(L, origin, "is_cdata");
  expr->is_from_luajit = GPL_LUAJIT;
  set_subject(L, origin, expr);
}

// The arguments of internal.node. DETAIL is the operator to apply, or a capture's number.
enum { KIND = 1, OPERANDS, ORIGIN, DETAIL, RESULT_COUNT };

static gp_expr describe_node(lua_State *L) {
  enum { APPLY, CALL, AT, LENGTH, ASSERT, CAPTURE, TUPLE, VARIABLE };
  static const char *const kinds[] = {"apply",   "call",  "at",       "length", "assert",
                                      "capture", "tuple", "variable", NULL};
  gp_expr expr = {.kind = GP_EXPR_OPERATION,
                  .result_count = (int)luaL_optinteger(L, RESULT_COUNT, 1)};
  expr.capture = (int)gpl_to_integer(L, DETAIL);
  switch (luaL_checkoption(L, KIND, NULL, kinds)) {
  case APPLY: { // a named operator, a composition, or a placeholder that picks one result
    const gp_expr *callee = gpl_check_operand(L, DETAIL, "callee");
    if (callee->kind == GP_EXPR_NAMED)
      expr = *callee;
    else
      expr.callee = callee;
    expr.kind = callee->kind == GP_EXPR_NAMED ? GP_EXPR_OPERATION : GP_EXPR_CALL;
    break;
  }
  case CALL: expr.kind = GP_EXPR_CALL; break;
  case AT: expr.op = GP_OP_AT; break;
  case LENGTH: expr.op = GP_OP_LENGTH; break;
  case ASSERT: expr.op = GP_OP_ASSERT; break;
  case CAPTURE: expr.kind = GP_EXPR_CAPTURE; break;
  case TUPLE: expr.kind = GP_EXPR_TUPLE; break;
  default: expr.kind = GP_EXPR_VARIABLE;
  }

  return expr;
}

static int node(lua_State *L) {
  lua_settop(L, RESULT_COUNT);
  push_node(L, describe_node(L), OPERANDS);
  lua_pushvalue(L, DETAIL);
  gpl_set_user_value(L, -2, KEPT_CALLEE);
  set_origin(L, ORIGIN);
  return 1;
}

// The stack of internal.loop: its argument, a gpuprim.LoopFields, and the list that it fills.
enum { LOOP_FIELDS = 1, LOOP_OPERANDS };

// Makes a field of the table at `table` the loop's operand at `position`, from 0. Returns false if
// the field is nil.
static bool place_field(lua_State *L, int table, const char *field, int position) {
  bool is_present = gpl_get_field(L, table, field) != LUA_TNIL;
  gpl_raw_set_at(L, LOOP_OPERANDS, position + 1);
  return is_present;
}

// Pops a gpuprim.VariableFields, and makes it the loop's variable `number`, from 0.
static void place_variable(lua_State *L, int number) {
  int first = GP_LOOP_VARIABLES + number * GP_VARIABLE_OPERANDS;
  place_field(L, -1, "variable", first + GP_VARIABLE_SELF);
  if (!place_field(L, -1, "init", first + GP_VARIABLE_INIT))
    place_field(L, -1, "variable", first + GP_VARIABLE_INIT); // which marks a live-out
  place_field(L, -1, "next", first + GP_VARIABLE_NEXT);
  lua_pop(L, 1);
}

// Lays out a loop's named fields as the operands that compile/nodes.h describes.
static int loop(lua_State *L) {
  lua_settop(L, LOOP_FIELDS);
  lua_newtable(L);
  place_field(L, LOOP_FIELDS, "enters", GP_LOOP_ENTERS);
  place_field(L, LOOP_FIELDS, "continues", GP_LOOP_CONTINUES);
  int count = 0;
  if (place_field(L, LOOP_FIELDS, "limit", GP_LOOP_LIMIT)) {
    lua_getfield(L, LOOP_FIELDS, "counter");
    place_variable(L, count++);
  } else {
    lua_pushboolean(L, false);
    gpl_raw_set_at(L, LOOP_OPERANDS, GP_LOOP_LIMIT + 1);
  }
  lua_getfield(L, LOOP_FIELDS, "variables");
  for (int k = 1; gpl_raw_get_at(L, -1, k) != LUA_TNIL; k++) place_variable(L, count++);

  gp_expr expr = {.kind = GP_EXPR_LOOP, .result_count = 1};
  expr.tests_first = flag_of(L, LOOP_FIELDS, "tests_first");
  lua_getfield(L, LOOP_FIELDS, "origin");
  push_node(L, expr, LOOP_OPERANDS);
  set_origin(L, lua_gettop(L) - 1);
  return 1;
}

static int arity(lua_State *L) {
  lua_pushinteger(L, lua_isfunction(L, 1) ? gpl_parameter_count(L, 1)
                                          : gpl_check_operand(L, 1, "op")->arity);
  return 1;
}

static int result_class(lua_State *L) {
  static const char *const names[] = {
      [GP_GIVES_NUMBER] = "number", [GP_GIVES_BOOL] = "boolean", [GP_GIVES_EITHER] = "any"};
  const gp_expr *named = gpl_check_operand(L, 1, "op");
  if (named->op == GP_OP_CAST)
    lua_pushstring(L, names[named->cast_to == GP_BOOL ? GP_GIVES_BOOL : GP_GIVES_NUMBER]);
  else
    lua_pushstring(L, names[gp_result_class_of(named->op)]);
  return 1;
}

void gpl_open_graph(lua_State *L) {
  static const gpl_function functions[] = {{"node", node, 0},
                                           {"loop", loop, 0},
                                           {"arity", arity, 0},
                                           {"result_class", result_class, 0},
                                           {0}};
  gpl_set_functions(L, functions, 0);
}
