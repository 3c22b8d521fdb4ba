#include "lua/operator/graph.h"

#include "lua/operator/operator.h"

enum { KIND = 1, OPERANDS, LINE, DETAIL, RESULT_COUNT }; // the arguments of `node`

static gp_expr describe(lua_State *L) {
  enum { APPLY, CALL, AT, LENGTH, CAPTURE, TUPLE, LOOP, VARIABLE };
  static const char *const kinds[] = {"apply", "call", "at",       "length", "capture",
                                      "tuple", "loop", "variable", NULL};
  gp_expr expr = {.kind = GP_EXPR_OPERATION,
                  .result_count = (int)luaL_optinteger(L, RESULT_COUNT, 1)};
  expr.capture = (int)lua_tointeger(L, DETAIL);
  switch (luaL_checkoption(L, KIND, NULL, kinds)) {
  case APPLY: { // a named operator, or a placeholder that picks one result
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
  case CAPTURE: expr.kind = GP_EXPR_CAPTURE; break;
  case TUPLE: expr.kind = GP_EXPR_TUPLE; break;
  case VARIABLE: expr.kind = GP_EXPR_VARIABLE; break;
  default: expr.kind = GP_EXPR_LOOP; expr.tests_first = lua_toboolean(L, DETAIL);
  }
  return expr;
}

// The node keeps the list of operands, in which Lua values are replaced by nodes.
static int node(lua_State *L) {
  lua_settop(L, RESULT_COUNT);
  int count = (int)lua_rawlen(L, OPERANDS);
  gpl_node *made = gpl_new_node(L, (size_t)count * sizeof(gp_expr *), 2);
  made->expr = describe(L);
  made->expr.line = (int)lua_tointeger(L, LINE);
  made->expr.operand = made->operand;
  made->expr.operand_count = count;
  for (int k = 0; k < count; k++) {
    lua_rawgeti(L, OPERANDS, k + 1);
    made->operand[k] = gpl_check_operand(L, lua_gettop(L), "operand");
    lua_rawseti(L, OPERANDS, k + 1);
  }
  lua_pushvalue(L, OPERANDS);
  lua_setiuservalue(L, -2, 1);
  lua_pushvalue(L, DETAIL);
  lua_setiuservalue(L, -2, 2);
  return 1;
}

static int arity(lua_State *L) {
  lua_pushinteger(L, gpl_check_operand(L, 1, "op")->arity);
  return 1;
}

void gpl_open_graph(lua_State *L) {
  gpl_set_functions(L, (const gpl_function[]){{"node", node, 0}, {"arity", arity, 0}, {0}}, 0);
}
